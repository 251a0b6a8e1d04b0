// SPDX-License-Identifier: GPL-2.0
/*
 * An item is a line of one match, reached through one chain of inlined calls. The lines of each
 * function in the source, inlined or not, are paired on their own between the builds.
 */
#include "profile/diff_items.h"
#include "profile/match_lines.h"
#include "profile/names.h"

#define SCAN_MAX (1ULL << 20) /* bytes of one function */

/* A frame that some instruction of the match has, itself or as a caller. */
struct sighting {
	const struct source_frame *frame;
	struct code_place code;
	enum side side;
	const char *build;
	u32 size; /* bytes of code */
	u32 line; /* the same for a line in every build; counts from 1 */
	u32 chain; /* the same for the line and all its callers; 0 until it is needed */
	enum line_pairing pairing;
};

struct sightings {
	struct sighting *at;
	size_t len, room;
};

/* For one match. */
struct line_search {
	const struct matching *matching;
	struct sources *sources;
	const struct match *match;
	struct sightings sightings;
	struct map sighting_of[SIDES]; /* by frame: its index, from 1 */
	VEC(enum line_pairing) pairings; /* by line: the least sure of its pairs */
	struct map chain_of; /* by the caller's chain and a line */
	struct map item_of; /* by chain */
};

static void state_free(struct line_search *state)
{
	vec_free(&state->sightings);
	for_each_side(side)
		map_free(&state->sighting_of[side]);
	vec_free(&state->pairings);
	map_free(&state->chain_of);
	map_free(&state->item_of);
}

/* Counts @size bytes towards the frames at @code. Returns whether there are any. */
static bool sight(struct line_search *state, enum side side, const char *build,
		  struct code_place code, u32 size)
{
	const struct source_frame *innermost = source_at(state->sources, &code);

	for (const struct source_frame *frame = innermost; frame; frame = frame->caller) {
		struct map_entry *entry = map_insert(&state->sighting_of[side], (uintptr_t)frame);

		if (!entry->value) {
			vec_push(&state->sightings, (struct sighting){ frame, code, side, build });
			entry->value = state->sightings.len;
		}
		state->sightings.at[entry->value - 1].size += size;
	}
	return innermost;
}

/* Between builds, the lines without samples matter too: they are the context of the others. */
static void sight_function(struct line_search *state, enum side side, u32 index,
			   const struct sampled_sites *sites)
{
	const struct profile *profile = state->matching->profile[side];
	const struct function *function = &profile->functions.at[index];
	const char *build = function_binary(profile, function)->build_id ?: "";
	u64 size = function->symbol && state->match->rebuilt ? min(function->size, SCAN_MAX) : 0;
	bool has_lines = false;

	function_for_each_sampled(site, sites, side, index)
		has_lines |=
			sight(state, side, build, site_place(profile, &profile->sites.at[site]), 0);
	for (u64 at = 0; at < size && (has_lines || at <= LINES_ENTRY_MAX); at++)
		has_lines |= sight(state, side, build, function_place(profile, function, at), 1);
}

/* Builds are made in different directories. */
static int compare_scopes(const struct sighting *a, const struct sighting *b)
{
	const struct source_frame *x = a->frame, *y = b->frame;
	int order = COMPARE(!x->line, !y->line) ?: text_compare(x->function, y->function);

	return order ?: strcmp(basename(x->file ?: ""), basename(y->file ?: ""));
}

static int compare_versions(const struct sighting *a, const struct sighting *b)
{
	return compare_scopes(a, b) ?: strcmp(a->build, b->build);
}

static int compare_sightings(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;

	return compare_versions(a, b) ?: COMPARE(a->frame->line, b->frame->line);
}

/* Reads the version that begins at @first, and returns its end. Each @line is left an index. */
static struct sighting *read_version(struct line_search *state, struct sighting *first,
				     struct version *version)
{
	struct sighting *end = first;

	while (end <= vec_last(&state->sightings) && !compare_versions(first, end))
		end++;
	*version = (struct version){ xcalloc(end - first, sizeof(*version->at)) };
	for (struct sighting *each = first; each < end; each++) {
		if (!version->len || vec_last(version)->number != each->frame->line)
			version->at[version->len++].number = each->frame->line;
		if (!vec_last(version)->text)
			vec_last(version)->text =
				source_text(state->sources, &each->code, each->frame);
		vec_last(version)->size += each->size;
		each->line = version->len - 1;
	}
	return end;
}

/* Pairs each version of a scope with the first, whichever side that is on. Returns the scope's end. */
static struct sighting *number_scope(struct line_search *state, struct sighting *first)
{
	u32 model_line = state->pairings.len;
	struct sighting *each = first;
	struct version model = {};

	while (each <= vec_last(&state->sightings) && !compare_scopes(first, each)) {
		u32 own_line = state->pairings.len;
		struct version version;
		struct sighting *end = read_version(state, each, &version);

		vec_extend(&state->pairings, version.len);
		if (model.len)
			versions_pair(&model, &version);
		for (size_t i = 0; i < model.len; i++)
			state->pairings.at[model_line + i] =
				max(state->pairings.at[model_line + i], model.at[i].pairing);
		for (; each < end; each++) {
			const struct version_line *line = &version.at[each->line];
			enum line_pairing *pairing;

			each->line = line->partner ? model_line + (line->partner - model.at) :
						     own_line + each->line;
			pairing = &state->pairings.at[each->line];
			*pairing = max(*pairing, line->pairing);
		}
		if (model.len)
			free(version.at);
		else
			model = version;
	}
	free(model.at);
	return each;
}

static struct sighting *sighting_of(const struct line_search *state, enum side side,
				    const struct source_frame *frame)
{
	return &state->sightings.at[map_get(&state->sighting_of[side], (uintptr_t)frame) - 1];
}

/* Sets the sighting's chain, and its pairing to the least sure in that. */
static void follow_chain(struct line_search *state, struct sighting *sighting)
{
	struct map_entry *entry;
	u32 outer = 0;

	if (sighting->chain)
		return;
	sighting->pairing = state->pairings.at[sighting->line];
	if (sighting->frame->caller) {
		struct sighting *caller =
			sighting_of(state, sighting->side, sighting->frame->caller);

		follow_chain(state, caller);
		outer = caller->chain;
		sighting->pairing = max(sighting->pairing, caller->pairing);
	}
	entry = map_insert(&state->chain_of, map_key_pair(outer, sighting->line));
	entry->value = entry->value ?: state->chain_of.len;
	sighting->chain = entry->value;
}

static void number_lines(struct line_search *state)
{
	struct sightings *sightings = &state->sightings;

	vec_sort(sightings, compare_sightings);
	vec_extend(&state->pairings, 1);
	for (struct sighting *each = sightings->at; each && each <= vec_last(sightings);)
		each = number_scope(state, each);
	vec_for_each(each, sightings)
		map_insert(&state->sighting_of[each->side], (uintptr_t)each->frame)->value =
			each - sightings->at + 1;
	vec_for_each(each, sightings)
		follow_chain(state, each);
}

static void assign_sites(struct line_search *state, enum side side, u32 function,
			 const struct sampled_sites *sites, struct diff_items *items)
{
	const struct profile *profile = state->matching->profile[side];

	function_for_each_sampled(site, sites, side, function) {
		struct code_place code = site_place(profile, &profile->sites.at[site]);
		const struct source_frame *frame = source_at(state->sources, &code);
		struct map_entry *entry = map_insert(
			&state->item_of, frame ? sighting_of(state, side, frame)->chain : 0);

		entry->value = entry->value ?: diff_items_add(items, state->match);
		items->item_of[side][site] = entry->value;
	}
}

static void describe_items(const struct line_search *state, struct diff_items *items)
{
	vec_for_each(each, &state->sightings) {
		u32 index = map_get(&state->item_of, each->chain);
		struct diff_item *item = &items->list.at[index];

		if (!index || item->place[each->side].frame)
			continue;
		item->place[each->side].frame = each->frame;
		item->place[each->side].code = each->code;
		item->pairing = line_pairing_name(each->pairing);
		item->unsure |= !line_pairing_is_sure(each->pairing);
	}
	map_for_each(entry, &state->item_of) {
		struct diff_item *item = &items->list.at[entry->value];

		for_each_side(side) {
			struct diff_place *place = &item->place[side];

			if (!entry->key || place->frame || !place->exists)
				continue;
			if (!state->match->rebuilt)
				*place = item->place[side_other(side)];
			else
				place->exists = false;
		}
		if (!item->place[SIDE_BASE].exists || !item->place[SIDE_NEW].exists)
			item->pairing = NULL;
	}
}

/* Lines on one side only would all look new or gone, so such a function stays whole. */
static bool lacks_lines(const struct line_search *state)
{
	for_each_side(side)
		if (state->match->function[side] && !state->sighting_of[side].len &&
		    state->match->rebuilt)
			return true;
	return false;
}

void diff_items_by_line(const struct matching *matching, struct sources *sources,
			struct diff_items *items)
{
	CLEANUP(sampled_sites_free) struct sampled_sites sites;

	diff_items_begin(matching, items);
	sampled_sites_find(matching, &sites);
	vec_for_each(match, &matching->list) {
		CLEANUP(state_free) struct line_search state = { matching, sources, match };

		if (!match_is_sampled(matching, &sites, match))
			continue;
		for_each_side(side)
			match_for_each_function(function, matching, match, side)
				sight_function(&state, side, function, &sites);
		if (lacks_lines(&state)) {
			diff_items_add_whole(items, matching, match, &sites);
			continue;
		}
		number_lines(&state);
		for_each_side(side)
			match_for_each_function(function, matching, match, side)
				assign_sites(&state, side, function, &sites, items);
		describe_items(&state, items);
	}
}
