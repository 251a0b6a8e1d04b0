/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What ingest asks about the profiled kernel, on demand, so that nothing is copied for code that is
 * never sampled. A source answers only what it is sure of; whatever it leaves out stays unknown.
 */
#ifndef INGEST_KERNEL_SOURCE_H
#define INGEST_KERNEL_SOURCE_H

#include "base/buffer.h"
#include "capture/model.h"
#include "symbols/table.h"

#define MODULE_NAME_SIZE 64
#define KERNEL_SYMBOL_SIZE 512

struct module_layout {
	char name[MODULE_NAME_SIZE];
	struct build_id build_id;
	u64 base;
	VEC(struct region) regions;
	/*
	 * In any order, and none if the loader has not got that far. Flags and, where they are 0,
	 * sizes follow from the regions.
	 */
	VEC(struct section) sections;
	struct arena names;
};

struct kernel_symbol {
	u64 address;
	u64 size;
	char name[KERNEL_SYMBOL_SIZE];
};

struct kernel_source {
	const struct kernel_source_ops *ops;
	struct build_id build_id;
	u64 text_start; /* _stext */
	u64 text_size; /* at most; 0 if not known */
};

/* Those that return bool say whether there is an answer. Any but the first two may be NULL. */
struct kernel_source_ops {
	/* The symbol of the core kernel that covers @address. */
	bool (*core_symbol)(struct kernel_source *source, u64 address,
			    struct kernel_symbol *symbol);
	/* Fills a zeroed @layout. */
	bool (*module_layout)(struct kernel_source *source, u64 load, struct module_layout *layout);
	/* Adds to @table and leaves sealing, and each symbol's limit, to the caller. */
	void (*module_symbols)(struct kernel_source *source, u64 load, struct symbol_table *table);
	bool (*module_code)(struct kernel_source *source, u64 load, u64 address, u64 size,
			    struct buffer *code);
	/* Every input before @time_ns has been applied: loads that left by then may be forgotten. */
	void (*applied)(struct kernel_source *source, u64 time_ns);
	/* Generated code that held @address at @time_ns, and is older than any INPUT_TEXT_ADD. */
	bool (*generated_symbol)(struct kernel_source *source, u64 address, u64 time_ns,
				 struct kernel_symbol *symbol);
};

#endif
