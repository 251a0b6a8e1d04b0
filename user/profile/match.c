// SPDX-License-Identifier: GPL-2.0
/* Functions of one object and one source name form a family, which is then split into matches. */
#include "profile/match.h"

#include "profile/match_name.h"
#include "profile/names.h"

#include "base/text.h"

struct member {
	enum side side;
	u32 index;
	const struct function *function;
	struct source_name name;
	u32 object;
	const char *build; /* its ID, or a stand-in that no other binary has */
	const char *file;
	bool blind; /* it may be static although it has no file */
	u32 part; /* which of its family's matches it belongs to, from 0 */
};

struct family {
	struct member *at;
	size_t len;
};

struct members {
	struct member *at;
	size_t len, room;
};

static PRINTF(2, 3) const char *keep_printf(struct matching *matching, const char *format, ...)
{
	AUTO_FREE char *text = formatted(format);

	return intern_data(&matching->strings, intern_string(&matching->strings, text));
}

/* GCC calls the files that it makes while linking "<artificial>". */
static bool names_a_file(const char *file)
{
	return file && *file && *file != '<';
}

static const char *build_of(struct matching *matching, enum side side, u32 binary)
{
	const char *id = matching->profile[side]->binaries.at[binary].build_id;

	return id ? keep_printf(matching, "%s", id) : keep_printf(matching, "%u/%u", side, binary);
}

static void add_members(struct matching *matching, enum side side, const struct source_name *names,
			struct members *members)
{
	const struct profile *profile = matching->profile[side];
	AUTO_FREE bool *has_files = xcalloc(profile->binaries.len, sizeof(*has_files));
	AUTO_VEC(const char *) builds = {};

	for (u32 i = 0; i < profile->binaries.len; i++)
		vec_push(&builds, build_of(matching, side, i));
	vec_for_each(function, &profile->functions)
		has_files[function->binary] |= names_a_file(function->file);
	for (u32 i = 1; i < profile->functions.len; i++) {
		const struct function *function = &profile->functions.at[i];
		struct member member = {
			.side = side,
			.index = i,
			.function = function,
			.name = names[i],
			.object = matching->object_of[side][function->binary],
			.build = builds.at[function->binary],
		};

		if (names_a_file(function->file))
			member.file = keep_printf(matching, "%s", basename(function->file));
		else
			member.blind = !has_files[function->binary] || names[i].renamed;
		vec_push(members, member);
	}
}

static int compare_families(const struct member *a, const struct member *b)
{
	if (a->object != b->object)
		return COMPARE(a->object, b->object);
	return COMPARE(!a->name.shown, !b->name.shown) ?: strcmp(a->name.key, b->name.key);
}

/* 0 for one function that both sides ran. */
static int compare_places(const struct member *a, const struct member *b)
{
	int order = strcmp(a->build, b->build) ?: strcmp(a->name.clone, b->name.clone);

	if (!order)
		order = text_compare(a->function->section, b->function->section);
	return order ?: COMPARE(a->function->offset, b->function->offset);
}

static int compare_members(const void *left, const void *right)
{
	return compare_families(left, right) ?: compare_places(left, right);
}

/* Only a static function has an .isra clone, which then takes its place. */
static bool is_original(const struct member *member)
{
	return !*member->name.clone || text_has_prefix(member->name.clone, ".isra");
}

/* Whether some build has a function from @file and another of that name without a file. */
static bool stands_beside_global(const struct family *family, const char *file)
{
	const char *with_global = NULL, *with_static = NULL;

	vec_for_each(member, family) {
		if (!is_original(member) || member->blind)
			continue;
		if (!member->file)
			with_global = member->build;
		else if (member->file == file)
			with_static = member->build;
		if (with_global && with_global == with_static)
			return true;
	}
	return false;
}

/*
 * A global function has no file, and yet belongs with its own cold part, or with what was static in
 * another build. Returns the number of parts.
 */
static u32 split_by_file(struct family *family)
{
	CLEANUP(map_free) struct map parts = {};
	u32 candidates = 0, candidate = 0;
	bool fileless = false;

	vec_for_each(member, family) {
		struct map_entry *entry;

		fileless |= !member->file;
		if (!member->file)
			continue;
		entry = map_insert(&parts, (uintptr_t)member->file);
		entry->value = entry->value ?: parts.len;
		member->part = entry->value - 1;
	}
	if (!fileless)
		return parts.len;
	map_for_each(entry, &parts)
		if (!stands_beside_global(family, (const char *)(uintptr_t)entry->key)) {
			candidates++;
			candidate = entry->value - 1;
		}
	vec_for_each(member, family)
		if (!member->file)
			member->part = candidates == 1 ? candidate : parts.len;
	return parts.len + (candidates != 1);
}

/* Whether the files left two functions in one part, or a function that could be in several. */
static bool is_ambiguous(const struct family *family, u32 parts)
{
	AUTO_FREE const struct member **last = xcalloc(parts, sizeof(void *));

	vec_for_each(member, family) {
		const struct member *other = last[member->part];

		if (member->blind && parts > 1)
			return true;
		if (other && other->build == member->build &&
		    other->name.clone == member->name.clone && compare_places(other, member))
			return true;
		last[member->part] = member;
	}
	return false;
}

/*
 * Pairs namesakes in the order in which they were linked, provided that each build has as many, and
 * that no more than one of them changed its size. Returns the number of parts, or 0.
 */
static u32 split_by_order(struct family *family)
{
	AUTO_VEC(const struct member *) first_build = {};
	u32 changes = 0;

	vec_for_each(member, family) {
		const struct member *previous = member > family->at ? member - 1 : NULL, *model;

		if (previous && !compare_places(previous, member)) {
			member->part = previous->part;
			continue;
		}
		if (previous && previous->build == member->build) {
			member->part = previous->part + 1;
		} else {
			if (previous && previous->part + 1 != first_build.len)
				return 0;
			member->part = changes = 0;
		}
		if (member->build == family->at->build)
			vec_push(&first_build, member);
		if (member->part >= first_build.len)
			return 0;
		model = first_build.at[member->part];
		changes += model->function->size != member->function->size;
		if (changes > 1 || model->name.clone != member->name.clone ||
		    (model->file && member->file && model->file != member->file))
			return 0;
	}
	return vec_last(family)->part + 1 == first_build.len ? first_build.len : 0;
}

static const char *label_of(struct matching *matching, const struct match *match,
			    const struct member *member, bool by_place, bool has_namesakes)
{
	const struct function *function = member->function;
	const char *object = match->object ? match_binary(matching, match)->name : NULL;

	if (!match->name && !match->object)
		return member->name.key;
	if (!match->name)
		return keep_printf(matching, "%s%s%s", object ?: "[unnamed]",
				   function->section ? ":" : "", function->section ?: "");
	if (has_namesakes && match->file)
		return keep_printf(matching, "%s%s@%s", member->name.key,
				   by_place ? member->name.clone : "", match->file);
	if (has_namesakes && by_place)
		return keep_printf(matching, "%s%s@%s+0x%llx", member->name.key, member->name.clone,
				   function->section ?: "", function->offset);
	/* The profile has added the parameters if it has overloads. */
	return strchr(function->label, '(') ? member->name.key : match->name;
}

static void add_to_match(struct matching *matching, u32 index, const struct member *member,
			 const struct map *sides_of_build)
{
	struct match *match = &matching->list.at[index];
	u32 *link = &match->function[member->side];

	/* A clone goes behind the first function. */
	if (*link && *member->name.clone)
		link = &matching->next_function[member->side][*link];
	matching->next_function[member->side][member->index] = *link;
	*link = member->index;
	matching->match_of[member->side][member->index] = index;
	match->object = member->object;
	match->name = member->name.shown;
	match->selected |= member->function->selected;
	if (!match->pooled)
		match->file = match->file ?: member->file;
	for_each_side(side)
		match->exists[side] |=
			map_get(sides_of_build, (uintptr_t)member->build) >> side & 1;
}

static void add_family(struct matching *matching, struct family *family,
		       const struct map *sides_of_build)
{
	u32 first = matching->list.len, parts = family->at->name.shown ? split_by_file(family) : 1;
	bool ambiguous = family->at->name.shown && is_ambiguous(family, parts);

	if (ambiguous)
		parts = split_by_order(family);
	vec_extend(&matching->list, parts ?: 1)->pooled = !parts;
	vec_for_each(member, family)
		add_to_match(matching, first + (parts ? member->part : 0), member, sides_of_build);
	vec_for_each(member, family) {
		struct match *match = &matching->list.at[first + (parts ? member->part : 0)];

		match->rebuilt = family->at->build != vec_last(family)->build;
		if (!match->label || member->side == SIDE_NEW)
			match->label = label_of(matching, match, member, ambiguous, parts > 1);
	}
}

static void add_families(struct matching *matching, struct members *members)
{
	CLEANUP(map_free) struct map sides_of_build = {};
	struct family family = { members->at };

	for_each_side(side)
		for (u32 i = 0; i < matching->profile[side]->binaries.len; i++)
			map_insert(&sides_of_build, (uintptr_t)build_of(matching, side, i))
				->value |= BIT(side);
	vec_sort(members, compare_members);
	vec_for_each(member, members) {
		family.len++;
		if (member < vec_last(members) && !compare_families(member, member + 1))
			continue;
		add_family(matching, &family, &sides_of_build);
		family = (struct family){ member + 1 };
	}
}

struct matching *matching_create(const struct profile *base, const struct profile *new)
{
	struct matching *matching = xcalloc(1, sizeof(*matching));
	CLEANUP(vec_free) struct members members = {};
	struct source_name *names[SIDES];

	matching->profile[SIDE_BASE] = base;
	matching->profile[SIDE_NEW] = new;
	for_each_side(side) {
		const struct profile *profile = matching->profile[side];
		size_t count = profile->functions.len;

		matching->match_of[side] = xcalloc(count, sizeof(u32));
		matching->next_function[side] = xcalloc(count, sizeof(u32));
		matching->clone_of[side] = xcalloc(count, sizeof(const char *));
		names[side] = xcalloc(count, sizeof(struct source_name));
		for (size_t i = 1; i < count; i++) {
			names[side][i] =
				source_name_of(&matching->strings, &profile->functions.at[i]);
			matching->clone_of[side][i] = names[side][i].clone;
		}
	}
	match_objects(matching, names);
	for_each_side(side) {
		add_members(matching, side, names[side], &members);
		free(names[side]);
	}
	vec_push(&matching->list, (struct match){ .label = "[unknown]" });
	add_families(matching, &members);
	return matching;
}

void matching_destroy(struct matching *matching)
{
	for_each_side(side) {
		free(matching->object_of[side]);
		free(matching->match_of[side]);
		free(matching->next_function[side]);
		free(matching->clone_of[side]);
	}
	vec_free(&matching->objects);
	vec_free(&matching->list);
	intern_free(&matching->strings);
	free(matching);
}

/* 2 for the same clone, 1 for parts of the same sort, such as f and f.isra.0, and else 0. */
static int clone_likeness(const char *a, const char *b)
{
	if (a == b)
		return 2;
	return !strstr(a, ".cold") == !strstr(b, ".cold") &&
	       !strstr(a, ".part") == !strstr(b, ".part");
}

static const char *build_id_of(const struct matching *matching, enum side side, u32 function)
{
	const struct profile *profile = matching->profile[side];

	return function_binary(profile, &profile->functions.at[function])->build_id;
}

/*
 * A side may have run several builds. 2 if @candidate is of the same as @function, 0 if it has such
 * a twin in another function of the match, and else 1.
 */
static int build_likeness(const struct matching *matching, enum side side, u32 function,
			  u32 candidate)
{
	const struct match *match = &matching->list.at[matching->match_of[side][function]];
	const char *id = build_id_of(matching, side_other(side), candidate);

	if (!text_compare(id, build_id_of(matching, side, function)))
		return 2;
	match_for_each_function(sibling, matching, match, side)
		if (!text_compare(id, build_id_of(matching, side, sibling)))
			return 0;
	return 1;
}

u32 matching_counterpart(const struct matching *matching, enum side side, u32 function)
{
	const struct match *match = &matching->list.at[matching->match_of[side][function]];
	enum side other = side_other(side);
	int best_likeness = 0;
	u32 best = 0;

	if (match->pooled)
		return 0;
	match_for_each_function(candidate, matching, match, other) {
		int likeness = clone_likeness(matching->clone_of[side][function],
					      matching->clone_of[other][candidate]);

		if (likeness)
			likeness =
				3 * likeness + build_likeness(matching, side, function, candidate);
		if (likeness > best_likeness) {
			best_likeness = likeness;
			best = candidate;
		}
	}
	return best;
}
