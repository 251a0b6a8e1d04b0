// SPDX-License-Identifier: GPL-2.0
#include "profile/sites.h"

#include "profile/names.h"
#include "symbols/demangle.h"

struct builder {
	struct profile *profile;
	struct map binary_by_key;
	struct intern function_keys; /* numbered like the functions */
	/* Of the input being read. */
	struct input *input;
	struct placement *symbols; /* by symbol ID */
	struct map unnamed; /* the function of a section's code that has no symbol */
};

struct placement {
	u32 function;
	u64 origin; /* the address of offset 0 in this load */
};

/* Hashed as bytes, so it has no padding. Names are the profile's own strings. */
struct function_key {
	u64 binary;
	u64 offset;
	const char *section;
	const char *name;
};

static const struct object no_object;
static const struct location no_location;

static u32 add_binary(struct builder *builder, const struct object *object)
{
	struct profile *profile = builder->profile;
	char hex[BUILD_ID_TEXT_SIZE];
	struct binary binary = {
		.name = profile_string(profile, object->name),
		.build_id = profile_string(profile, build_id_format(&object->build_id, hex)),
		.object = object,
	};

	if (binary.name && binary.build_id) {
		u64 key = map_key_pair(intern_string(&profile->strings, binary.name),
				       intern_string(&profile->strings, binary.build_id));
		struct map_entry *entry = map_insert(&builder->binary_by_key, key);

		if (entry->value)
			return entry->value;
		entry->value = profile->binaries.len;
	}
	vec_push(&profile->binaries, binary);
	return profile->binaries.len - 1;
}

/* Returns the function that is like @function, after adding that if there is none. */
static u32 add_function(struct builder *builder, struct function function, const char *key_name)
{
	struct profile *profile = builder->profile;
	const struct function_key key = {
		.binary = function.binary,
		.offset = function.symbol ? function.offset : UINT64_MAX,
		.section = function.section,
		.name = profile_string(profile, key_name),
	};
	u32 index = intern_bytes(&builder->function_keys, &key, sizeof(key));

	if (index == profile->functions.len) {
		function.input = builder->input - profile->inputs.at;
		vec_push(&profile->functions, function);
	}
	return index;
}

static u64 origin_of(const struct object *object, const struct section *section, u64 address)
{
	if (section)
		return section->address;
	return object->kind == OBJECT_MODULE && address >= object->base ? object->base : 0;
}

/* The start of a function that lies at @address of an object. */
static struct function function_at(struct builder *builder, u32 object_id,
				   const struct section *section, u64 address)
{
	const struct object *object = &builder->input->capture->objects.at[object_id];
	u64 origin = origin_of(object, section, address);
	struct function function = {
		.binary = builder->input->binary_of[object_id],
		.section = profile_string(builder->profile, section ? section->name : NULL),
		.offset = address - origin,
	};

	if (object->kind == OBJECT_KERNEL) {
		const struct section *text = object_section_named(object, ".text");

		function.vma_bias = text ? origin - text->address : 0;
	} else if (object->kind != OBJECT_MODULE) {
		function.vma_bias = origin;
	}
	return function;
}

static struct placement place_symbol(struct builder *builder, const struct location *location)
{
	const struct capture *capture = builder->input->capture;
	const struct symbol *symbol = &capture->symbols.at[location->symbol];
	const struct object *object = &capture->objects.at[location->object];
	struct function function =
		function_at(builder, location->object, object_section_at(object, symbol->address),
			    symbol->address);

	function.symbol = location->symbol;
	function.name = function.raw_name = symbol->name;
	function.file = symbol->file;
	function.size = symbol->size;
	return (struct placement){ add_function(builder, function, symbol->name),
				   symbol->address - function.offset };
}

/* Widens a function without a symbol to take in one more site. */
static void cover_offset(struct function *function, u64 offset)
{
	u64 last = max(function->offset + function->size - 1, offset);

	function->offset = min(function->offset, offset);
	function->size = last - function->offset + 1;
}

static struct placement place_unnamed(struct builder *builder, const struct location *location)
{
	const struct object *object = &builder->input->capture->objects.at[location->object];
	const struct section *section = object_section_at(object, location_instruction(location));
	u64 key = map_key_pair(location->object, section ? section - object->sections.at + 1 : 0);
	struct map_entry *entry = map_insert(&builder->unnamed, key);
	u64 origin = origin_of(object, section, location->address);

	if (!entry->value) {
		struct function function =
			function_at(builder, location->object, section, location->address);

		function.size = 1;
		entry->value = add_function(builder, function, NULL);
	}
	cover_offset(&builder->profile->functions.at[entry->value], location->address - origin);
	return (struct placement){ entry->value, origin };
}

static struct placement place_without_object(struct builder *builder, u32 flags, bool has_address)
{
	struct function function = { .label = "[unknown]" };

	if (flags & (LOCATION_CUT | LOCATION_MISSING_CALLER)) {
		function.marker = true;
		function.name = function.label =
			flags & LOCATION_CUT ? "[cut]" : "[missing caller]";
	} else if (flags & LOCATION_GUEST) {
		function.label = "[guest]";
	} else if (flags & LOCATION_USER) {
		function.label = "[unknown user code]";
	} else if (has_address) {
		function.label = "[unknown kernel code]";
	}
	return (struct placement){ add_function(builder, function, function.label) };
}

static struct placement place_location(struct builder *builder, const struct location *location)
{
	struct placement *known = &builder->symbols[location->symbol];

	if (!location->object || location->flags & (LOCATION_CUT | LOCATION_MISSING_CALLER))
		return place_without_object(builder, location->flags, location->address);
	if (!builder->input->capture->symbols.at[location->symbol].name)
		return place_unnamed(builder, location);
	if (!known->function)
		*known = place_symbol(builder, location);
	return *known;
}

static void add_input(struct builder *builder, struct input *input)
{
	const struct capture *capture = input->capture;
	struct profile *profile = builder->profile;
	AUTO_FREE struct placement *symbols = xcalloc(capture->symbols.len, sizeof(*symbols));

	builder->input = input;
	builder->symbols = symbols;
	input->binary_of = xcalloc(capture->objects.len, sizeof(*input->binary_of));
	for (u32 id = 1; id < capture->objects.len; id++)
		input->binary_of[id] = add_binary(builder, &capture->objects.at[id]);

	input->first_site = profile->sites.len;
	vec_reserve(&profile->sites, profile->sites.len + capture->locations.len);
	vec_for_each(location, &capture->locations) {
		struct placement placement = place_location(builder, location);

		profile->sites.at[profile->sites.len++] = (struct site){
			.function = placement.function,
			.input = input - profile->inputs.at,
			.offset = location->address - placement.origin,
			.location = location,
		};
	}
	map_free(&builder->unnamed);
}

void sites_build(struct profile *profile)
{
	struct builder builder = { .profile = profile };

	vec_push(&profile->binaries, (struct binary){ .object = &no_object });
	vec_push(&profile->functions, (struct function){ .label = "[unknown]" });
	vec_push(&profile->sites, (struct site){ .location = &no_location });
	vec_for_each(input, &profile->inputs)
		add_input(&builder, input);
	map_free(&builder.binary_by_key);
	intern_free(&builder.function_keys);

	vec_for_each(function, &profile->functions) {
		AUTO_FREE char *readable = NULL;

		if (!function->symbol)
			continue;
		readable = symbol_demangle(function->raw_name, false);
		function->name = profile_string(profile, readable ?: function->raw_name);
	}
}

bool function_vma(const struct profile *profile, const struct function *function, u64 offset,
		  u64 *vma)
{
	const struct binary *binary = function_binary(profile, function);
	u32 kind = binary->object->kind;

	*vma = binary->text_vma + function->vma_bias + offset;
	/* A section with its name in brackets was made by the loader. */
	return function->section && function->section[0] != '[' && kind != OBJECT_GENERATED &&
	       kind != OBJECT_JIT;
}

int function_compare(const struct profile *profile, const struct function *a,
		     const struct function *b)
{
	return text_compare(function_binary(profile, a)->label, function_binary(profile, b)->label) ?:
		       strcmp(a->label, b->label);
}
