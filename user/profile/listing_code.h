/* SPDX-License-Identifier: GPL-2.0 */
/* Where a listing's bytes come from, and what the addresses in them are. */
#ifndef PROFILE_LISTING_CODE_H
#define PROFILE_LISTING_CODE_H

#include "profile/listing.h"

struct capture_code {
	struct map code_of; /* by symbol ID */
	VEC(struct placed_symbol) kernel_symbols; /* of the kernel and its modules, sorted */
	VEC(u32) kernel_objects;
	bool indexed;
};

struct lister {
	const struct profile *profile;
	struct sources *sources;
	u32 *first_site, *next_site; /* by function and by site: lists that end with 0 */
	struct capture_code *captures; /* by input */
};

#define lister_for_each_site(site, lister, function) \
	for (u32 site = (lister)->first_site[function]; site; site = (lister)->next_site[site])

struct function_code {
	struct disasm_input input;
	struct code_place place;
	/* Either the capture, and addresses are those that it ran at, */
	const struct capture_code *capture;
	/* or a file, and they are the file's. */
	struct build *build;
	const struct elf_file *file;
	VEC(const char *) externals; /* what a .ko's relocations name */
};

/* Fills a zeroed @code. */
struct error *function_code_find(struct lister *lister, u32 number, struct function_code *code);
void function_code_free(struct function_code *code);

struct code_target {
	const char *symbol; /* not demangled; NULL if there is none */
	const char *section; /* without a symbol; NULL if not known */
	const char *object;
	s64 offset; /* from the one or the other */
};

struct code_target function_code_target(const struct function_code *code, u64 address);

#endif
