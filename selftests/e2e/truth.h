/* SPDX-License-Identifier: GPL-2.0 */
/* What was where and when, according to kpx_witness and /proc/kallsyms. */
#ifndef E2E_TRUTH_H
#define E2E_TRUTH_H

#include "base/vec.h"

struct symbol {
	u64 address;
	u64 size; /* 0 if not known */
	const char *name;
	const char *object;
	bool init;
};

typedef VEC(struct symbol) symbol_table; /* sorted by address */

struct load {
	const char *name;
	u64 loaded, live, gone; /* times; FOREVER for what did not happen */
	symbol_table symbols;
};

/* See struct kpx_code in ../modules/witness.h. */
struct spin {
	u64 from, to;
	const char *key, *object, *symbol, *section, *callers;
	u64 origin, start, end;
};

struct truth {
	VEC(struct load) loads; /* oldest first */
	VEC(struct spin) spins;
	symbol_table kallsyms;
	u64 kallsyms_time;
	u64 text_start, text_end; /* of vmlinux */
};

#define FOREVER (~0ULL)

/* Exits if a file cannot be read. */
void truth_read(struct truth *truth, const char *witness_path, const char *kallsyms_path);

/* The spin that was running at @address then, or NULL. */
const struct spin *truth_spin(const struct truth *truth, u64 time, u64 address);

/* The last symbol at or before @address, or NULL. Its aliases come just before it. */
const struct symbol *symbol_before(const symbol_table *table, u64 address);

/* The symbol with a size that covers @address, or NULL. */
const struct symbol *symbol_covering(const symbol_table *table, u64 address);

/* Whether @symbol or one of its aliases has that name. */
bool symbol_is_called(const symbol_table *table, const struct symbol *symbol, const char *name);

#endif
