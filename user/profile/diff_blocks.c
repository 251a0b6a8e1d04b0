// SPDX-License-Identifier: GPL-2.0
/* An item is a basic block of one function, with its partner in that function's counterpart. */
#include <errno.h>

#include "profile/block_match.h"
#include "profile/diff_items.h"

/* A function of a match, and its counterpart if it has one. */
struct couple {
	u32 function[SIDES];
	struct listing *listing[SIDES];
};

struct couples {
	struct couple *at;
	size_t len, room;
};

struct block_search {
	const struct matching *matching;
	struct lister *lister[SIDES];
	struct sampled_sites sites;
	struct diff_items *items;
};

static void search_free(struct block_search *search)
{
	for_each_side(side)
		lister_destroy(search->lister[side]);
	sampled_sites_free(&search->sites);
}

static void couples_free(struct couples *couples)
{
	vec_for_each(couple, couples)
		for_each_side(side)
			listing_destroy_p(&couple->listing[side]);
	vec_free(couples);
}

static void find_couples(const struct block_search *search, const struct match *match,
			 struct couples *couples)
{
	const struct matching *matching = search->matching;

	for_each_side(side)
		match_for_each_function(function, matching, match, side) {
			enum side other = side_other(side);
			u32 partner = matching_counterpart(matching, side, function);
			struct couple couple = {};

			if (partner && matching_counterpart(matching, other, partner) != function)
				partner = 0;
			if (partner && side == SIDE_NEW)
				continue;
			couple.function[side] = function;
			couple.function[other] = partner;
			if (search->sites.first[side][function] ||
			    search->sites.first[other][partner])
				vec_push(couples, couple);
		}
}

static struct error *list_couples(const struct block_search *search, struct couples *couples)
{
	vec_for_each(couple, couples)
		for_each_side(side)
			if (couple->function[side])
				TRY(listing_create(search->lister[side], couple->function[side],
						   &couple->listing[side]));
	return NULL;
}

static void describe_pair(struct diff_item *item, const struct couple *couple,
			  const struct block_pair *pair)
{
	/* One build has the same blocks on a side that never ran the function. */
	bool mirrored = !item->match->rebuilt && item->match->exists[SIDE_BASE] &&
			item->match->exists[SIDE_NEW] && pair->kind == MATCH_NONE;

	for_each_side(side) {
		enum side from = mirrored && !couple->listing[side] ? side_other(side) : side;
		const struct listing *listing = couple->listing[from];
		u32 block = pair->block[from];

		item->place[side] = (struct diff_place){};
		if (block != BLOCK_NONE)
			item->place[side] = (struct diff_place){
				.exists = true,
				.function = listing->function,
				.block = block,
				.span = listing_block_span(listing, block),
			};
	}
	item->pairing = match_kind_name(mirrored ? MATCH_SAME : pair->kind);
	item->unsure |= pair->kind == MATCH_PLACE;
}

static void add_blocks(const struct block_search *search, const struct match *match,
		       const struct couple *couple)
{
	CLEANUP(block_match_free) struct block_match blocks = {};
	struct diff_items *items = search->items;
	u32 first = items->list.len;

	block_match_find(couple->listing[SIDE_BASE], couple->listing[SIDE_NEW], &blocks);
	vec_for_each(pair, &blocks.pairs) {
		u32 item = diff_items_add(items, match);

		describe_pair(&items->list.at[item], couple, pair);
	}
	for_each_side(side)
		function_for_each_sampled(site, &search->sites, side, couple->function[side]) {
			const struct listing_row *row =
				listing_row_of(couple->listing[side],
					       &search->matching->profile[side]->sites.at[site]);

			items->item_of[side][site] = first + blocks.pair_of[side][row->block];
		}
}

static struct error *add_match(const struct block_search *search, const struct match *match)
{
	CLEANUP(couples_free) struct couples couples = {};
	struct error *error = NULL;

	if (match->name && !match->pooled) {
		find_couples(search, match, &couples);
		error = list_couples(search, &couples);
	}
	if (error && error->code != ENODATA)
		return error;
	if (error_discard(error) || !couples.len) {
		diff_items_add_whole(search->items, search->matching, match, &search->sites);
		return NULL;
	}
	vec_for_each(couple, &couples)
		add_blocks(search, match, couple);
	return NULL;
}

struct error *diff_items_by_block(const struct matching *matching, struct sources *sources,
				  struct diff_items *items)
{
	CLEANUP(search_free) struct block_search search = { matching, .items = items };

	diff_items_begin(matching, items);
	sampled_sites_find(matching, &search.sites);
	for_each_side(side)
		search.lister[side] = lister_create(matching->profile[side], sources);
	vec_for_each(match, &matching->list)
		if (match_is_sampled(matching, &search.sites, match))
			TRY(add_match(&search, match));
	return NULL;
}
