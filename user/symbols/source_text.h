/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The source files of one binary. Their paths are the binary's say, so a file is read only if the
 * binary's owner could read it, and only if it has not been changed since the binary was made.
 */
#ifndef SYMBOLS_SOURCE_TEXT_H
#define SYMBOLS_SOURCE_TEXT_H

#include <sys/stat.h>

#include "base/intern.h"

/* Fill in @binary and zero the rest. */
struct source_texts {
	struct stat binary;
	struct intern paths;
	VEC(struct source_file) files; /* in the order of @paths */
	struct intern tidied; /* the lines that were asked for */
	size_t bytes;
};

/* With spaces for tabs and none at the end, or NULL. It lasts until source_texts_free(). */
const char *source_texts_line(struct source_texts *texts, const char *path, u32 line);
void source_texts_free(struct source_texts *texts);

#endif
