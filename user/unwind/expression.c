// SPDX-License-Identifier: GPL-2.0
#include "unwind/expression.h"

#include <dwarf.h>

#define MAX_VALUES 16
#define MAX_STEPS 64

struct machine {
	const struct frame *frame;
	const struct stack_copy *stack;
	const u64 *cfa;
	u64 values[MAX_VALUES];
	size_t count;
	bool failed;
};

static void push(struct machine *machine, u64 value)
{
	if (machine->count == MAX_VALUES)
		machine->failed = true;
	else
		machine->values[machine->count++] = abi_word(machine->stack->abi, value);
}

static u64 peek(struct machine *machine, u64 depth)
{
	if (depth < machine->count)
		return machine->values[machine->count - 1 - depth];
	machine->failed = true;
	return 0;
}

static u64 pop(struct machine *machine)
{
	u64 value = peek(machine, 0);

	if (machine->count)
		machine->count--;
	return value;
}

static s64 as_signed(const struct machine *machine, u64 value)
{
	return machine->stack->abi->word_size == 4 ? (s32)value : (s64)value;
}

static u64 binary_result(struct machine *machine, u32 code)
{
	u64 right = pop(machine), left = pop(machine);
	int order = COMPARE(as_signed(machine, left), as_signed(machine, right));

	switch (code) {
	case DW_OP_and:
		return left & right;
	case DW_OP_or:
		return left | right;
	case DW_OP_xor:
		return left ^ right;
	case DW_OP_plus:
		return left + right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_shl:
		return right < 64 ? left << right : 0;
	case DW_OP_shr:
		return right < 64 ? left >> right : 0;
	case DW_OP_shra:
		return as_signed(machine, left) >> min(right, 63ULL);
	case DW_OP_eq:
		return order == 0;
	case DW_OP_ne:
		return order != 0;
	case DW_OP_lt:
		return order < 0;
	case DW_OP_le:
		return order <= 0;
	case DW_OP_gt:
		return order > 0;
	case DW_OP_ge:
		return order >= 0;
	default:
		machine->failed = true;
		return 0;
	}
}

/* For the operations that end by pushing one value. */
static u64 operation_result(struct machine *machine, const struct operation *operation)
{
	u64 value = 0, below;

	switch (operation->code) {
	case DW_OP_constu:
		return operation->operand;
	case DW_OP_call_frame_cfa:
		machine->failed |= !machine->cfa;
		return machine->cfa ? *machine->cfa : 0;
	case DW_OP_bregx:
		machine->failed |= !frame_get(machine->frame, operation->base, &value);
		return value + operation->operand;
	case DW_OP_deref:
		value = pop(machine);
		machine->failed |= !stack_read(machine->stack, value, &value);
		return value;
	case DW_OP_dup:
		return peek(machine, 0);
	case DW_OP_over:
		return peek(machine, 1);
	case DW_OP_pick:
		return peek(machine, operation->operand);
	case DW_OP_swap:
		value = pop(machine);
		below = pop(machine);
		push(machine, value);
		return below;
	case DW_OP_plus_uconst:
		return pop(machine) + operation->operand;
	case DW_OP_neg:
		return -pop(machine);
	case DW_OP_not:
		return ~pop(machine);
	default:
		return binary_result(machine, operation->code);
	}
}

bool expression_evaluate(const struct rule *rule, const struct recovery *recovery,
			 const struct frame *frame, const struct stack_copy *stack, const u64 *cfa,
			 u64 *result)
{
	const struct operation *operations = rule_operations(rule) + recovery->offset;
	struct machine machine = { .frame = frame, .stack = stack, .cfa = cfa };
	u64 next = 0;

	for (int steps = 0; next < recovery->length && steps < MAX_STEPS; steps++) {
		const struct operation *operation = &operations[next++];

		switch (operation->code) {
		case DW_OP_nop:
			break;
		case DW_OP_drop:
			pop(&machine);
			break;
		case DW_OP_bra:
			if (pop(&machine))
				next = operation->operand;
			break;
		case DW_OP_skip:
			next = operation->operand;
			break;
		default:
			push(&machine, operation_result(&machine, operation));
		}
	}
	*result = pop(&machine);
	return next == recovery->length && !machine.failed;
}
