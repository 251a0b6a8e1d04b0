// SPDX-License-Identifier: GPL-2.0
#include "profile/match_name.h"

#include "base/text.h"
#include "symbols/demangle.h"

#define BPF_PREFIX "bpf_prog_"
#define BPF_TAG_DIGITS 16

static const struct suffix {
	const char *word;
	bool renames;
} suffixes[] = {
	{ ".cold" },	   { ".part" },		  { ".isra" },
	{ ".constprop" },  { ".specialized" },	  { ".localalias", true },
	{ ".llvm", true }, { ".lto_priv", true }, { ".__uniq", true },
};

/* The suffix at the start of @text, with the length that its numbers take it to; or NULL. */
static const struct suffix *suffix_at(const char *text, size_t *length)
{
	array_for_each(suffix, suffixes) {
		size_t end = strlen(suffix->word), digits;

		if (!text_has_prefix(text, suffix->word))
			continue;
		while (text[end] == '.' && (digits = strspn(text + end + 1, "0123456789")))
			end += 1 + digits;
		*length = end;
		if (!text[end] || text[end] == '.')
			return suffix;
	}
	return NULL;
}

static size_t stem_length(const char *name)
{
	for (const char *dot = name; *dot && (dot = strchr(dot + 1, '.'));) {
		const char *rest = dot;
		size_t length;

		while (suffix_at(rest, &length))
			rest += length;
		if (!*rest)
			return dot - name;
		dot = rest > dot ? rest - 1 : dot;
	}
	return strlen(name);
}

static const char *keep(struct intern *strings, const char *text, size_t length)
{
	return intern_data(strings, intern_bytes(strings, text, length));
}

/* The kernel calls a BPF program bpf_prog_TAG_NAME, where the tag is a hash of its code. */
static const char *keep_stem(struct intern *strings, const char *name)
{
	const char *tag = text_has_prefix(name, BPF_PREFIX) ? name + strlen(BPF_PREFIX) : "";
	AUTO_FREE char *untagged = NULL;

	if (strspn(tag, "0123456789abcdef") == BPF_TAG_DIGITS && tag[BPF_TAG_DIGITS] == '_')
		name = untagged = xasprintf(BPF_PREFIX "%s", tag + BPF_TAG_DIGITS + 1);
	return keep(strings, name, stem_length(name));
}

struct source_name source_name_of(struct intern *strings, const struct function *function)
{
	AUTO_FREE char *overload = NULL;
	AUTO_BUFFER clone = {};
	struct source_name name = {};
	const struct suffix *suffix;
	const char *rest;
	size_t length;

	if (!function->symbol) {
		rest = function->binary ? function->section ?: "" : function->label;
		return (struct source_name){ .key = keep(strings, rest, strlen(rest)),
					     .clone = keep(strings, "", 0) };
	}
	overload = symbol_demangle(function->raw_name, true);
	name.shown = keep_stem(strings, function->name);
	name.key = overload ? keep_stem(strings, overload) : name.shown;
	rest = function->name + stem_length(function->name);
	for (; (suffix = suffix_at(rest, &length)); rest += length) {
		name.renamed |= suffix->renames;
		if (!suffix->renames)
			buffer_put(&clone, rest, length);
	}
	name.clone = keep(strings, clone.len ? (char *)clone.at : "", clone.len);
	return name;
}

static void match_by_name(struct matching *matching)
{
	CLEANUP(intern_free) struct intern names = {};

	vec_extend(&matching->objects, 1);
	for_each_side(side) {
		const struct profile *profile = matching->profile[side];

		matching->object_of[side] = xcalloc(profile->binaries.len, sizeof(u32));
		for (u32 i = 1; i < profile->binaries.len; i++) {
			const struct binary *binary = &profile->binaries.at[i];
			u32 object = intern_string(&names, binary->name ?: "");

			if (object == matching->objects.len)
				vec_extend(&matching->objects, 1);
			if (!matching->objects.at[object].binary[side])
				matching->objects.at[object].binary[side] = binary;
			matching->object_of[side][i] = object;
		}
	}
}

/* The object of a function, if it is a program or library that only its own side has; or 0. */
static u32 lone_program(const struct matching *matching, enum side side, u32 function)
{
	const struct profile *profile = matching->profile[side];
	u32 binary = profile->functions.at[function].binary;
	u32 object = matching->object_of[side][binary];

	if (profile->binaries.at[binary].object->kind != OBJECT_FILE ||
	    matching->objects.at[object].binary[side_other(side)])
		return 0;
	return object;
}

#define OBJECT_MANY UINT32_MAX

/* Maps each name to the lone program that has it, and counts those names by object. */
static void index_lone_names(const struct matching *matching, enum side side,
			     const struct source_name *names, struct map *owners, u32 *counts)
{
	for (u32 i = 1; i < matching->profile[side]->functions.len; i++) {
		u32 object = names[i].shown ? lone_program(matching, side, i) : 0;
		struct map_entry *owner;

		/* Every program has these. */
		if (!object || !strcmp(names[i].key, "main") || !strcmp(names[i].key, "_start"))
			continue;
		owner = map_insert(owners, (uintptr_t)names[i].key);
		counts[object] += owner->value != object;
		owner->value = owner->value && owner->value != object ? OBJECT_MANY : object;
	}
}

/* Builds are often kept under two names: server-old and server-new, libz.so.1.2 and libz.so.1.3. */
static void match_renamed(struct matching *matching, struct source_name *const names[SIDES])
{
	AUTO_FREE u32 *counts = xcalloc(matching->objects.len, sizeof(*counts));
	AUTO_FREE u32 *suitors = xcalloc(matching->objects.len, sizeof(*suitors));
	CLEANUP(map_free) struct map base_owners = {};
	CLEANUP(map_free) struct map new_owners = {};
	CLEANUP(map_free) struct map shared = {};
	AUTO_VEC(u64) pairs = {};

	index_lone_names(matching, SIDE_BASE, names[SIDE_BASE], &base_owners, counts);
	index_lone_names(matching, SIDE_NEW, names[SIDE_NEW], &new_owners, counts);
	map_for_each(owner, &base_owners) {
		u32 other = map_get(&new_owners, owner->key);

		if (other && other != OBJECT_MANY && owner->value != OBJECT_MANY)
			map_insert(&shared, map_key_pair(owner->value, other))->value++;
	}
	map_for_each(pair, &shared) {
		u32 base = pair->key >> 32, new = (u32)pair->key;

		if (2 * pair->value <= min(counts[base], counts[new]))
			continue;
		vec_push(&pairs, pair->key);
		suitors[base]++;
		suitors[new]++;
	}
	vec_for_each(pair, &pairs) {
		u32 base = *pair >> 32, new = (u32)*pair;
		struct match_object *objects = matching->objects.at;

		if (suitors[base] > 1 || suitors[new] > 1)
			continue;
		objects[base].binary[SIDE_NEW] = steal(objects[new].binary[SIDE_NEW]);
		for (u32 i = 1; i < matching->profile[SIDE_NEW]->binaries.len; i++)
			if (matching->object_of[SIDE_NEW][i] == new)
				matching->object_of[SIDE_NEW][i] = base;
	}
}

void match_objects(struct matching *matching, struct source_name *const names[SIDES])
{
	match_by_name(matching);
	match_renamed(matching, names);
}
