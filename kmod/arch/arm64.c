// SPDX-License-Identifier: GPL-2.0
/*
 * arm64: the exported unwinder cannot start from registers, and would first have to cross the
 * frames of the interrupt itself. So the frame records are walked here.
 */
#include <linux/bitops.h>
#include <linux/mm.h>
#include <asm/perf_regs.h>

#include "arch/arch.h"
#include "arch/trail.h"
#include "compat/arm64.h"
#include "compat/hooks.h"

#define INSN_SIZE 4
#define REG_SHADOW 18
#define REG_FP 29
#define REG_LR 30

static bool is_call(u32 insn)
{
	/* bl; blr and its authenticating forms */
	return (insn & 0xfc000000) == 0x94000000 || (insn & 0xfeff0000) == 0xd63f0000;
}

static bool is_load(u32 insn)
{
	/* ldp; ldr with a scaled offset; ldr with any other */
	return (insn & 0xfe400000) == 0xa8400000 || (insn & 0xffc00000) == 0xf9400000 ||
	       (insn & 0xffc00000) == 0xf8400000;
}

/* A PLT entry ends with add x16, x16, #n; br x16. */
static bool is_plt_jump(u32 insn, unsigned long pc)
{
	__le32 before;

	return insn == 0xd61f0200 && trail_fetch(&before, pc - INSN_SIZE) &&
	       (le32_to_cpu(before) & 0xffc003ff) == 0x91000210;
}

/* Branches, exceptions and system instructions. */
static enum trail_verdict step_branch(struct trail *trail, u32 insn)
{
	if (is_call(insn))
		return TRAIL_IN_FRAME;
	if (insn == 0xd65f03c0 || (insn & 0xfffffbff) == 0xd65f0bff) /* ret; retaa, retab */
		return TRAIL_IN_REGISTER;
	if ((insn & 0xffffff3f) == 0xd503233f ||
	    is_plt_jump(insn, trail->at.pc)) /* paciasp, autiasp */
		return TRAIL_IN_REGISTER;
	if ((insn & 0xfc000000) == 0x14000000) /* b */
		return trail_jump(trail, sign_extend64(insn, 25) * INSN_SIZE);
	if ((insn & 0xff000000) == 0x54000000 ||
	    (insn & 0x7e000000) == 0x34000000) /* b.cond; cbz */
		return trail_branch(trail, sign_extend64(insn >> 5, 18) * INSN_SIZE, INSN_SIZE);
	if ((insn & 0x7e000000) == 0x36000000) /* tbz */
		return trail_branch(trail, sign_extend64(insn >> 5, 13) * INSN_SIZE, INSN_SIZE);
	if ((insn & 0xfe000000) == 0xd6000000 ||
	    (insn & 0xffe00000) == 0xd4200000) /* br, eret; brk */
		return TRAIL_DEAD_END;
	return trail_next(trail, INSN_SIZE);
}

static enum trail_verdict step(struct trail *trail)
{
	u32 insn, target;
	__le32 word;

	if (!trail_fetch(&word, trail->at.pc) || !word)
		return TRAIL_DEAD_END;
	insn = le32_to_cpu(word);
	if ((insn & 0x1c000000) == 0x14000000)
		return step_branch(trail, insn);

	target = insn & 0x1f;
	if (likely(target < REG_FP && insn != 0xaa1e03e9))
		return trail_next(trail, INSN_SIZE);
	/* add x29, sp, #n; or mov x9, x30, which comes before ftrace's call */
	if ((insn & 0xff8003ff) == 0x910003fd || insn == 0xaa1e03e9)
		return TRAIL_IN_REGISTER;
	/* x30 serves as a spare register once it has been saved. x18 is the shadow call stack. */
	if ((target == REG_FP || target == REG_LR) && is_load(insn))
		return (insn >> 5 & 0x1f) == REG_SHADOW ? TRAIL_DEAD_END : TRAIL_IN_FRAME;
	return trail_next(trail, INSN_SIZE);
}

static bool follows_call(unsigned long address)
{
	__le32 call;

	return trail_fetch(&call, address - INSN_SIZE) && is_call(le32_to_cpu(call));
}

static unsigned long return_address_into(unsigned long fp, unsigned long lr)
{
	return ptrauth_strip_kernel_insn_pac(compat_unprobed_return(fp, lr));
}

static void add_frameless_caller(struct chain *chain, struct pt_regs *regs)
{
	unsigned long lr = return_address_into(regs->regs[REG_FP], regs->regs[REG_LR]);
	enum trail_verdict verdict;
	struct trail trail;

	verdict = trail_follow(&trail, regs->pc, step);
	if (verdict == TRAIL_IN_FRAME)
		return;
	if (verdict == TRAIL_IN_REGISTER && follows_call(lr))
		chain_add(chain, lr);
	else
		chain->no_caller = true;
}

void arch_kernel_chain(struct chain *chain, struct pt_regs *regs)
{
	unsigned long last = (unsigned long)&task_pt_regs(current)->stackframe;
	unsigned long fp = regs->regs[REG_FP];

	add_frameless_caller(chain, regs);
	while (fp != last && !chain->cut) {
		struct pt_regs *entry = (void *)(fp - offsetof(struct pt_regs, stackframe));
		const unsigned long *record = (const void *)fp;

		if (!stack_holds(regs, fp, 2 * sizeof(long))) {
			chain->cut = true;
		} else if (stack_holds(regs, (unsigned long)entry, sizeof(*entry)) &&
			   compat_is_exception_frame(entry, chain->entries[chain->nr - 1])) {
			if (chain_add_interrupted(chain, entry->pc))
				add_frameless_caller(chain, entry);
			fp = entry->regs[REG_FP];
		} else {
			unsigned long caller;

			fp = READ_ONCE_NOCHECK(record[0]);
			caller = return_address_into(fp, READ_ONCE_NOCHECK(record[1]));
			if (compat_may_be_graph_traced() && !follows_call(caller))
				chain->cut = true;
			else
				chain_add(chain, caller);
		}
	}
}

void arch_user_chain(struct chain *chain, struct pt_regs *regs)
{
	unsigned int i;

	chain_add_user_frames(chain, regs->regs[REG_FP], regs->sp, 0);
	for (i = 1; i < chain->nr; i++)
		chain->entries[i] = ptrauth_strip_user_insn_pac(chain->entries[i]);
}

unsigned int arch_user_regs(u64 *to, struct pt_regs *regs)
{
	memcpy(to, regs->regs, sizeof(regs->regs));
	to[PERF_REG_ARM64_SP] = user_stack_pointer(regs);
	to[PERF_REG_ARM64_PC] = regs->pc;
	return PERF_REG_ARM64_PC + 1;
}

bool arch_is_compat(struct pt_regs *regs)
{
	return compat_user_mode(regs);
}

/* The image lies among other virtual mappings, but alone at a fixed offset from its pages. */
bool arch_is_kernel_image(unsigned long address)
{
	struct page *page = vmalloc_to_page((const void *)address);

	return page && page_to_pfn(page) == PHYS_PFN(address - kimage_voffset);
}
