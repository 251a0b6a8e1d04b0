/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the files that have a given build ID. Names only say where to look first. The finder parses
 * no ELF file: it opens candidates, and its caller, or the caller's child, reads them.
 */
#ifndef SYMBOLS_FINDER_H
#define SYMBOLS_FINDER_H

#include "base/buffer.h"
#include "base/build_id.h"
#include "base/error.h"

enum file_kind {
	FILE_PROGRAM,
	FILE_MODULE,
	FILE_KERNEL
};

/* Any string may be NULL. */
struct file_query {
	enum file_kind kind;
	struct build_id build_id;
	const char *name; /* of the module, or of the program's file */
	const char *path; /* where the file is, or was */
	const char *debuglink;
	const char *kernel_release;
	int root; /* a second root directory for @path and the system's debug files, or -1 */
	bool debug_only; /* the file at @path is at hand already */

	/*
	 * Reads a candidate and sets its @build_id, if it has one. Returns true to end the search,
	 * having checked the ID. It takes over @fd.
	 */
	bool (*examine)(struct file_query *query, int fd, const char *path,
			struct build_id *build_id);
	struct buffer *places; /* if not NULL, gets the places that were searched, as text */
};

/* The lists end with NULL, may be NULL, and must outlive the finder. */
struct finder_options {
	char *const *debug_dirs;
	char *const *command; /* its arguments may name a .ko */
	bool debuginfod;
	bool skip_packaged_modules; /* those under /usr/lib/debug, which no rebuild replaces */
};

struct finder;

/* Fails if one of the directories does not exist. */
struct error *finder_create(const struct finder_options *options, struct finder **result);
void finder_destroy(struct finder *finder);
DEFINE_CLEANUP(struct finder *, finder_destroy)

/* Says whether @query's examine() ended the search. */
bool finder_search(struct finder *finder, struct file_query *query);

#endif
