/* SPDX-License-Identifier: GPL-2.0 */
/* Source lines and inlined calls, from the DWARF of one file. For one thread at a time. */
#ifndef SYMBOLS_LINES_H
#define SYMBOLS_LINES_H

#include "base/core.h"

/* A line of one function. Equal frames of one file are the same object. */
struct source_frame {
	const char *function; /* not demangled; NULL if unknown */
	const char *file; /* as complete a path as the compiler knew; NULL if unknown */
	u32 line; /* 0 if unknown */
	const struct source_frame *caller; /* the call at which @function was inlined, or NULL */
};

struct elf_file;
struct lines;

/* @shared is the file that dwz moved common parts to, or NULL. Both must outlive the result. */
struct lines *lines_create(struct elf_file *file, struct elf_file *shared);
void lines_destroy(struct lines *lines);

/*
 * The innermost frame at @address, or NULL; it lasts as long as @lines. The answer is the same for
 * all addresses up to @end, which may be NULL.
 */
const struct source_frame *lines_at(struct lines *lines, u64 address, u64 *end);

#endif
