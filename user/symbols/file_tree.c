// SPDX-License-Identifier: GPL-2.0
#include "symbols/file_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

#define MODULE_LIST_MAX (4 << 20)

struct walk {
	struct file_tree *tree;
	VEC(const char *) directories;
	size_t entries_max;
	bool only_modules;
};

bool file_name_is_module(const char *name)
{
	return text_has_suffix(name, ".ko") || strstr(name, ".ko.");
}

bool file_name_suggests(const char *file_name, const char *name)
{
	for (; *name; name++, file_name++)
		if (*name != *file_name &&
		    !(*file_name && strchr("-_", *name) && strchr("-_", *file_name)))
			return false;
	return !*file_name || *file_name == '.' || *file_name == '-';
}

/* What most of a build tree consists of. */
static bool is_source_or_object(const char *name)
{
	static const char *const suffixes[] = { ".a",	".c", ".cmd", ".dts", ".dtsi", ".h",
						".mod", ".o", ".rst", ".S",   ".txt",  ".yaml" };

	array_for_each(suffix, suffixes)
		if (text_has_suffix(name, *suffix))
			return true;
	return false;
}

static const char *join(struct file_tree *tree, const char *directory, const char *name)
{
	AUTO_FREE char *path =
		xasprintf("%s%s%s", directory, text_has_suffix(directory, "/") ? "" : "/", name);

	return arena_strdup(&tree->paths, path);
}

static void add_file(struct file_tree *tree, const char *path)
{
	vec_push(&tree->files, (struct tree_file){ .path = path, .name = basename(path) });
}

static bool is_directory(DIR *directory, const struct dirent *entry)
{
	struct stat status;

	if (entry->d_type != DT_UNKNOWN)
		return entry->d_type == DT_DIR;
	return !fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
	       S_ISDIR(status.st_mode);
}

static void read_directory(struct walk *walk, const char *path)
{
	CLEANUP(closedir_p) DIR *directory = opendir(path);
	struct file_tree *tree = walk->tree;
	const struct dirent *entry;

	while (directory && (entry = readdir(directory))) {
		const char *name = entry->d_name;

		tree->cut = ++tree->entries > walk->entries_max;
		if (tree->cut)
			return;
		if (is_directory(directory, entry)) {
			if (name[0] != '.' || !strcmp(name, ".debug") || !strcmp(name, ".build-id"))
				vec_push(&walk->directories, join(tree, path, name));
		} else if (!is_source_or_object(name) &&
			   (!walk->only_modules || file_name_is_module(name))) {
			add_file(tree, join(tree, path, name));
		}
	}
}

/* Kbuild lists what it built, as "dir/a.ko" or, since 6.2, "dir/a.o". */
static void read_module_list(struct file_tree *tree, const char *top)
{
	AUTO_FREE char *same_file = NULL;
	AUTO_BUFFER list = {};
	AUTO_CLOSE int fd = -1;
	char *rest, *line;

	if (error_discard(file_open_regular(AT_FDCWD, join(tree, top, "modules.order"), 0, &fd)))
		return;
	same_file = xasprintf("/proc/self/fd/%d", fd);
	if (error_discard(file_read(same_file, MODULE_LIST_MAX, &list)))
		return;
	for (rest = (char *)list.at; (line = strsep(&rest, "\n"));) {
		const char *dot = strrchr(line, '.');
		AUTO_FREE char *name = dot ? xasprintf("%.*s.ko", (int)(dot - line), line) : NULL;

		if (name)
			add_file(tree, join(tree, top, name));
	}
}

void file_tree_read(struct file_tree *tree, const char *top, size_t entries_max, bool only_modules)
{
	struct walk walk = { .tree = tree,
			     .entries_max = entries_max,
			     .only_modules = only_modules };
	struct stat status;

	if (stat(top, &status))
		return;
	if (!S_ISDIR(status.st_mode)) {
		add_file(tree, arena_strdup(&tree->paths, top));
		return;
	}
	vec_push(&walk.directories, top);
	for (size_t i = 0; i < walk.directories.len && !tree->cut; i++)
		read_directory(&walk, walk.directories.at[i]);
	if (tree->cut)
		read_module_list(tree, top);
	vec_free(&walk.directories);
}

void file_tree_free(struct file_tree *tree)
{
	vec_free(&tree->files);
	arena_free(&tree->paths);
	*tree = (struct file_tree){};
}
