// SPDX-License-Identifier: GPL-2.0
#include "profile/source.h"

#include "profile/profile.h"

#define INLINED_MAX 1024

/* What is known of one build. */
struct source {
	struct build *files;
	struct intern frames; /* from its files and from captures alike, so that equal ones merge */
	struct map frame_of; /* by the frame that the files gave */
	struct map kept_texts; /* by frame */
	bool lacked_lines, complained;
};

/* A capture's tables may grow, as they do under --top. */
struct capture_index {
	const struct capture *capture;
	struct map source_of; /* by object ID */
	struct map table_of; /* by symbol ID */
	struct map frame_of; /* by line ID */
	size_t tables_seen;
};

struct sources {
	struct finder *finder;
	char **debug_dirs;
	struct intern keys;
	VEC(struct source *) list; /* in the order of @keys */
	VEC(struct capture_index) captures;
};

struct error *sources_create(const char *const *debug_dirs, size_t count, struct sources **result)
{
	AUTO_FREE char **list = xcalloc(count + 1, sizeof(*list));
	struct finder *finder;

	for (size_t i = 0; i < count; i++)
		list[i] = (char *)debug_dirs[i];
	TRY(finder_create(&(struct finder_options){ .debug_dirs = list, .debuginfod = true },
			  &finder));
	*result = xcalloc(1, sizeof(**result));
	(*result)->finder = finder;
	(*result)->debug_dirs = steal(list);
	return NULL;
}

void sources_destroy(struct sources *sources)
{
	vec_for_each(source, &sources->list) {
		build_destroy((*source)->files);
		intern_free(&(*source)->frames);
		map_free(&(*source)->frame_of);
		map_free(&(*source)->kept_texts);
		free(*source);
	}
	vec_for_each(index, &sources->captures) {
		map_free(&index->source_of);
		map_free(&index->table_of);
		map_free(&index->frame_of);
	}
	vec_free(&sources->list);
	vec_free(&sources->captures);
	intern_free(&sources->keys);
	finder_destroy(sources->finder);
	free(sources->debug_dirs);
	free(sources);
}

struct code_place site_place(const struct profile *profile, const struct site *site)
{
	const struct location *location = site->location;

	return (struct code_place){ profile->inputs.at[site->input].capture, location->object,
				    location->symbol, location_instruction(location) };
}

struct code_place function_place(const struct profile *profile, const struct function *function,
				 u64 distance)
{
	const struct capture *capture = profile->inputs.at[function->input].capture;
	const struct symbol *symbol = &capture->symbols.at[function->symbol];

	return (struct code_place){ capture, symbol->object, function->symbol,
				    symbol->address + distance };
}

static const struct object *place_object(const struct code_place *place)
{
	return &place->capture->objects.at[place->object];
}

static struct capture_index *index_of(struct sources *sources, const struct capture *capture)
{
	struct capture_index *index = NULL;

	vec_for_each(candidate, &sources->captures)
		if (candidate->capture == capture)
			index = candidate;
	if (!index) {
		index = vec_extend(&sources->captures, 1);
		*index = (struct capture_index){ .capture = capture, .tables_seen = 1 };
	}
	for (; index->tables_seen < capture->line_tables.len; index->tables_seen++)
		map_insert(&index->table_of, capture->line_tables.at[index->tables_seen].symbol)
			->value = index->tables_seen;
	return index;
}

static struct source *add_source(struct sources *sources, const struct capture *capture,
				 const struct object *object)
{
	char id[BUILD_ID_TEXT_SIZE];
	AUTO_FREE char *key =
		xasprintf("%u %s %s", object->kind, build_id_format(&object->build_id, id) ?: "",
			  object->name ?: "");
	u32 number = intern_string(&sources->keys, key);
	struct file_query query = {
		.kind = object->kind == OBJECT_KERNEL ? FILE_KERNEL :
			object->kind == OBJECT_MODULE ? FILE_MODULE :
							FILE_PROGRAM,
		.build_id = object->build_id,
		.name = object->name,
		.path = object->path,
		.kernel_release = capture->recording.kernel,
	};

	if (number > sources->list.len) {
		vec_push(&sources->list, xcalloc(1, sizeof(struct source)));
		sources->list.at[number - 1]->files = build_create(sources->finder, &query);
	}
	return sources->list.at[number - 1];
}

static struct source *source_of(struct sources *sources, const struct code_place *place)
{
	struct capture_index *index = index_of(sources, place->capture);
	const struct object *object = place_object(place);
	struct map_entry *entry;

	if (!object->kind || object->kind == OBJECT_GENERATED || object->kind == OBJECT_JIT)
		return NULL;
	entry = map_insert(&index->source_of, place->object);
	if (!entry->pointer)
		entry->pointer = add_source(sources, place->capture, object);
	return entry->pointer;
}

struct build *source_build(struct sources *sources, const struct code_place *place)
{
	const struct source *source = source_of(sources, place);

	return source ? source->files : NULL;
}

static bool module_file_address(const struct elf_file *file, const struct code_place *place,
				u64 *address)
{
	const struct section *loaded = object_section_at(place_object(place), place->address);
	const struct elf_section *section =
		loaded && loaded->name ? elf_file_section_named(file, loaded->name) : NULL;

	if (!section || !range_contains(loaded->address, section->size, place->address))
		return false;
	*address = section->address + (place->address - loaded->address);
	return true;
}

static bool file_offset_address(const struct elf_file *file, u64 offset, u64 *address)
{
	vec_for_each(segment, &file->segments) {
		if (segment->executable &&
		    range_contains(segment->file_offset, segment->file_size, offset)) {
			*address = segment->address + (offset - segment->file_offset);
			return true;
		}
	}
	return false;
}

bool source_file_address(struct build *build, const struct elf_file *file,
			 const struct code_place *place, u64 *address)
{
	const struct object *object = place_object(place);
	const struct section *text;

	switch (object->kind) {
	case OBJECT_MODULE:
		return module_file_address(file, place, address);
	case OBJECT_KERNEL:
		text = object_section_named(object, ".text");
		if (!text || !build_kernel_text(build))
			return false;
		*address = build_kernel_text(build) + (place->address - text->address);
		return true;
	default:
		/* A debug file's segments say nothing of the offsets in the binary. */
		if (!object->sections.len)
			return build_binary(build) &&
			       file_offset_address(build_binary(build), place->address, address);
		*address = place->address;
		return true;
	}
}

static const struct source_frame *kept_frame(struct source *source, struct capture_index *index,
					     u32 id, int depth)
{
	const struct source_frame *frame = map_get_pointer(&index->frame_of, id);
	const struct line *line = &index->capture->lines.at[id];

	if (frame || (!line->file && !line->function) || depth == INLINED_MAX)
		return frame;
	frame = source_frame_intern(
		&source->frames,
		&(struct source_frame){ line->function, line->file, line->number,
					line->caller < id ?
						kept_frame(source, index, line->caller, depth + 1) :
						NULL });
	map_insert(&index->frame_of, id)->pointer = (void *)frame;
	if (line->text)
		map_insert(&source->kept_texts, (uintptr_t)frame)->pointer = (void *)line->text;
	return frame;
}

static u32 kept_line(const struct line_table *table, u64 distance)
{
	for (size_t i = 0; i < table->rows.len; i++) {
		if (distance < table->rows.at[i].size)
			return table->rows.at[i].line;
		distance -= table->rows.at[i].size;
	}
	return 0;
}

static const struct source_frame *merged_frame(struct source *source,
					       const struct source_frame *frame)
{
	const struct source_frame *merged = map_get_pointer(&source->frame_of, (uintptr_t)frame);
	struct source_frame copy;

	if (merged || !frame)
		return merged;
	copy = *frame;
	copy.caller = merged_frame(source, frame->caller);
	merged = source_frame_intern(&source->frames, &copy);
	map_insert(&source->frame_of, (uintptr_t)frame)->pointer = (void *)merged;
	return merged;
}

static const struct source_frame *file_frame(struct lines *lines, const struct code_place *place,
					     u64 address)
{
	const struct symbol *symbol = &place->capture->symbols.at[place->symbol];
	const struct source_frame *frame = lines_at(lines, address);
	CLEANUP(vec_free) struct line_runs runs = {};
	u64 distance = place->address - symbol->address;

	if (frame || distance >= min(symbol->size, LINES_ENTRY_MAX))
		return frame;
	lines_of_function(lines, address - distance, min(symbol->size, LINES_ENTRY_MAX + 1), &runs);
	return distance < runs.at[0].size ? runs.at[0].frame : NULL;
}

const struct source_frame *source_at(struct sources *sources, const struct code_place *place)
{
	const struct capture *capture = place->capture;
	struct source *source = source_of(sources, place);
	struct capture_index *index = index_of(sources, capture);
	size_t table = place->symbol ? map_get(&index->table_of, place->symbol) : 0;
	u64 address;

	if (!source)
		return NULL;
	if (table)
		return kept_frame(
			source, index,
			kept_line(&capture->line_tables.at[table],
				  place->address - capture->symbols.at[place->symbol].address),
			0);
	source->lacked_lines = !build_lines(source->files);
	if (source->lacked_lines ||
	    !source_file_address(source->files, build_debug(source->files), place, &address))
		return NULL;
	return merged_frame(source, file_frame(build_lines(source->files), place, address));
}

const char *source_text(struct sources *sources, const struct code_place *place,
			const struct source_frame *frame)
{
	const struct source *source = frame ? source_of(sources, place) : NULL;

	if (!source)
		return NULL;
	return map_get_pointer(&source->kept_texts, (uintptr_t)frame) ?:
		       build_source_line(source->files, frame->file, frame->line);
}

const u8 *source_code(struct sources *sources, const struct code_place *place, u64 size)
{
	struct build *build = source_build(sources, place);
	const struct elf_file *file = build ? build_binary(build) : NULL;
	const struct elf_section *section;
	const Elf_Data *data;
	u64 address;

	if (!file || !source_file_address(build, file, place, &address))
		return NULL;
	section = elf_file_section_at(file, address);
	if (!section)
		return NULL;
	data = elf_section_data(section->scn);
	address -= section->address;
	if (address >= data->d_size || size > data->d_size - address)
		return NULL;
	return (const u8 *)data->d_buf + address;
}

void sources_fill_sites(struct sources *sources, struct profile *profile)
{
	CLEANUP(map_free) struct map paths = {};

	vec_for_each(site, &profile->sites) {
		const struct source_frame *frame;
		struct code_place place;
		struct map_entry *path;

		if (!site->location->object || !profile->functions.at[site->function].selected)
			continue;
		place = site_place(profile, site);
		frame = source_at(sources, &place);
		if (!frame || !frame->file)
			continue;
		path = map_insert(&paths, (uintptr_t)frame->file);
		if (!path->pointer)
			path->pointer = (void *)profile_string(profile, frame->file);
		site->file = path->pointer;
		site->line = frame->line;
	}
}

void sources_fill_kernel_vma(struct sources *sources, struct profile *profile)
{
	vec_for_each(function, &profile->functions) {
		struct binary *binary = &profile->binaries.at[function->binary];
		const struct capture *capture;

		if (binary->object->kind != OBJECT_KERNEL || !function->selected ||
		    binary->text_vma)
			continue;
		capture = profile->inputs.at[function->input].capture;
		binary->text_vma =
			build_kernel_text(add_source(sources, capture, binary->object)->files);
	}
}

const char *source_complaint(struct sources *sources, const struct code_place *place)
{
	struct source *source = source_of(sources, place);

	if (!source || !source->lacked_lines || source->complained)
		return NULL;
	source->complained = true;
	return build_why_no_lines(source->files);
}
