/* SPDX-License-Identifier: GPL-2.0 */
/* The generated code that kallsyms lists, as far as its size can be known. */
#ifndef RECORD_KALLSYMS_GENERATED_H
#define RECORD_KALLSYMS_GENERATED_H

#include "record/kallsyms.h"
#include "record/sideband.h"

/* All zeroes is one that has not been read; symbol_table_free() ends it. */
struct generated_listing {
	struct symbol_table table;
	u64 read_ns;
};

/* @kallsyms is the running kernel's, read after @read_ns. */
void generated_listing_fill(struct generated_listing *listing, const struct kallsyms *kallsyms,
			    u64 read_ns);

/* Answers a kernel source's generated_symbol(). It reads kallsyms if the listing is out of date. */
bool generated_listing_find(struct generated_listing *listing, struct sideband *sideband,
			    u64 now_ns, u64 address, u64 time_ns, struct kernel_symbol *symbol);

#endif
