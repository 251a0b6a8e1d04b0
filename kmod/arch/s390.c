// SPDX-License-Identifier: GPL-2.0
/*
 * s390: the exported unwinder follows the back chain, but can only guess at an interrupted
 * function's caller. That step is made here.
 *
 * A function saves r14, its return address, in its caller's frame; then moves r15 down; then
 * stores the old r15 as the back chain. It can be interrupted after any of these, and a leaf may
 * do none of them, or only the last two.
 */
#include <linux/bitops.h>
#include <linux/mm.h>
#include <asm/perf_regs.h>
#include <asm/unwind.h>

#include "arch/arch.h"
#include "arch/trail.h"
#include "compat/module.h"

#define REG_RA 14
#define REG_SP 15
#define SAVED(reg) offsetof(struct stack_frame, gprs[(reg)-6])
#define BACK_CHAIN offsetof(struct stack_frame, back_chain)

/*
 * A trail's note says where the caller's stack pointer is: by default at r15 plus the trail's
 * sp_change, else in the back chain, or in a register that is about to become the back chain.
 */
#define NOTE_BACK_CHAIN 0x10
#define NOTE_REGISTER 0x20

struct insn {
	u8 opcode, r1, r2, base, last;
	u16 second; /* halfword */
	long displacement; /* of a long one */
	long offset; /* of a long relative address */
	unsigned int length;
};

static bool insn_fetch(struct insn *insn, unsigned long pc)
{
	u16 first, second = 0, third = 0;

	if (!trail_fetch(&first, pc) || !first)
		return false;
	insn->length = first < 0x4000 ? 2 : first < 0xc000 ? 4 : 6;
	if ((insn->length > 2 && !trail_fetch(&second, pc + 2)) ||
	    (insn->length > 4 && !trail_fetch(&third, pc + 4)))
		return false;
	insn->opcode = first >> 8;
	insn->r1 = first >> 4 & 0xf;
	insn->r2 = first & 0xf;
	insn->second = second;
	insn->base = second >> 12;
	insn->displacement = sign_extend64((third >> 8) << 12 | (second & 0xfff), 19);
	insn->offset = 2L * (s32)((u32)second << 16 | third);
	insn->last = third;
	return true;
}

static bool is_call(const struct insn *insn)
{
	/* basr; bras, brasl */
	return insn->r1 == REG_RA &&
	       (insn->opcode == 0x0d ||
		((insn->opcode == 0xa7 || insn->opcode == 0xc0) && insn->r2 == 5));
}

static bool is_return(const struct insn *insn)
{
	return insn->opcode == 0x07 && insn->r1 && insn->r2 == REG_RA; /* bcr */
}

/*
 * The function has saved r14. If the trail has moved r15 down, it had no frame yet; if not, it has
 * one, of @frame_size if that is known.
 */
static enum trail_verdict step_saved(struct trail *trail, long frame_size)
{
	if (trail->at.sp_change < 0)
		trail->at.sp_change = 0;
	else if (frame_size >= 0)
		trail->at.sp_change += frame_size;
	else if (!trail->at.note)
		trail->at.note = NOTE_BACK_CHAIN;
	return TRAIL_IN_FRAME;
}

static enum trail_verdict step_move_sp(struct trail *trail, long change, unsigned int length)
{
	trail->at.sp_change += change;
	return trail_next(trail, length);
}

static enum trail_verdict step_relative(struct trail *trail, const struct insn *insn, long offset)
{
	if (insn->r1 == 15)
		return trail_jump(trail, offset);
	return insn->r1 ? trail_branch(trail, offset, insn->length) :
			  trail_next(trail, insn->length);
}

/* stmg and lmg of a range that has both r14 and r15. */
static enum trail_verdict step_multiple(struct trail *trail, const struct insn *insn)
{
	long frame_size = insn->displacement + 8 * (REG_SP - insn->r1) - SAVED(REG_SP);

	if (insn->last == 0x04)
		return step_saved(trail, insn->base == REG_SP ? frame_size : -1);
	if (insn->last == 0x24 && insn->base == REG_SP && !frame_size)
		return TRAIL_IN_REGISTER;
	return trail_next(trail, insn->length);
}

/* lay, lg and stg. */
static enum trail_verdict step_single(struct trail *trail, const struct insn *insn)
{
	bool on_stack = insn->base == REG_SP && !insn->r2;

	if (insn->r1 == REG_SP && (insn->last == 0x71 || insn->last == 0x04)) {
		if (!on_stack)
			return TRAIL_DEAD_END;
		return step_move_sp(trail,
				    insn->displacement - (insn->last == 0x04 ? SAVED(REG_SP) : 0),
				    insn->length);
	}
	if (insn->r1 == REG_RA && on_stack) {
		bool frameless = insn->displacement == SAVED(REG_RA);

		if (insn->last == 0x04)
			return step_saved(trail, frameless ? 0 : -1);
		if (insn->last == 0x24 && frameless)
			return TRAIL_IN_REGISTER;
	}
	if (insn->last == 0x24 && on_stack && insn->displacement == BACK_CHAIN &&
	    !trail->at.sp_change)
		trail->at.note = NOTE_REGISTER | insn->r1;
	return trail_next(trail, insn->length);
}

/* After lmg has restored r14 and r15, a jump through any register is a return or a tail call. */
static bool follows_epilogue(unsigned long pc)
{
	unsigned int back;
	struct insn insn;

	/* The compiler may put one more instruction between them. */
	for (back = 6; back <= 12; back += 2) {
		if (insn_fetch(&insn, pc - back) && insn.opcode == 0xeb && insn.last == 0x04 &&
		    insn.r1 <= REG_RA && insn.r2 == REG_SP)
			return back == 6 || (insn_fetch(&insn, pc - back + 6) &&
					     insn.length == back - 6 && !is_return(&insn));
	}
	return false;
}

static enum trail_verdict step(struct trail *trail)
{
	struct insn insn, target;
	long short_offset;

	if (!insn_fetch(&insn, trail->at.pc))
		return TRAIL_DEAD_END;
	if (is_call(&insn))
		return trail->at.sp_change > 0 ? TRAIL_DEAD_END : step_saved(trail, -1);
	if (is_return(&insn))
		return TRAIL_IN_REGISTER;

	short_offset = 2L * (s16)insn.second;
	switch (insn.opcode) {
	case 0x07: /* br */
		if (insn.r1 == 15 && insn.r2)
			return follows_epilogue(trail->at.pc) ? TRAIL_IN_REGISTER : TRAIL_DEAD_END;
		break;
	case 0x41: /* la */
		if (insn.r1 != REG_SP)
			break;
		if (insn.base != REG_SP || insn.r2)
			return TRAIL_DEAD_END;
		return step_move_sp(trail, insn.second & 0xfff, insn.length);
	case 0xa7:
		if (insn.r2 == 0x4) /* brc */
			return step_relative(trail, &insn, short_offset);
		if (insn.r2 == 0x6 || insn.r2 == 0x7) /* brct, brctg */
			return trail_branch(trail, short_offset, insn.length);
		if (insn.r2 == 0xb && insn.r1 == REG_SP) /* aghi */
			return step_move_sp(trail, (s16)insn.second, insn.length);
		break;
	case 0xaf: /* mc, as in BUG(): the next function may follow */
		return TRAIL_DEAD_END;
	case 0xb9:
		if (!insn.r1 && insn.r2 == 0x4 && (insn.second >> 4 & 0xf) == REG_SP) /* lgr */
			return TRAIL_DEAD_END;
		break;
	case 0xc0:
		if (insn.r2 == 0x4) /* brcl */
			return step_relative(trail, &insn, insn.offset);
		break;
	case 0xc6: /* exrl: an expoline returns through it */
		if (!insn.r2 && insn_fetch(&target, trail->at.pc + insn.offset) &&
		    is_return(&target))
			return TRAIL_IN_REGISTER;
		break;
	case 0xe3:
		return step_single(trail, &insn);
	case 0xeb:
		if (insn.r1 <= REG_RA && insn.r2 == REG_SP)
			return step_multiple(trail, &insn);
		break;
	case 0xec: /* compare and branch */
		if ((insn.last & 0xfe) == 0x64 || (insn.last & 0xfe) == 0x76 ||
		    (insn.last & 0xfc) == 0x7c)
			return trail_branch(trail, short_offset, insn.length);
		break;
	}
	return trail_next(trail, insn.length);
}

static bool follows_call(unsigned long address)
{
	unsigned int length;
	struct insn insn;

	for (length = 6; length; length -= 2) {
		if (insn_fetch(&insn, address - length) && insn.length == length && is_call(&insn))
			return true;
	}
	return false;
}

/* Adds the caller of the function that @state was interrupted in, unless the back chain has it. */
static void step_out_of_interrupted(struct chain *chain, struct unwind_state *state)
{
	const struct pt_regs *regs = state->regs;
	unsigned long sp, ra = regs->gprs[REG_RA];
	enum trail_verdict verdict;
	struct trail trail;

	/* This keeps the unwinder from guessing. */
	state->regs = NULL;

	verdict = trail_follow(&trail, regs->psw.addr, step);
	if (verdict == TRAIL_IN_FRAME && trail.at.note == NOTE_BACK_CHAIN)
		return;
	if (trail.at.note & NOTE_REGISTER)
		sp = regs->gprs[trail.at.note & 0xf];
	else
		sp = state->sp + trail.at.sp_change;

	if (verdict != TRAIL_DEAD_END && sp >= state->sp && IS_ALIGNED(sp, sizeof(long)) &&
	    on_stack(&state->stack_info, sp, sizeof(struct stack_frame))) {
		if (verdict == TRAIL_IN_FRAME)
			ra = READ_ONCE_NOCHECK(*(const unsigned long *)(sp + SAVED(REG_RA)));
		state->sp = sp;
		if (follows_call(ra)) {
			chain_add(chain, ra);
			return;
		}
	}
	chain->no_caller = true;
}

void arch_kernel_chain(struct chain *chain, struct pt_regs *regs)
{
	struct unwind_state state;

	unwind_start(&state, current, regs, 0);
	while (!unwind_done(&state) && !chain->cut) {
		unsigned long address;

		if (state.regs)
			step_out_of_interrupted(chain, &state);
		if (!unwind_next_frame(&state))
			break;
		address = unwind_get_return_address(&state);
		if (!address)
			chain->cut = true;
		else if (state.regs)
			chain_add_interrupted(chain, address);
		else
			chain_add(chain, address);
	}
	chain->cut |= unwind_error(&state);
}

/* Only code built with -mbackchain has one. Each frame holds its callee's return address. */
void arch_user_chain(struct chain *chain, struct pt_regs *regs)
{
	unsigned long sp = regs->gprs[REG_SP], next, ra;

	while (!copy_from_user_nofault(&next, (const void __user *)sp, sizeof(next)) && next > sp &&
	       IS_ALIGNED(next, sizeof(long)) &&
	       !copy_from_user_nofault(&ra, (const unsigned long __user *)next + REG_RA,
				       sizeof(ra)) &&
	       ra && chain_add(chain, ra))
		sp = next;
}

unsigned int arch_user_regs(u64 *to, struct pt_regs *regs)
{
	memcpy(to, regs->gprs, sizeof(regs->gprs));
	memset(&to[PERF_REG_S390_FP0], 0, (PERF_REG_S390_MASK - PERF_REG_S390_FP0) * sizeof(*to));
	to[PERF_REG_S390_MASK] = regs->psw.mask;
	to[PERF_REG_S390_PC] = regs->psw.addr;
	return PERF_REG_S390_MAX;
}

bool arch_is_compat(struct pt_regs *regs)
{
	return !(regs->psw.mask & PSW_MASK_EA);
}

bool arch_is_kernel_image(unsigned long address)
{
	/* Modules and generated code are right after the vmalloc area; MODULES_VADDR is private. */
	return address - VMALLOC_END >= MODULES_LEN;
}

const char *arch_loader_area(const struct module *mod, unsigned int index,
			     struct kprofx_entry *area)
{
	if (index > 1)
		return NULL;
	area->address = (unsigned long)compat_module_base(mod) +
			(index ? mod->arch.plt_offset : mod->arch.got_offset);
	area->size = index ? mod->arch.plt_size : mod->arch.got_size;
	return index ? ".plt" : ".got";
}
