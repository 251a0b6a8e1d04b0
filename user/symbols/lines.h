/* SPDX-License-Identifier: GPL-2.0 */
/* Source lines and inlined calls, from the DWARF of one file. For one thread at a time. */
#ifndef SYMBOLS_LINES_H
#define SYMBOLS_LINES_H

#include "base/intern.h"

/* A line of one function. Equal frames of one file are the same object. */
struct source_frame {
	const char *function; /* not demangled; NULL if unknown */
	const char *file; /* as complete a path as the compiler knew; NULL if unknown */
	u32 line; /* 0 if unknown */
	const struct source_frame *caller; /* the call at which @function was inlined, or NULL */
};

/* The one copy of @frame, and of its strings, in @pool. Its caller must be from there too. */
const struct source_frame *source_frame_intern(struct intern *pool,
					       const struct source_frame *frame);

/* Consecutive code with one frame, which is NULL if unknown. */
struct line_run {
	u64 size;
	const struct source_frame *frame;
};

struct line_runs {
	struct line_run *at;
	size_t len, room;
};

struct elf_file;
struct lines;

/* NULL without usable DWARF. @shared is the file that dwz moved common parts to, or NULL. */
struct lines *lines_create(struct elf_file *file, struct elf_file *shared);
void lines_destroy(struct lines *lines);

/* The innermost frame at @address, or NULL. It lasts as long as @lines, and that as the files. */
const struct source_frame *lines_at(struct lines *lines, u64 address);

/*
 * Appends runs that cover a function, or its beginning. The compiler leaves the instructions that
 * ftrace patches, up to this many bytes, out of the DWARF; they get the function's first line.
 */
#define LINES_ENTRY_MAX 16U
void lines_of_function(struct lines *lines, u64 address, u64 size, struct line_runs *runs);

#endif
