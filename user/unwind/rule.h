/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How to get from a frame to its caller's, in a flat form that can pass between processes.
 * Registers go by their DWARF numbers. The CFA is DWARF's canonical frame address.
 */
#ifndef UNWIND_RULE_H
#define UNWIND_RULE_H

#include "base/buffer.h"
#include "base/cursor.h"

#define RULE_MAX_OPERATIONS 128

/* In the order in which they are searched. */
enum rule_section {
	RULE_EH_FRAME,
	RULE_DEBUG_FRAME,
	RULE_SEPARATE_DEBUG_FRAME,
	RULE_SECTIONS
};

enum recovery_kind {
	RECOVER_UNDEFINED,
	RECOVER_AT_CFA, /* saved at CFA + offset */
	RECOVER_CFA, /* is CFA + offset */
	RECOVER_REGISTER, /* is base + offset */
	RECOVER_AT_EXPRESSION,
	RECOVER_EXPRESSION,
};

struct recovery {
	u8 kind;
	u8 target; /* the caller's register that this gives */
	u8 base;
	u8 length; /* of an expression */
	s32 offset; /* of an expression, the index of its first operation */
};

struct operation {
	u32 code; /* DW_OP_*; every form of "register plus offset" is DW_OP_bregx */
	u32 base;
	u64 operand; /* of a branch, the index in the expression of where it goes */
};

struct rule {
	u64 start, size; /* of the code that it holds for */
	u16 machine; /* EM_* */
	u8 section;
	u8 signal_frame; /* the caller was interrupted: its address is not a return address */
	u8 return_column;
	u8 count;
	u16 operation_count;
	struct recovery cfa;
	struct recovery recoveries[]; /* for the registers that changed; the operations follow */
};

static inline const struct operation *rule_operations(const struct rule *rule)
{
	return (const struct operation *)(rule->recoveries + rule->count);
}

static inline size_t rule_bytes(const struct rule *rule)
{
	return sizeof(*rule) + rule->count * sizeof(struct recovery) +
	       rule->operation_count * sizeof(struct operation);
}

/* The next of untrusted, 8-byte aligned rules, safe to apply; NULL at the end or at a bad one. */
const struct rule *rule_take(struct cursor *cursor);

/* "CFA=rsp+16 rbp=c-16 ra=c-8", in the notation of readelf's frames-interp; to be freed. */
char *rule_format(const struct rule *rule);

/* ".eh_frame" or ".debug_frame" */
const char *rule_section_name(const struct rule *rule);

#endif
