// SPDX-License-Identifier: GPL-2.0
/*
 * RISC-V: the exported unwinder cannot leave the interrupt stack, so frame pointers are walked
 * here. s0 points just above a function's { caller's s0, ra }.
 */
#include <linux/bitops.h>
#include <linux/mm.h>
#include <asm/perf_regs.h>

#include "arch/arch.h"
#include "arch/trail.h"
#include "compat/hooks.h"

#define RECORD_SIZE (2 * sizeof(long))
#define TRAP_ENTRY_SIZE 1024 /* at most */

/* @width bits of @insn from bit @from, moved to bit @to. Immediates are scattered so. */
static u32 bits(u32 insn, unsigned int from, unsigned int width, unsigned int to)
{
	return (insn >> from & (BIT(width) - 1)) << to;
}

static bool is_call(u32 insn)
{
	return (insn & 0xfff) == 0x0ef || (insn & 0x7fff) == 0x00e7; /* jal ra; jalr ra */
}

static bool is_short_call(u16 insn)
{
	return (insn & 0xf07f) == 0x9002 && insn != 0x9002; /* c.jalr, not c.ebreak */
}

/*
 * A prologue may set s0 before it saves ra, and an epilogue may restore s0 before ra. So a trail's
 * note has the first of ra's moves: NOTE_STORE, or for a load its offset from sp, plus 1.
 */
#define NOTE_STORE (-1)

static enum trail_verdict step_move_ra(struct trail *trail, int note, unsigned int length)
{
	trail->at.note = trail->at.note ?: note;
	return trail_next(trail, length);
}

static enum trail_verdict step_short(struct trail *trail, u16 insn)
{
	if (!insn || insn == 0x9002) /* illegal; c.ebreak */
		return TRAIL_DEAD_END;
	if (insn == 0x8082 || (insn & 0xe01f) == 0x0000) /* ret; addi s0, sp, n */
		return TRAIL_IN_REGISTER;
	if (is_short_call(insn) || (insn & 0xef83) == 0x6402) /* ld s0, n(sp) */
		return TRAIL_IN_FRAME;
	if ((insn & 0xef83) == 0x6082) /* ld ra, n(sp) */
		return step_move_ra(
			trail, 1 + bits(insn, 5, 2, 3) + bits(insn, 12, 1, 5) + bits(insn, 2, 3, 6),
			2);
	if ((insn & 0xe07f) == 0xe006) /* sd ra, n(sp) */
		return step_move_ra(trail, NOTE_STORE, 2);
	if ((insn & 0xf07f) == 0x8002) /* c.jr */
		return TRAIL_DEAD_END;
	if ((insn & 0xe003) == 0xa001) { /* c.j */
		u32 offset = bits(insn, 3, 3, 1) | bits(insn, 11, 1, 4) | bits(insn, 2, 1, 5) |
			     bits(insn, 7, 1, 6) | bits(insn, 6, 1, 7) | bits(insn, 9, 2, 8) |
			     bits(insn, 8, 1, 10) | bits(insn, 12, 1, 11);

		return trail_jump(trail, sign_extend64(offset, 11));
	}
	if ((insn & 0xc003) == 0xc001) { /* c.beqz, c.bnez */
		u32 offset = bits(insn, 3, 2, 1) | bits(insn, 10, 2, 3) | bits(insn, 2, 1, 5) |
			     bits(insn, 5, 2, 6) | bits(insn, 12, 1, 8);

		return trail_branch(trail, sign_extend64(offset, 8), 2);
	}
	return trail_next(trail, 2);
}

static enum trail_verdict step_long(struct trail *trail, u32 insn)
{
	/* ret; a tail call, which goes through t1; addi s0, sp, n */
	if (insn == 0x00008067 || (insn & 0xfffff) == 0x30067 || (insn & 0xfffff) == 0x10413)
		return TRAIL_IN_REGISTER;
	if (is_call(insn) || (insn & 0xfffff) == 0x13403) /* ld s0, n(sp) */
		return TRAIL_IN_FRAME;
	if ((insn & 0x800fffff) == 0x13083) /* ld ra, n(sp) */
		return step_move_ra(trail, 1 + (insn >> 20), 4);
	if ((insn & 0x01fff07f) == 0x00113023) /* sd ra, n(sp) */
		return step_move_ra(trail, NOTE_STORE, 4);
	/* jr; ebreak; sret */
	if ((insn & 0x7fff) == 0x0067 || insn == 0x00100073 || insn == 0x10200073)
		return TRAIL_DEAD_END;
	if ((insn & 0xfff) == 0x06f) { /* j */
		u32 offset = bits(insn, 21, 10, 1) | bits(insn, 20, 1, 11) | bits(insn, 12, 8, 12) |
			     bits(insn, 31, 1, 20);

		return trail_jump(trail, sign_extend64(offset, 20));
	}
	if ((insn & 0x7f) == 0x63) { /* beq and the like */
		u32 offset = bits(insn, 8, 4, 1) | bits(insn, 25, 6, 5) | bits(insn, 7, 1, 11) |
			     bits(insn, 31, 1, 12);

		return trail_branch(trail, sign_extend64(offset, 12), 4);
	}
	return trail_next(trail, 4);
}

static enum trail_verdict step(struct trail *trail)
{
	u16 low, high;

	if (!trail_fetch(&low, trail->at.pc))
		return TRAIL_DEAD_END;
	if ((low & 3) != 3)
		return step_short(trail, low);
	if (!trail_fetch(&high, trail->at.pc + 2))
		return TRAIL_DEAD_END;
	return step_long(trail, (u32)high << 16 | low);
}

static bool follows_call(unsigned long address)
{
	u16 low, high;

	return trail_fetch(&low, address - 4) && trail_fetch(&high, address - 2) &&
	       (is_call((u32)high << 16 | low) || is_short_call(high));
}

static unsigned long stack_word(unsigned long address)
{
	return READ_ONCE_NOCHECK(*(const unsigned long *)address);
}

/*
 * Adds the caller of the function that was interrupted at @at if no frame record has it, and
 * returns the frame pointer to go on from.
 */
static unsigned long add_frameless_caller(struct chain *chain, struct pt_regs *regs,
					  struct pt_regs *at)
{
	unsigned long fp = at->s0, ra = at->ra;
	enum trail_verdict verdict;
	struct trail trail;

	verdict = trail_follow(&trail, at->epc, step);
	if (verdict == TRAIL_IN_FRAME && trail.at.note == NOTE_STORE) {
		fp = stack_holds(regs, fp - RECORD_SIZE, RECORD_SIZE) ?
			     stack_word(fp - RECORD_SIZE) :
			     0;
	} else if (verdict == TRAIL_IN_FRAME) {
		/* A leaf may save s0 alone, in the place of ra. */
		if (!stack_holds(regs, fp - sizeof(long), sizeof(long)) ||
		    !stack_holds(regs, stack_word(fp - sizeof(long)) - sizeof(long), sizeof(long)))
			return fp;
		fp = stack_word(fp - sizeof(long));
	} else if (trail.at.note > 0) {
		unsigned long slot = at->sp + trail.at.note - 1;

		ra = stack_holds(regs, slot, sizeof(long)) ? stack_word(slot) : 0;
	}
	ra = compat_unprobed_return(fp, ra);
	if (verdict != TRAIL_DEAD_END && follows_call(ra))
		chain_add(chain, ra);
	else
		chain->no_caller = true;
	return fp;
}

/*
 * The trap entry saves the registers just below the old stack pointer, and calls C from there.
 * Those of past traps linger on the stack, so the frame must also return into the entry code.
 */
static bool is_trap_frame(struct pt_regs *regs, unsigned long fp)
{
	const struct pt_regs *trap = (const void *)fp;

	return stack_holds(regs, fp, sizeof(*trap)) &&
	       READ_ONCE_NOCHECK(trap->sp) == fp + ALIGN(sizeof(*trap), STACK_ALIGN) &&
	       stack_word(fp - sizeof(long)) - csr_read(CSR_TVEC) < TRAP_ENTRY_SIZE;
}

void arch_kernel_chain(struct chain *chain, struct pt_regs *regs)
{
	unsigned long last = (unsigned long)task_pt_regs(current);
	unsigned long fp;

	if (!IS_ENABLED(CONFIG_FRAME_POINTER)) {
		chain->cut = true;
		return;
	}
	fp = add_frameless_caller(chain, regs, regs);
	while (!chain->cut && stack_holds(regs, fp - RECORD_SIZE, RECORD_SIZE)) {
		unsigned long ra = stack_word(fp - sizeof(long));
		struct pt_regs *trap = (void *)fp;

		if (fp == last) {
			chain_add(chain, ra);
			return;
		}
		if (is_trap_frame(regs, fp)) {
			if (chain_add(chain, ra) && chain_add_interrupted(chain, trap->epc))
				fp = add_frameless_caller(chain, regs, trap);
			continue;
		}
		fp = stack_word(fp - RECORD_SIZE);
		ra = compat_unprobed_return(fp, ra);
		if (compat_may_be_graph_traced() && !follows_call(ra))
			break;
		chain_add(chain, ra);
	}
	chain->cut = true;
}

void arch_user_chain(struct chain *chain, struct pt_regs *regs)
{
	unsigned long fp = regs->s0, saved;

	/* A leaf's saved s0 points a little way up the stack, where there is no code. */
	if (!copy_from_user_nofault(&saved, (const void __user *)(fp - sizeof(long)),
				    sizeof(long)) &&
	    saved - fp < SZ_1M) {
		chain_add(chain, regs->ra);
		fp = saved;
	}
	chain_add_user_frames(chain, fp, regs->sp, -RECORD_SIZE);
}

/* struct pt_regs begins with them, in this order. */
unsigned int arch_user_regs(u64 *to, struct pt_regs *regs)
{
	memcpy(to, regs, PERF_REG_RISCV_MAX * sizeof(*to));
	return PERF_REG_RISCV_MAX;
}

bool arch_is_compat(struct pt_regs *regs)
{
	return (regs->status & SR_UXL) == SR_UXL_32;
}

bool arch_is_kernel_image(unsigned long address)
{
	return is_kernel_mapping(address);
}
