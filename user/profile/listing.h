/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One function's instructions and basic blocks, with their samples, targets and source lines.
 * The code is the capture's own or else that of a file with the same build ID, and never any other.
 *
 *	lister = lister_create(profile, sources);
 *	TRY(listing_create(lister, function, &listing));
 *	listing_weigh(listing, event);
 */
#ifndef PROFILE_LISTING_H
#define PROFILE_LISTING_H

#include "disasm/blocks.h"
#include "profile/groups.h"
#include "profile/source.h"

struct listing_row {
	const struct insn *insn;
	u64 vma; /* without has_vma, the offset in the function */
	u32 block;
	const char *text; /* with its target named; a jump within the function has a vma */
	/* The same with "?" for all that could tell where the kernel is: exports use this alone. */
	const char *shared_text;
	const char *target; /* outside the function: "kfree", "f.cold+0x8", ".data+0x40"; or NULL */
	const char *target_object; /* NULL if not known */
	/* A hash of the text that moving and patching leave alone; 0 for what does nothing. */
	u64 shape;
	u64 opcode; /* the same without the operands, but for a target's name */
	const struct source_frame *frame; /* the innermost, or NULL */
	struct figures figures; /* the total takes in what it called, or what interrupted it */
};

struct listing {
	struct lister *lister;
	const struct profile *profile;
	const struct function *function;
	struct code_place place; /* of its start */
	bool loaded; /* the code is as it ran, and not as a file has it */
	bool has_vma;
	const u8 *bytes; /* may hold kernel addresses */

	struct disassembly disassembly;
	VEC(struct listing_row) rows; /* one for each instruction, and at least one */
	struct blocks blocks;

	/* These and the rows' figures are zero until listing_weigh(). */
	struct figures figures;
	struct figures *block_figures;
	u64 misplaced; /* samples inside an instruction: what ran there was patched */

	struct arena strings;
};

/* What the listings of one profile share. It borrows both, and must outlast its listings. */
struct lister *lister_create(const struct profile *profile, struct sources *sources);
void lister_destroy(struct lister *lister);
DEFINE_CLEANUP(struct lister *, lister_destroy)

/* Fails with ENODATA if this function's code is not to be had, and with ELIBACC without LLVM. */
struct error *listing_create(struct lister *lister, u32 function, struct listing **result);
void listing_destroy(struct listing *listing);
DEFINE_CLEANUP(struct listing *, listing_destroy)

/* Replaces the figures by those of @event. Takes time in proportion to the profile's frames. */
void listing_weigh(struct listing *listing, const struct profile_event *event);

bool listing_in_kernel(const struct listing *listing); /* or in a module */

/* The row of one of the function's sites; of a return address, the call. */
const struct listing_row *listing_row_of(const struct listing *listing, const struct site *site);

/* The text of a row's frame or of one of its callers; NULL unless it is known to be current. */
const char *listing_source_text(const struct listing *listing, const struct source_frame *frame);

/* The line of the function itself from which @frame was inlined. NULL stays NULL. */
static inline const struct source_frame *frame_outermost(const struct source_frame *frame)
{
	while (frame && frame->caller)
		frame = frame->caller;
	return frame;
}

static inline const struct listing_row *listing_block_rows(const struct listing *listing, u32 block)
{
	return &listing->rows.at[listing->blocks.at[block].first];
}

#define block_for_each_row(row, listing, block)                                  \
	for (const struct listing_row *row = listing_block_rows(listing, block); \
	     row < listing_block_rows(listing, block) + (listing)->blocks.at[block].count; row++)

/* Where a block lies, in the code and among the lines of the function's own source file. */
struct block_span {
	u64 vma, size;
	const char *file; /* NULL if no line is known */
	u32 first_line, last_line;
};

struct block_span listing_block_span(const struct listing *listing, u32 block);

#endif
