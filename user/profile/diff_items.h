/* SPDX-License-Identifier: GPL-2.0 */
/* What a comparison has rows for: pieces of code, each found on both sides if it can be. */
#ifndef PROFILE_DIFF_ITEMS_H
#define PROFILE_DIFF_ITEMS_H

#include "profile/listing.h"
#include "profile/match.h"

/* An item on one side. */
struct diff_place {
	bool exists;
	const struct source_frame *frame; /* of a line; NULL for a function's code without any */
	struct code_place code; /* an instruction of that line */
	const struct function
		*function; /* that has the block; NULL for code that could not be cut into blocks */
	u32 block;
	struct block_span span;
};

struct diff_item {
	const struct match *match; /* of an object's item, any of its functions' */
	struct diff_place place[SIDES];
	const char *pairing; /* how a line or block was found on the other side, or NULL */
	bool unsure; /* it may not be the same code */
};

struct diff_items {
	VEC(struct diff_item) list; /* entry 0 takes the code that is not selected */
	u32 *item_of[SIDES]; /* by site; only those where samples ended are sure to have one */
};

/* Each fills a zeroed @items, which then borrows from the matching and the sources. */
void diff_items_by_object(const struct matching *matching, struct diff_items *items);
void diff_items_by_function(const struct matching *matching, struct diff_items *items);
void diff_items_by_line(const struct matching *matching, struct sources *sources,
			struct diff_items *items);
struct error *diff_items_by_block(const struct matching *matching, struct sources *sources,
				  struct diff_items *items);
void diff_items_free(struct diff_items *items);

/* For the above: the first step, and an item for a whole function. */
void diff_items_begin(const struct matching *matching, struct diff_items *items);
u32 diff_items_add(struct diff_items *items, const struct match *match);

/* The sites at which samples ended, of selected matches: lists that end with 0. */
struct sampled_sites {
	u32 *first[SIDES]; /* by function */
	u32 *next[SIDES]; /* by site */
};

void sampled_sites_find(const struct matching *matching, struct sampled_sites *sites);
void sampled_sites_free(struct sampled_sites *sites);
bool match_is_sampled(const struct matching *matching, const struct sampled_sites *sites,
		      const struct match *match);

/* One item for all the samples of a match that cannot be taken apart. */
void diff_items_add_whole(struct diff_items *items, const struct matching *matching,
			  const struct match *match, const struct sampled_sites *sites);

#define function_for_each_sampled(site, sites, side, function) \
	for (u32 site = (sites)->first[side][function]; site; site = (sites)->next[side][site])

#endif
