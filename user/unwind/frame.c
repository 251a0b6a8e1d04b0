// SPDX-License-Identifier: GPL-2.0
#include "unwind/frame.h"

#include "unwind/expression.h"

static const struct recovery *rule_recovery(const struct rule *rule, u8 target)
{
	for (size_t i = 0; i < rule->count; i++)
		if (rule->recoveries[i].target == target)
			return &rule->recoveries[i];
	return NULL;
}

bool rule_is_outermost(const struct rule *rule)
{
	const struct recovery *address = rule_recovery(rule, rule->return_column);

	return address && address->kind == RECOVER_UNDEFINED;
}

enum frame_pointer_use rule_frame_pointer_use(const struct rule *rule, const struct abi *abi)
{
	const struct recovery *pointer = rule_recovery(rule, abi->frame_pointer);
	const struct recovery *address = rule_recovery(rule, rule->return_column);

	if (!pointer)
		return FRAME_POINTER_INHERITED;
	if (!address || address->kind != RECOVER_AT_CFA)
		return FRAME_POINTER_SPENT;
	/* A function that realigns its stack gives the record's place by the pointer itself. */
	if (pointer->kind == RECOVER_AT_EXPRESSION)
		return FRAME_POINTER_OWN;
	if (pointer->kind != RECOVER_AT_CFA ||
	    address->offset != (s64)pointer->offset + abi->word_size)
		return FRAME_POINTER_SPENT;
	if (abi->record_floats ||
	    (rule->cfa.kind == RECOVER_REGISTER && rule->cfa.base == abi->frame_pointer))
		return FRAME_POINTER_OWN;
	return FRAME_POINTER_SPENT;
}

/* After a step by a floating record, the stack pointer is unknown but the next record is not. */
static bool cfa_from_record(const struct frame *frame, const struct abi *abi,
			    const struct rule *rule, u64 *cfa)
{
	if (!abi->record_floats || rule_frame_pointer_use(rule, abi) != FRAME_POINTER_OWN ||
	    !frame_get(frame, abi->frame_pointer, cfa))
		return false;
	*cfa -= rule_recovery(rule, abi->frame_pointer)->offset;
	return true;
}

static bool cfa_find(const struct frame *frame, const struct stack_copy *stack,
		     const struct rule *rule, u64 *cfa)
{
	if (rule->cfa.kind != RECOVER_REGISTER)
		return rule->cfa.kind == RECOVER_EXPRESSION &&
		       expression_evaluate(rule, &rule->cfa, frame, stack, NULL, cfa);
	if (!frame_get(frame, rule->cfa.base, cfa))
		return cfa_from_record(frame, stack->abi, rule, cfa);
	*cfa += rule->cfa.offset;
	return true;
}

static bool register_recover(const struct frame *frame, const struct stack_copy *stack,
			     const struct rule *rule, const struct recovery *recovery, u64 cfa,
			     u64 *value)
{
	u64 address = cfa + recovery->offset, stack_pointer;

	switch (recovery->kind) {
	case RECOVER_CFA:
		*value = address;
		return true;
	case RECOVER_REGISTER:
		return frame_get(frame, recovery->base, value);
	case RECOVER_EXPRESSION:
		return expression_evaluate(rule, recovery, frame, stack, &cfa, value);
	case RECOVER_AT_EXPRESSION:
		if (!expression_evaluate(rule, recovery, frame, stack, &cfa, &address))
			return false;
		break;
	case RECOVER_AT_CFA:
		break;
	default:
		return false;
	}
	/* In an x86 epilogue the rule still names the slot of a register that has been popped. */
	if (frame->interrupted && (stack->abi->preserved & BIT(recovery->target)) &&
	    frame_get(frame, stack->abi->stack_pointer, &stack_pointer) && address < stack_pointer)
		return frame_get(frame, recovery->target, value);
	return stack_read(stack, address, value);
}

/* Stacks grow down, and only a leaf can do without a frame. So no chain can loop. */
static enum step step_checked(const struct frame *frame, const struct abi *abi,
			      struct frame *caller)
{
	u64 from, to;

	caller->pc &= ~abi->signature_bits;
	if (caller->interrupted || !frame_get(frame, abi->stack_pointer, &from) ||
	    !frame_get(caller, abi->stack_pointer, &to))
		return STEP_DONE;
	return to > from || (to == from && frame->interrupted) ? STEP_DONE : STEP_FAILED;
}

enum step frame_step_by_rule(const struct frame *frame, const struct stack_copy *stack,
			     const struct rule *rule, struct frame *caller)
{
	const struct abi *abi = stack->abi;
	u64 cfa, value;

	if (rule_is_outermost(rule))
		return STEP_OUTERMOST;
	if (!cfa_find(frame, stack, rule, &cfa))
		return STEP_FAILED;
	*caller = *frame;
	caller->interrupted = rule->signal_frame;
	caller->known &= abi->preserved | (frame->interrupted ? BIT(rule->return_column) : 0);
	for (size_t i = 0; i < rule->count; i++) {
		const struct recovery *recovery = &rule->recoveries[i];

		if (register_recover(frame, stack, rule, recovery, cfa, &value))
			frame_set(caller, recovery->target, value);
		else
			caller->known &= ~BIT(recovery->target);
	}
	if (!frame_get(caller, abi->stack_pointer, &value))
		frame_set(caller, abi->stack_pointer, cfa - abi->cfa_bias);
	if (!frame_get(caller, rule->return_column, &caller->pc))
		return STEP_FAILED;
	return step_checked(frame, abi, caller);
}

enum step frame_step_by_sigreturn(const struct frame *frame, const struct stack_copy *stack,
				  const struct abi_sigreturn *layout, struct frame *caller)
{
	const struct abi *abi = stack->abi;
	u64 base, value;

	*caller = (struct frame){ .interrupted = true };
	if (!frame_get(frame, abi->stack_pointer, &base) ||
	    !stack_read(stack, base + layout->pc_offset, &caller->pc))
		return STEP_FAILED;
	base += layout->registers_offset;
	for (u64 number = 0; number < abi->register_count; number++)
		if (stack_read(stack, base + number * abi->word_size, &value))
			frame_set(caller, number, value);
	return STEP_DONE;
}

enum step frame_step_frameless(const struct frame *frame, const struct stack_copy *stack,
			       struct frame *caller)
{
	const struct abi *abi = stack->abi;
	u64 top;

	*caller = *frame;
	caller->interrupted = false;
	caller->known &= abi->preserved;
	if (!frame->interrupted || !frame_get(frame, abi->stack_pointer, &top))
		return STEP_FAILED;
	if (abi->call_pushes ? !stack_read(stack, top, &caller->pc) :
			       !frame_get(frame, abi->return_column, &caller->pc))
		return STEP_FAILED;
	frame_set(caller, abi->stack_pointer, top + (abi->call_pushes ? abi->word_size : 0));
	return step_checked(frame, abi, caller);
}

enum step frame_step_by_record(const struct frame *frame, const struct stack_copy *stack,
			       struct frame *caller)
{
	const struct abi *abi = stack->abi;
	u64 pointer, record, next;

	*caller = (struct frame){};
	if (!abi->frame_pointer || !frame_get(frame, abi->frame_pointer, &pointer))
		return STEP_FAILED;
	record = pointer + abi->record_offset;
	if (record % abi->word_size || !stack_read(stack, record, &next) ||
	    !stack_read(stack, record + abi->word_size, &caller->pc))
		return STEP_FAILED;
	if (!abi->record_floats)
		frame_set(caller, abi->stack_pointer, record + 2ULL * abi->word_size);
	else if (next <= pointer)
		return STEP_FAILED;
	frame_set(caller, abi->frame_pointer, next);
	return step_checked(frame, abi, caller);
}

enum step frame_step_by_link(const struct frame *frame, const struct stack_copy *stack,
			     struct frame *caller)
{
	const struct abi *abi = stack->abi;
	u64 link;

	if (!frame_get(frame, abi->return_column, &link))
		return STEP_FAILED;
	link &= ~abi->signature_bits;
	if (frame_step_by_record(frame, stack, caller) == STEP_DONE && caller->pc == link)
		return STEP_DONE;
	/* The record is the caller's, and how much stack this function took is not known. */
	*caller = *frame;
	caller->pc = link;
	caller->interrupted = false;
	caller->known &= BIT(abi->frame_pointer);
	return STEP_DONE;
}
