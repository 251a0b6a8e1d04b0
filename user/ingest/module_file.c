// SPDX-License-Identifier: GPL-2.0
#include "ingest/module_file.h"

#include "base/text.h"
#include "ingest/inspector.h"
#include "symbols/source_text.h"

struct kept_function {
	u64 size;
	VEC(struct line_row) rows;
};

struct module_file {
	struct writer *writer;
	struct inspected_file *elf; /* NULL if none was found */
	char *path;
	struct source_texts texts;
	struct map line_ids; /* by source_frame */
	struct map functions; /* by address in the file */
};

struct module_files {
	struct ingest_context *context;
	struct intern build_ids;
	VEC(struct module_file *) files; /* in the order of @build_ids */
};

struct module_files *module_files_create(struct ingest_context *context)
{
	struct module_files *files = xcalloc(1, sizeof(*files));

	files->context = context;
	return files;
}

static void module_file_destroy(struct module_file *file)
{
	map_for_each(entry, &file->functions) {
		vec_free(&((struct kept_function *)entry->pointer)->rows);
		free(entry->pointer);
	}
	map_free(&file->functions);
	map_free(&file->line_ids);
	source_texts_free(&file->texts);
	inspector_close_p(&file->elf);
	free(file->path);
	free(file);
}

void module_files_destroy(struct module_files *files)
{
	vec_for_each(file, &files->files)
		module_file_destroy(*file);
	vec_free(&files->files);
	intern_free(&files->build_ids);
	free(files);
}

static struct module_file *module_file_create(struct ingest_context *context,
					      const struct module_layout *layout)
{
	struct module_file *file = xcalloc(1, sizeof(*file));
	struct file_query query = {
		.kind = FILE_MODULE,
		.build_id = layout->build_id,
		.name = layout->name,
		.kernel_release = context->options.kernel_release,
		.root = -1,
	};
	AUTO_FREE char *path = NULL;

	file->writer = context->writer;
	file->elf = inspector_find(context->inspector, &query, &path);
	if (file->elf) {
		file->path = realpath(path, NULL) ?: steal(path);
		file->texts.binary = *inspector_status(file->elf);
	}
	return file;
}

struct module_file *module_file_find(struct module_files *files, const struct module_layout *layout)
{
	u32 number = intern_bytes(&files->build_ids, layout->build_id.bytes, layout->build_id.size);
	struct module_file *file;

	if (number > files->files.len)
		vec_push(&files->files, module_file_create(files->context, layout));
	file = files->files.at[number - 1];
	return file->elf ? file : NULL;
}

const char *module_file_path(const struct module_file *file)
{
	return file->path;
}

/* The file has a placeholder for these, and the loader works out how large they must be. */
static bool is_resized(const char *name)
{
	return text_has_suffix(name, ".plt") || text_has_suffix(name, ".ftrace_trampoline") ||
	       !strcmp(name, ".got") || !strcmp(name, ".symtab") || !strcmp(name, ".strtab");
}

/* The file's section that was loaded as @loaded, if it is the only candidate and fits. */
static const struct section *section_in_file(const struct module_file *file,
					     const struct module_layout *layout,
					     const struct section *loaded)
{
	const struct section *found = NULL;

	for (size_t i = 0; i < file->elf->sections.len; i++) {
		if (strcmp(file->elf->sections.at[i].name, loaded->name) != 0)
			continue;
		if (found)
			return NULL;
		found = &file->elf->sections.at[i];
	}
	if (!found || is_resized(found->name))
		return NULL;
	vec_for_each(other, &layout->sections)
		if (other->address > loaded->address &&
		    other->address - loaded->address < found->size)
			return NULL;
	return found;
}

void module_file_size_sections(const struct module_file *file, struct module_layout *layout)
{
	vec_for_each(loaded, &layout->sections) {
		const struct section *section = section_in_file(file, layout, loaded);

		if (!section)
			continue;
		loaded->size = section->size;
		loaded->flags |= section->flags;
	}
}

void module_file_add_symbols(struct module_file *file, const struct module_layout *layout,
			     struct symbol_table *table)
{
	vec_for_each(loaded, &layout->sections) {
		const struct section *section = section_in_file(file, layout, loaded);
		const struct table_symbol *symbol;

		if (!section || !(section->flags & SECTION_CODE))
			continue;
		for (u64 at = section->address;
		     (symbol = inspector_next_symbol(file->elf, at,
						     section->address + section->size));
		     at = symbol->address + 1) {
			struct table_symbol moved = *symbol;

			moved.address += loaded->address - section->address;
			moved.limit = moved.address + symbol->size;
			moved.size = symbol->size_exact ? symbol->size : 0;
			symbol_table_add(table, &moved);
		}
	}
}

static u32 line_id(struct module_file *file, const struct source_frame *frame)
{
	u32 id = map_get(&file->line_ids, (uintptr_t)frame);
	struct line line;

	if (id || !frame)
		return id;
	line = (struct line){
		.caller = line_id(file, frame->caller),
		.number = frame->line,
		.function = frame->function,
		.file = frame->file,
		.text = source_texts_line(&file->texts, frame->file, frame->line),
	};
	id = writer_define(file->writer, RECORD_LINE, &line);
	map_insert(&file->line_ids, (uintptr_t)frame)->value = id;
	return id;
}

/* Loads of one build share their lines, and ask for them once. */
static const struct kept_function *function_at(struct module_file *file, u64 address, u64 size)
{
	struct kept_function *function = map_get_pointer(&file->functions, address);
	CLEANUP(vec_free) struct line_runs runs = {};

	if (!function) {
		function = xcalloc(1, sizeof(*function));
		map_insert(&file->functions, address)->pointer = function;
	}
	if (function->size == size)
		return function;
	function->size = size;
	function->rows.len = 0;
	inspector_lines(file->elf, address, size, &runs);
	vec_for_each(run, &runs)
		vec_push(&function->rows,
			 (struct line_row){ .size = run->size, .line = line_id(file, run->frame) });
	return function;
}

void module_file_keep_lines(struct module_file *file, const struct module_layout *layout,
			    const struct table_symbol *symbol)
{
	const struct section *loaded = NULL, *section = NULL;
	const struct kept_function *function;
	u64 offset;

	vec_for_each(candidate, &layout->sections)
		if (candidate->address <= symbol->address &&
		    (!loaded || candidate->address > loaded->address))
			loaded = candidate;
	if (loaded && file->elf->has_dwarf)
		section = section_in_file(file, layout, loaded);
	if (!section || !range_contains(loaded->address, section->size, symbol->address))
		return;
	offset = symbol->address - loaded->address;
	function = function_at(file, section->address + offset,
			       min(symbol->size, section->size - offset));
	if (function->rows.len)
		writer_define(file->writer, RECORD_LINE_TABLE,
			      &(struct line_table){ symbol->id,
						    { function->rows.at, function->rows.len } });
}
