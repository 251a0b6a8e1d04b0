// SPDX-License-Identifier: GPL-2.0
#include "profile/diff_items.h"

void diff_items_begin(const struct matching *matching, struct diff_items *items)
{
	vec_extend(&items->list, 1);
	for_each_side(side)
		items->item_of[side] = xcalloc(matching->profile[side]->sites.len, sizeof(u32));
}

u32 diff_items_add(struct diff_items *items, const struct match *match)
{
	struct diff_item *item = vec_extend(&items->list, 1);

	item->match = match;
	item->unsure = match->pooled;
	for_each_side(side)
		item->place[side].exists = match->exists[side];
	return items->list.len - 1;
}

void diff_items_free(struct diff_items *items)
{
	vec_free(&items->list);
	for_each_side(side)
		free(items->item_of[side]);
}

static void assign_sites(const struct matching *matching, const u32 *item_of_match,
			 struct diff_items *items)
{
	for_each_side(side) {
		const struct profile *profile = matching->profile[side];

		for (size_t site = 1; site < profile->sites.len; site++)
			items->item_of[side][site] =
				item_of_match[matching->match_of[side]
								[profile->sites.at[site].function]];
	}
}

void diff_items_by_function(const struct matching *matching, struct diff_items *items)
{
	AUTO_FREE u32 *item_of_match = xcalloc(matching->list.len, sizeof(u32));

	diff_items_begin(matching, items);
	vec_for_each(match, &matching->list)
		if (match->selected)
			item_of_match[match - matching->list.at] = diff_items_add(items, match);
	assign_sites(matching, item_of_match, items);
}

void diff_items_by_object(const struct matching *matching, struct diff_items *items)
{
	AUTO_FREE u32 *item_of_match = xcalloc(matching->list.len, sizeof(u32));
	AUTO_FREE u32 *item_of_object = xcalloc(matching->objects.len, sizeof(u32));

	diff_items_begin(matching, items);
	vec_for_each(match, &matching->list) {
		const struct match_object *object = &matching->objects.at[match->object];
		u32 *index = &item_of_object[match->object];

		if (!match->selected)
			continue;
		if (!*index) {
			struct diff_item item = { match };

			for_each_side(side)
				item.place[side].exists = !match->object || object->binary[side];
			*index = items->list.len;
			vec_push(&items->list, item);
		}
		item_of_match[match - matching->list.at] = *index;
	}
	assign_sites(matching, item_of_match, items);
}

void sampled_sites_find(const struct matching *matching, struct sampled_sites *sites)
{
	for_each_side(side) {
		const struct profile *profile = matching->profile[side];
		AUTO_FREE bool *sampled = xcalloc(profile->sites.len, sizeof(*sampled));

		sites->first[side] = xcalloc(profile->functions.len, sizeof(u32));
		sites->next[side] = xcalloc(profile->sites.len, sizeof(u32));
		vec_for_each(event, &profile->events)
			for (size_t frame = 1; frame < profile->frames.len; frame++)
				if (event->self[frame].samples)
					sampled[profile->frames.at[frame].site] = true;
		for (u32 site = 1; site < profile->sites.len; site++) {
			u32 function = profile->sites.at[site].function;

			if (!sampled[site] ||
			    !matching->list.at[matching->match_of[side][function]].selected)
				continue;
			sites->next[side][site] = sites->first[side][function];
			sites->first[side][function] = site;
		}
	}
}

void sampled_sites_free(struct sampled_sites *sites)
{
	for_each_side(side) {
		free(sites->first[side]);
		free(sites->next[side]);
	}
}

bool match_is_sampled(const struct matching *matching, const struct sampled_sites *sites,
		      const struct match *match)
{
	for_each_side(side)
		match_for_each_function(function, matching, match, side)
			if (sites->first[side][function])
				return true;
	return false;
}

void diff_items_add_whole(struct diff_items *items, const struct matching *matching,
			  const struct match *match, const struct sampled_sites *sites)
{
	u32 item = diff_items_add(items, match);

	for_each_side(side)
		match_for_each_function(function, matching, match, side)
			function_for_each_sampled(site, sites, side, function)
				items->item_of[side][site] = item;
}
