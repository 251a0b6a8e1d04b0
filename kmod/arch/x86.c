// SPDX-License-Identifier: GPL-2.0
/* x86-64: the kernel's own unwinder is exported, and has tables for nearly every instruction. */
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <asm/perf_regs.h>
#include <asm/unwind.h>

#include "arch/arch.h"
#include "compat/x86.h"

#define NR_THUNKS 16
#define OPCODE_CALL 0xe8
#define CALL_SIZE 5

/*
 * Retpolines have no unwind tables, and are slow by design. One begins with a call to its own
 * tail, so the return address is the top word of the stack or the one under it.
 */
static bool leave_retpoline(struct chain *chain, const struct pt_regs *regs, struct pt_regs *caller)
{
	unsigned long offset = regs->ip - compat_retpoline_thunks();
	const unsigned long *sp = (const void *)regs->sp;

	if (likely(offset >= NR_THUNKS * RETPOLINE_THUNK_SIZE) || !compat_retpoline_thunks())
		return false;
	offset %= RETPOLINE_THUNK_SIZE;
	if (offset >= CALL_SIZE && *(const u8 *)(regs->ip - offset) == OPCODE_CALL)
		sp++;
	*caller = *regs;
	caller->sp = (unsigned long)(sp + 1);
	return !get_kernel_nofault(caller->ip, sp) && chain_add(chain, caller->ip);
}

void arch_kernel_chain(struct chain *chain, struct pt_regs *regs)
{
	struct unwind_state state;
	struct pt_regs caller;

	/* Given registers, the unwinder starts at their caller. */
	unwind_start(&state, current, leave_retpoline(chain, regs, &caller) ? &caller : regs, NULL);
	while (!unwind_done(&state) && !chain->cut) {
		unsigned long address = unwind_get_return_address(&state);
		bool partial;

		regs = unwind_get_entry_regs(&state, &partial);
		if (regs && user_mode(regs))
			break;
		if (!address)
			chain->cut = true;
		else if (regs)
			chain_add_interrupted(chain, address);
		else
			chain_add(chain, address);

		if (regs && !partial && !chain->cut && leave_retpoline(chain, regs, &caller))
			unwind_start(&state, current, &caller, NULL);
		else
			unwind_next_frame(&state);
	}
	chain->cut |= unwind_error(&state);
}

void arch_user_chain(struct chain *chain, struct pt_regs *regs)
{
	chain_add_user_frames(chain, regs->bp, regs->sp, 0);
}

unsigned int arch_user_regs(u64 *to, struct pt_regs *regs)
{
	const u64 values[PERF_REG_X86_64_MAX] = {
		[PERF_REG_X86_AX] = regs->ax,	[PERF_REG_X86_BX] = regs->bx,
		[PERF_REG_X86_CX] = regs->cx,	[PERF_REG_X86_DX] = regs->dx,
		[PERF_REG_X86_SI] = regs->si,	[PERF_REG_X86_DI] = regs->di,
		[PERF_REG_X86_BP] = regs->bp,	[PERF_REG_X86_SP] = regs->sp,
		[PERF_REG_X86_IP] = regs->ip,	[PERF_REG_X86_FLAGS] = regs->flags,
		[PERF_REG_X86_R8] = regs->r8,	[PERF_REG_X86_R9] = regs->r9,
		[PERF_REG_X86_R10] = regs->r10, [PERF_REG_X86_R11] = regs->r11,
		[PERF_REG_X86_R12] = regs->r12, [PERF_REG_X86_R13] = regs->r13,
		[PERF_REG_X86_R14] = regs->r14, [PERF_REG_X86_R15] = regs->r15,
	};

	memcpy(to, values, sizeof(values));
	return ARRAY_SIZE(values);
}

bool arch_is_compat(struct pt_regs *regs)
{
	return !user_64bit_mode(regs);
}

/* Until they are, the stack pointer is the user's, on the entry stack, or within them. */
bool arch_user_regs_saved(struct pt_regs *regs)
{
	if (regs->sp < TASK_SIZE_MAX || regs->sp - CPU_ENTRY_AREA_BASE < P4D_SIZE)
		return false;
	return regs->sp - 1 - (unsigned long)task_pt_regs(current) >= sizeof(*regs);
}

bool arch_is_kernel_image(unsigned long address)
{
	return address - __START_KERNEL_map < KERNEL_IMAGE_SIZE;
}
