// SPDX-License-Identifier: GPL-2.0
/* A label is also what the user types to pick one of several namesakes; see profile/names.h. */
#include "profile/sites.h"

#include "symbols/demangle.h"

#define SHORT_BUILD_ID 8

static PRINTF(2, 3) const char *make_label(struct profile *profile, const char *format, ...)
{
	AUTO_FREE char *text = formatted(format);

	return profile_string(profile, text);
}

/* Labels are the profile's own strings, so a pointer stands for the text. */
static u64 label_key(const char *label, u32 scope)
{
	return (uintptr_t)label ^ (u64)scope << 48 ^ (u64)(scope >> 16);
}

static void label_binaries(struct profile *profile)
{
	CLEANUP(map_free) struct map uses = {};
	CLEANUP(map_free) struct map numbers = {};

	for (u32 i = 1; i < profile->binaries.len; i++) {
		struct binary *binary = &profile->binaries.at[i];

		binary->label = binary->name ?: profile_string(profile, "[unnamed]");
		map_insert(&uses, label_key(binary->label, 0))->value++;
	}
	vec_for_each(binary, &profile->binaries)
		if (binary->build_id && map_get(&uses, label_key(binary->label, 0)) > 1) {
			binary->label = make_label(profile, "%s@%.*s", binary->label,
						   SHORT_BUILD_ID, binary->build_id);
			map_insert(&uses, label_key(binary->label, 0))->value++;
		}
	vec_for_each(binary, &profile->binaries) {
		u64 key = label_key(binary->label, 0);

		if (map_get(&uses, key) > 1)
			binary->label = make_label(profile, "%s#%llu", binary->label,
						   ++map_insert(&numbers, key)->value);
	}
}

static const char *label_unnamed(struct profile *profile, const struct function *function)
{
	const char *start =
		make_label(profile, "%s%s%s+0x%llx", function_binary(profile, function)->label,
			   function->section ? ":" : "", function->section ?: "", function->offset);

	if (function->size == 1)
		return start;
	return make_label(profile, "%s..0x%llx", start, function->offset + function->size - 1);
}

static const char *label_by_parameters(struct profile *profile, const struct function *function)
{
	AUTO_FREE char *overload = symbol_demangle(function->raw_name, true);

	return overload ? profile_string(profile, overload) : function->label;
}

static const char *label_by_offset(struct profile *profile, const struct function *function)
{
	return make_label(profile, "%s@%s+0x%llx", function->name, function->section ?: "",
			  function->offset);
}

static const char *label_by_file(struct profile *profile, const struct function *function)
{
	if (!function->file || !*function->file)
		return label_by_offset(profile, function);
	return make_label(profile, "%s@%s", function->name, function->file);
}

/* Gives a new label to each function whose label is not the only one in its binary. */
static void relabel_namesakes(struct profile *profile,
			      const char *(*relabel)(struct profile *, const struct function *))
{
	CLEANUP(map_free) struct map uses = {};

	vec_for_each(function, &profile->functions)
		map_insert(&uses, label_key(function->label, function->binary))->value++;
	vec_for_each(function, &profile->functions)
		if (function->symbol &&
		    map_get(&uses, label_key(function->label, function->binary)) > 1)
			function->label = relabel(profile, function);
}

void labels_assign(struct profile *profile)
{
	label_binaries(profile);
	vec_for_each(function, &profile->functions)
		if (!function->label)
			function->label = function->name ?: label_unnamed(profile, function);
	relabel_namesakes(profile, label_by_parameters);
	relabel_namesakes(profile, label_by_file);
	relabel_namesakes(profile, label_by_offset);
}
