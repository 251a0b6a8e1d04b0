/* SPDX-License-Identifier: GPL-2.0 */
/* One function's bytes as instructions. */
#ifndef DISASM_DISASM_H
#define DISASM_DISASM_H

#include "arch/branch.h"
#include "base/error.h"
#include "base/vec.h"

/* A field of a .ko's code that the loader has yet to fill in. */
struct relocation {
	u64 offset;
	bool has_value; /* not so for the second half of a pair, whose symbol is the first half */
	bool relative;
	u64 value; /* symbol plus addend */
};

struct disasm_input {
	u16 elf_machine;
	struct machine_code code;
	VEC(struct relocation) relocations; /* sorted */
	VEC(u64) starts; /* offsets at which the CPU was seen to start an instruction */
	/* Numbers in this range may be addresses. */
	u64 absolute_start, absolute_size;
};

enum insn_kind {
	INSN_CODE,
	INSN_NOP, /* does nothing, or what the kernel replaces by nothing */
	INSN_DATA, /* or an instruction that LLVM does not know */
};

struct insn {
	u32 offset;
	u8 size;
	u8 kind;
	bool relocated;
	/* The part of @text that spells @branch's target, in terms that mean little to a reader. */
	u8 reference_at, reference_size;
	struct branch branch;
	const char *text;
};

struct disassembly {
	u16 elf_machine;
	u64 address, size;
	VEC(struct insn) insns; /* in order; they cover every byte once */
	struct arena texts;
};

/* Fills a zeroed @disassembly. Any bytes will do: only the want of a disassembler fails it. */
struct error *disassemble(const struct disasm_input *input, struct disassembly *disassembly);
void disassembly_free(struct disassembly *disassembly);
void disasm_input_free(struct disasm_input *input);

/* Whether it is of a kind that fills the room between pieces of code. */
bool insn_is_filler(const struct insn *insn);

bool insn_is_system_call(const struct insn *insn);

/* The index of the instruction that covers @offset, which must be below the size. */
static inline size_t insn_index(const struct disassembly *disassembly, u64 offset)
{
	return vec_upper_bound(&disassembly->insns, offset, offset) - 1;
}

static inline bool branch_falls_through(const struct branch *branch)
{
	return branch->flow == FLOW_NEXT || branch->flow == FLOW_CALL || branch->conditional;
}

/* Whether it is a direct jump to somewhere in the same function. */
static inline bool branch_stays_in(const struct branch *branch, const struct disassembly *function)
{
	return branch->flow == FLOW_JUMP && branch_is_direct(branch) &&
	       range_contains(function->address, function->size, branch->target);
}

#endif
