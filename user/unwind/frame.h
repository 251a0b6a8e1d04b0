/* SPDX-License-Identifier: GPL-2.0 */
/* One frame of a sampled thread, and the step from it to its caller. */
#ifndef UNWIND_FRAME_H
#define UNWIND_FRAME_H

#include "arch/abi.h"
#include "unwind/rule.h"

/* All the memory that unwinding can see. */
struct stack_copy {
	const struct abi *abi;
	bool big_endian;
	u64 address;
	const u8 *bytes;
	size_t size;
};

struct frame {
	u64 pc;
	bool interrupted; /* @pc is exact and no register is spent; otherwise it made a call */
	u32 known; /* a bit for each of @registers */
	u64 registers[ABI_MAX_REGISTERS];
};

enum step {
	STEP_FAILED,
	STEP_DONE,
	STEP_OUTERMOST, /* the rule says that there is no caller */
};

static inline u64 abi_word(const struct abi *abi, u64 value)
{
	return abi->word_size == 4 ? (u32)value : value;
}

static inline bool stack_read(const struct stack_copy *stack, u64 address, u64 *word)
{
	struct cursor cursor = cursor_over(stack->bytes, stack->size, stack->big_endian);

	cursor_take(&cursor, address - stack->address);
	*word = stack->abi->word_size == 4 ? cursor_u32(&cursor) : cursor_u64(&cursor);
	return !cursor.failed;
}

static inline bool frame_get(const struct frame *frame, u32 number, u64 *value)
{
	if (number >= ABI_MAX_REGISTERS || !(frame->known & BIT(number)))
		return false;
	*value = frame->registers[number];
	return true;
}

static inline void frame_set(struct frame *frame, u32 number, u64 value)
{
	frame->registers[number] = value;
	frame->known |= BIT(number);
}

/* Each of these fills in @caller, which is of use only after STEP_DONE. */
enum step frame_step_by_rule(const struct frame *frame, const struct stack_copy *stack,
			     const struct rule *rule, struct frame *caller);
enum step frame_step_by_sigreturn(const struct frame *frame, const struct stack_copy *stack,
				  const struct abi_sigreturn *layout, struct frame *caller);
/* For code that has not touched the stack since it was called. */
enum step frame_step_frameless(const struct frame *frame, const struct stack_copy *stack,
			       struct frame *caller);
/* For code whose link register is still its return address, whether or not it has a record. */
enum step frame_step_by_link(const struct frame *frame, const struct stack_copy *stack,
			     struct frame *caller);
enum step frame_step_by_record(const struct frame *frame, const struct stack_copy *stack,
			       struct frame *caller);

/* What a rule shows of the frame pointer. */
enum frame_pointer_use {
	FRAME_POINTER_OWN, /* it points to this function's frame record */
	FRAME_POINTER_INHERITED, /* it is still the caller's */
	FRAME_POINTER_SPENT, /* it may hold anything */
};

enum frame_pointer_use rule_frame_pointer_use(const struct rule *rule, const struct abi *abi);
bool rule_is_outermost(const struct rule *rule);

#endif
