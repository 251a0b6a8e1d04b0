/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which basic block of one build of a function is which of another's. It goes by instructions,
 * control flow and source text, and never by address or line number. Swapping the sides swaps the
 * result, and equal code is matched whole.
 */
#ifndef PROFILE_BLOCK_MATCH_H
#define PROFILE_BLOCK_MATCH_H

#include "profile/listing.h"

enum match_kind {
	MATCH_NONE, /* one of the two is BLOCK_NONE */
	MATCH_SAME, /* the same instructions, but for addresses and padding */
	MATCH_SIMILAR, /* mostly the same instructions, or other registers and constants */
	MATCH_LINES, /* other instructions for the same source */
	MATCH_PLACE, /* other instructions at the same place in the control flow */
};

struct block_pair {
	u32 block[2]; /* of the base, and of the new build */
	enum match_kind kind;
};

struct block_match {
	/* Each block is in one. In the new build's order; a block that is gone follows its neighbour. */
	VEC(struct block_pair) pairs;
	u32 *pair_of[2]; /* by side and block */
};

/* Either listing may be NULL, for a function that only one side has. */
void block_match_find(const struct listing *base, const struct listing *new,
		      struct block_match *match);
void block_match_free(struct block_match *match);

struct row_pair {
	const struct listing_row *row[2]; /* with one opcode, or else one of them is NULL */
};

struct row_pairs {
	struct row_pair *at;
	size_t len, room;
};

/* Replaces @rows by the instructions of both blocks, with as many side by side as can be. */
void block_pair_align(const struct listing *base, const struct listing *new,
		      const struct block_pair *pair, struct row_pairs *rows);

/* "unmatched", "same", "similar", "lines" or "place". */
const char *match_kind_name(enum match_kind kind);

#endif
