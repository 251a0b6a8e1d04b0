/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's list of symbols, which has no sizes and need not be sorted. */
#ifndef RECORD_KALLSYMS_H
#define RECORD_KALLSYMS_H

#include "ingest/kernel_source.h"

#define KALLSYMS_PATH "/proc/kallsyms"

struct kallsyms_entry {
	u64 address;
	const char *name;
	const char *owner; /* a module, "bpf" and the like; NULL in the core kernel */
	u8 binding; /* STB_* */
};

/* Consecutive entries of @others with one owner. */
struct kallsyms_run {
	size_t first, count;
};

/* Symbols in code, but for those whose address is hidden. All zeroes is an empty list. */
struct kallsyms {
	VEC(struct kallsyms_entry) core, others;
	VEC(struct kallsyms_run) runs;
	struct arena names;
};

/* An unreadable file gives no symbols. The core's never change, and can be left out. */
void kallsyms_read(struct kallsyms *kallsyms, const char *path, bool with_core);
void kallsyms_free(struct kallsyms *kallsyms);

/* The symbols of the module @owner, in the order of its symbol table. */
struct kallsyms_run kallsyms_owned_by(const struct kallsyms *kallsyms, const char *owner);

/* Of a symbol of the core kernel, or 0. */
u64 kallsyms_address_of(const struct kallsyms *kallsyms, const char *name);

/* Fills and seals @table with what lies between _stext and _etext. */
void kallsyms_core_table(const struct kallsyms *kallsyms, struct symbol_table *table);

/* Looks @address up in a sealed table, for a kernel that runs @shift bytes higher. */
bool kallsyms_table_symbol(const struct symbol_table *table, u64 shift, u64 address,
			   struct kernel_symbol *symbol);

#endif
