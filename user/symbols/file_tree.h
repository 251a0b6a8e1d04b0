/* SPDX-License-Identifier: GPL-2.0 */
/* The files under a directory that might be ELF files, nearest first. */
#ifndef SYMBOLS_FILE_TREE_H
#define SYMBOLS_FILE_TREE_H

#include "base/build_id.h"
#include "base/vec.h"

struct tree_file {
	const char *path;
	const char *name; /* within @path */
	bool identified; /* this and @build_id are for the tree's user */
	struct build_id build_id;
};

struct file_tree {
	VEC(struct tree_file) files;
	size_t entries; /* that were looked at */
	bool cut; /* there were more */
	struct arena paths;
};

/* Fills a zeroed @tree. It follows no link to a directory, and skips hidden ones. */
void file_tree_read(struct file_tree *tree, const char *top, size_t entries_max, bool only_modules);
void file_tree_free(struct file_tree *tree);

/* "a.ko", "a.ko.xz", "a.ko.debug". */
bool file_name_is_module(const char *name);

/* Whether @file_name is @name, or that with a suffix from a dot or dash on. '-' equals '_'. */
bool file_name_suggests(const char *file_name, const char *name);

#endif
