/* SPDX-License-Identifier: GPL-2.0 */
/* What a module's .ko adds to what the kernel knows, if one with the right build ID is at hand. */
#ifndef INGEST_MODULE_FILE_H
#define INGEST_MODULE_FILE_H

#include "ingest/context.h"

struct module_file;
struct module_files;

struct module_files *module_files_create(struct ingest_context *context);
void module_files_destroy(struct module_files *files);

/* NULL if there is none. Each build is looked for once; the result lasts as long as @files. */
struct module_file *module_file_find(struct module_files *files,
				     const struct module_layout *layout);
const char *module_file_path(const struct module_file *file);

/* Sets the size, and SECTION_SIZE_EXACT, of each section that the loader does not resize. */
void module_file_size_sections(const struct module_file *file, struct module_layout *layout);

/* Adds the functions at their loaded addresses, with their limits. The caller seals. */
void module_file_add_symbols(struct module_file *file, const struct module_layout *layout,
			     struct symbol_table *table);

/*
 * Keeps the source lines of a function in the capture, where they outlive a rebuild. Call it for
 * each symbol that has just been given its ID.
 */
void module_file_keep_lines(struct module_file *file, const struct module_layout *layout,
			    const struct table_symbol *symbol);

#endif
