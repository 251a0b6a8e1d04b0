/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where an instruction sends control, and what address it holds. This is all of an instruction set
 * that kprofx decodes by itself, so that the recorder needs no disassembler.
 */
#ifndef ARCH_BRANCH_H
#define ARCH_BRANCH_H

#include "base/core.h"

enum flow {
	FLOW_NEXT,
	FLOW_CALL,
	FLOW_JUMP,
	FLOW_RETURN,
	FLOW_TRAP,
};

/* How an instruction spells an address. */
enum reference {
	REFERENCE_NONE,
	REFERENCE_RELATIVE, /* as a distance from itself */
	REFERENCE_PAGE, /* only its upper part: a later instruction adds the rest */
	REFERENCE_ABSOLUTE, /* as a number that may as well be a constant */
};

struct branch {
	u8 flow;
	u8 reference; /* a call or jump without one is indirect */
	bool conditional;
	bool indirect; /* although it has a @target, which is then a pointer or a thunk */
	bool paired; /* the instruction before it supplied the upper part of @target */
	u64 target;
};

static inline bool branch_is_direct(const struct branch *branch)
{
	return branch->flow != FLOW_NEXT && branch->reference && !branch->indirect;
}

struct machine_code {
	const u8 *bytes;
	size_t size;
	u64 address;
};

#define STUB_SIZE_MAX 24

/* What a module loader puts between a call and a target that is out of its reach. */
struct stub {
	u32 size; /* of its instructions, without the data after them */
	u64 target;
};

struct instruction_set {
	u16 elf_machine;
	u8 alignment;
	bool counts_from_end; /* distances count from the end of an instruction, not its start */

	/* The instruction at @offset, which must be inside @code. */
	struct branch (*branch)(const struct machine_code *code, size_t offset);
	/* How far to go on after bytes that are no known instruction, from the first of them. */
	u32 (*stride)(u8 first_byte);
	/* Whether @code starts with a stub that holds its target. NULL if none ever does. */
	bool (*stub)(const struct machine_code *code, struct stub *stub);
	/* For searches: the bytes that a direct call or jump starts with, prefixes aside; or NULL. */
	const bool *openers;
};

/* NULL for one that is not known. */
const struct instruction_set *instruction_set_of(u16 elf_machine);

#endif
