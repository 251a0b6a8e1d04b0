// SPDX-License-Identifier: GPL-2.0
/* The longest common subsequence of two blocks. */
#include "profile/block_match.h"

/* Blocks that would need a larger table are compared only up to their first difference. */
#define CELLS_MAX (16 << 20)

struct run {
	const struct listing_row *at;
	size_t len;
};

static struct run run_of(const struct listing *listing, u32 block)
{
	if (block == BLOCK_NONE)
		return (struct run){};
	return (struct run){ listing_block_rows(listing, block), listing->blocks.at[block].count };
}

static u16 pair_worth(const struct listing_row *a, const struct listing_row *b)
{
	return (a->opcode == b->opcode) + 2 * (a->shape == b->shape);
}

/* Cell (i, j) has the most that pairs from a[i..] and b[j..] are worth. NULL if too large. */
static u16 *best_worths(struct run a, struct run b)
{
	size_t width = b.len + 1;
	u16 *cells;

	if ((a.len + 1) * width > CELLS_MAX)
		return NULL;
	cells = xcalloc((a.len + 1) * width, sizeof(*cells));
	for (size_t i = a.len; i--;) {
		for (size_t j = b.len; j--;) {
			u16 *cell = &cells[i * width + j];

			*cell = max(cell[1], cell[width]);
			*cell = max((int)*cell, cell[width + 1] + pair_worth(&a.at[i], &b.at[j]));
		}
	}
	return cells;
}

void block_pair_align(const struct listing *base, const struct listing *new,
		      const struct block_pair *pair, struct row_pairs *rows)
{
	struct run a = run_of(base, pair->block[0]), b = run_of(new, pair->block[1]);
	AUTO_FREE u16 *cells = best_worths(a, b);
	size_t i = 0, j = 0, width = b.len + 1;

	rows->len = 0;
	while (i < a.len || j < b.len) {
		bool take_a = j == b.len, take_b = i == a.len;

		if (!take_a && !take_b) {
			u16 worth = pair_worth(&a.at[i], &b.at[j]);
			const u16 *cell = cells ? &cells[i * width + j] : NULL;
			bool paired = worth && (!cell || *cell == cell[width + 1] + worth);

			take_a = paired || !cell || cell[width] >= cell[1];
			take_b = paired || !take_a;
		}
		vec_push(rows, (struct row_pair){ { take_a ? &a.at[i++] : NULL,
						    take_b ? &b.at[j++] : NULL } });
	}
}
