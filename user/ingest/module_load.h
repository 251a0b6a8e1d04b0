/* SPDX-License-Identifier: GPL-2.0 */
/* One load of a module: its layout and, from its first sample on, its symbols and code. */
#ifndef INGEST_MODULE_LOAD_H
#define INGEST_MODULE_LOAD_H

#include "ingest/kernel_text.h"
#include "ingest/module_file.h"

struct module_load {
	struct kernel_text text;
	struct ingest_context *context;
	struct module_files *files;
	u64 source_id;

	u32 id;
	struct object object; /* its times and flags are the owner's to set */
	struct module_layout layout;

	bool has_symbols;
	struct symbol_table symbols;
	struct module_file *file;
	struct map kept; /* the IDs of the symbols whose code and lines are in the capture */
	struct space stubs; /* of struct table_symbol: those found so far */
	struct arena stub_arena;
};

/* NULL if the source does not know the load. */
struct module_load *module_load_create(struct ingest_context *context, struct module_files *files,
				       u64 source_id);
void module_load_destroy(struct module_load *load);

/* Drops all that refers to the capture or to the .ko, as if it had never been written. */
void module_load_forget(struct module_load *load);

/* Puts the object, as it is now, into the capture. */
void module_load_write(struct module_load *load);

#endif
