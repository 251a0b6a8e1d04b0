/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which function an address belongs to, by the same rules for modules, the kernel and
 * programs. Add every symbol, seal, then look up. All zeroes is an empty table.
 */
#ifndef SYMBOLS_TABLE_H
#define SYMBOLS_TABLE_H

#include "base/vec.h"

struct table_symbol {
	u64 address;
	u64 size; /* 0 if the symbol has none; sealing then works it out */
	u64 limit; /* the end of its section, which it never runs past; 0 if not known */
	const char *name;
	const char *file;
	u8 binding; /* STB_* */
	u8 type; /* STT_*; STT_NOTYPE for labels in code and for kallsyms */
	bool size_exact; /* set by sealing */
	u32 outer; /* set by sealing: 1 + the index of a symbol that this one lies in, or 0 */
	u32 id; /* free for the table's user */
};

struct symbol_table {
	VEC(struct table_symbol) symbols; /* once sealed, sorted and one to an address */
	struct arena names;
};

/* Copies the strings. What can never be a function's name is dropped. */
void symbol_table_add(struct symbol_table *table, const struct table_symbol *symbol);
void symbol_table_seal(struct symbol_table *table);
void symbol_table_free(struct symbol_table *table);

/* NULL for padding, and for code that no symbol covers. */
struct table_symbol *symbol_table_find(const struct symbol_table *table, u64 address);

/* False for mapping symbols, local labels, and the padding that compilers put before functions. */
bool symbol_names_function(const char *name);

#endif
