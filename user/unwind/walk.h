/* SPDX-License-Identifier: GPL-2.0 */
/* Works out a thread's chain of callers, and how far that can be trusted. */
#ifndef UNWIND_WALK_H
#define UNWIND_WALK_H

#include "unwind/frame.h"

#define WALK_MAX_DEPTH 1024

/* What is known of code that has no rule. */
enum code_kind {
	CODE_NONE, /* there is no code at the address */
	CODE_OPAQUE,
	CODE_GENERATED, /* a JIT's, which keeps frame records if it wants to be profiled */
	CODE_VDSO, /* on arm64 and riscv64 it has no rules, but is C with frame records */
	CODE_VDSO_START, /* the first instruction of one of its functions */
	CODE_FRAMELESS, /* a stub, or the first instruction of a function */
	CODE_ENTRY, /* where a thread begins */
};

struct code_facts {
	enum code_kind kind;
	const struct rule *rule; /* good until the next question */
	const struct abi_sigreturn *sigreturn;
};

struct code_source {
	/* For a return address, the facts are those of the call before it. */
	struct code_facts (*facts)(struct code_source *source, u64 pc, bool is_return);
};

struct walk_entry {
	u64 pc;
	bool is_return;
	bool caller_unsure; /* the next entry may be an ancestor, and not the caller itself */
};

struct walk {
	size_t depth;
	bool whole; /* the last entry is where the thread began */
	struct walk_entry entries[WALK_MAX_DEPTH];
};

/* From the interrupted frame and a copy of the stack. */
void walk_stack(struct walk *walk, struct code_source *code, const struct frame *innermost,
		const struct stack_copy *stack);

/* Keeps what holds up of a chain that the kernel took from frame pointers. @abi may be NULL. */
void walk_chain(struct walk *walk, struct code_source *code, const struct abi *abi,
		const u64 *chain, size_t depth);

#endif
