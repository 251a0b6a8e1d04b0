// SPDX-License-Identifier: GPL-2.0
#include "export/pprof_code.h"

#include "export/names.h"
#include "symbols/demangle.h"

struct ranked_mapping {
	Pprof__Mapping message;
	u64 samples;
};

struct placed_site {
	u32 location, mapping; /* IDs */
};

struct pprof_code {
	struct pprof_writer *writer;
	const struct profile *profile;
	struct sources *sources;

	struct placed_site *placed; /* by site */
	struct intern locations, functions, mapping_keys; /* numbered like their IDs */
	VEC(struct ranked_mapping) mappings;
	struct intern labels;
	struct map label_uses; /* by the number in @labels */
};

static u32 label_number(struct pprof_code *code, const struct function *function)
{
	return intern_string(&code->labels, export_label(code->profile, function));
}

struct pprof_code *pprof_code_create(struct pprof_writer *writer, const struct profile *profile,
				     struct sources *sources)
{
	struct pprof_code *code = xcalloc(1, sizeof(*code));

	*code = (struct pprof_code){ writer, profile, sources };
	code->placed = xcalloc(profile->sites.len, sizeof(*code->placed));
	vec_for_each(function, &profile->functions)
		map_insert(&code->label_uses, label_number(code, function))->value++;
	return code;
}

void pprof_code_destroy(struct pprof_code *code)
{
	free(code->placed);
	intern_free(&code->locations);
	intern_free(&code->functions);
	intern_free(&code->mapping_keys);
	vec_free(&code->mappings);
	intern_free(&code->labels);
	map_free(&code->label_uses);
	free(code);
}

static u64 function_id(struct pprof_code *code, const char *name, const char *symbol,
		       const char *file)
{
	Pprof__Function message = PPROF__FUNCTION__INIT;
	size_t known = code->functions.items.len;
	s64 texts[3];

	texts[0] = message.name_text = pprof_text(code->writer, name);
	texts[1] = message.symbol_text = pprof_text(code->writer, symbol);
	texts[2] = message.file_text = pprof_text(code->writer, file);
	message.id = intern_bytes(&code->functions, texts, sizeof(texts));
	if (message.id > known)
		pprof_put(code->writer, functions, &message);
	return message.id;
}

static u64 inlined_id(struct pprof_code *code, const struct source_frame *frame)
{
	AUTO_FREE char *readable = frame->function ? symbol_demangle(frame->function, false) : NULL;

	return function_id(code,
			   readable		   ?:
				   frame->function ?:
						     "[unknown]",
			   frame->function, frame->file);
}

/* Readers add up functions by name alone, so one that several objects have says whose it is. */
static u64 outermost_id(struct pprof_code *code, const struct function *function, const char *file)
{
	const char *label = export_label(code->profile, function);
	AUTO_FREE char *qualified = NULL;

	if (function->binary && map_get(&code->label_uses, label_number(code, function)) > 1)
		qualified = xasprintf("%s [%s]", label,
				      function_binary(code->profile, function)->label);
	return function_id(code, qualified ?: label, function->raw_name, file);
}

static bool is_program(const struct binary *binary)
{
	return binary->object->kind == OBJECT_FILE || binary->object->kind == OBJECT_VDSO;
}

/* In the kernel, even a link address may be where it ran, so only programs get their vma. */
static u64 site_address(const struct profile *profile, const struct site *site)
{
	const struct function *function = &profile->functions.at[site->function];
	u64 address = site->offset;

	if (!export_has_offsets(profile, function))
		return 0;
	if (is_program(function_binary(profile, function)))
		address += function->vma_bias;
	return address - (address && site->location->flags & LOCATION_RETURN);
}

/* Where addresses count from a section, each section is a mapping. */
static struct ranked_mapping *mapping_of(struct pprof_code *code, const struct function *function)
{
	const struct binary *binary = function_binary(code->profile, function);
	const char *section = is_program(binary) ? NULL : function->section;
	const u64 key[] = { function->binary, (uintptr_t)section };
	u32 id = intern_bytes(&code->mapping_keys, key, sizeof(key));
	Pprof__Mapping message = PPROF__MAPPING__INIT;
	AUTO_FREE char *file = NULL;

	if (id <= code->mappings.len)
		return &code->mappings.at[id - 1];
	/* Readers merge mappings by build ID, and would take this one's offsets for those of .text. */
	if (section && strcmp(section, ".text") != 0 && code_kind_of(binary) != CODE_GENERATED)
		file = xasprintf("%s:%s", binary->label, section);
	else
		message.build_id_text = pprof_text(code->writer, binary->build_id);
	if (binary->object->kind == OBJECT_FILE && binary->object->path)
		file = xstrdup(binary->object->path);
	message.id = id;
	message.file_text = pprof_text(code->writer, file ?: binary->name ?: "[unknown]");
	/* Otherwise readers would look for names themselves, and guess. */
	message.has_functions = true;
	vec_push(&code->mappings, (struct ranked_mapping){ message });
	return vec_last(&code->mappings);
}

static void put_location(struct pprof_code *code, Pprof__Location message,
			 const struct function *function, const struct source_frame *frame)
{
	Pprof__Line line = PPROF__LINE__INIT;
	AUTO_VEC(Pprof__Line) lines = {};
	AUTO_VEC(Pprof__Line *) pointers = {};

	for (; frame && frame->caller; frame = frame->caller) {
		line.function_id = inlined_id(code, frame);
		line.number = frame->line;
		vec_push(&lines, line);
	}
	line.function_id = outermost_id(code, function, frame ? frame->file : NULL);
	line.number = frame ? frame->line : 0;
	vec_push(&lines, line);
	vec_for_each(each, &lines)
		vec_push(&pointers, each);
	message.n_lines = pointers.len;
	message.lines = pointers.at;
	pprof_put(code->writer, locations, &message);
}

static struct placed_site place_site(struct pprof_code *code, const struct site *site)
{
	const struct function *function = &code->profile->functions.at[site->function];
	const struct code_place place = site_place(code->profile, site);
	const struct source_frame *frame = source_at(code->sources, &place);
	Pprof__Mapping *mapping = &mapping_of(code, function)->message;
	Pprof__Location message = PPROF__LOCATION__INIT;
	size_t known = code->locations.items.len;
	const u64 key[] = { site->function, site_address(code->profile, site) };

	message.id = intern_bytes(&code->locations, key, sizeof(key));
	message.mapping_id = mapping->id;
	message.address = key[1];
	if (message.id > known)
		put_location(code, message, function, frame);
	mapping->end = max(mapping->end, message.address + 1);
	if (frame)
		mapping->has_files = mapping->has_lines = mapping->has_inlines = true;
	return (struct placed_site){ message.id, mapping->id };
}

u64 pprof_code_location(struct pprof_code *code, u32 site, u64 samples)
{
	struct placed_site *placed = &code->placed[site];

	if (!placed->location)
		*placed = place_site(code, &code->profile->sites.at[site]);
	code->mappings.at[placed->mapping - 1].samples += samples;
	return placed->location;
}

static int compare_mappings(const void *left, const void *right)
{
	const struct ranked_mapping *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?: COMPARE(a->message.id, b->message.id);
}

void pprof_code_put_mappings(struct pprof_code *code)
{
	/* Readers name the profile after the first. */
	vec_sort(&code->mappings, compare_mappings);
	vec_for_each(mapping, &code->mappings)
		pprof_put(code->writer, mappings, &mapping->message);
}
