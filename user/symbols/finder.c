// SPDX-License-Identifier: GPL-2.0
#include "symbols/finder.h"

#include <elf.h>
#include <fcntl.h>
#include <libkmod.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "symbols/compressed.h"
#include "symbols/debuginfod.h"
#include "symbols/file_tree.h"

#define SYSTEM_DEBUG "/usr/lib/debug"
#define SHELL_SEPARATORS " \t\n;&|()<>'\"="

/* A tree this small is read again for each search, to see what was built in the meantime. */
#define SMALL_TREE_ENTRIES 1000
/* Reading the build ID of a compressed file means expanding all of it. */
#define COMPRESSED_COST 256

struct tree_limits {
	size_t entries;
	size_t guesses; /* files of another name that are read; one that is compressed costs more */
	bool only_modules;
};

static const struct tree_limits given_limits = { 1000000, 100000, false };
static const struct tree_limits working_limits = { 20000, 2048, true };
static const struct tree_limits system_limits = { 20000, 0, true };

struct searched_tree {
	char *top;
	const struct tree_limits *limits;
	struct file_tree content;
	size_t guesses;
};

struct finder {
	struct finder_options options;
	VEC(struct searched_tree) trees;
	struct intern versions; /* of the files that were read on a guess */
	VEC(struct build_id) build_ids; /* in that order */
};

struct search {
	struct finder *finder;
	struct file_query *query;
	const char *release; /* NULL unless it is fit to be part of a path */
	char id[BUILD_ID_TEXT_SIZE];
	char link[BUILD_ID_TEXT_SIZE + sizeof(".build-id/../.debug")];
	bool packaged; /* the system's debug files count */
	bool matched; /* some file had the ID, even if it did not end the search */
};

struct error *finder_create(const struct finder_options *options, struct finder **result)
{
	for (char *const *top = options->debug_dirs; top && *top; top++)
		if (access(*top, R_OK))
			return error_remedy(error_errno("cannot read %s", *top),
					    "give --debug-dir a directory with debug files");
	*result = xcalloc(1, sizeof(**result));
	(*result)->options = *options;
	return NULL;
}

void finder_destroy(struct finder *finder)
{
	vec_for_each(tree, &finder->trees) {
		file_tree_free(&tree->content);
		free(tree->top);
	}
	vec_free(&finder->trees);
	intern_free(&finder->versions);
	vec_free(&finder->build_ids);
	free(finder);
}

static void note_place(struct search *search, const char *place, const char *remark)
{
	struct buffer *places = search->query->places;
	AUTO_FREE char *text = NULL;

	if (!places)
		return;
	text = xasprintf("%s%s%s", places->len ? ", " : "", place, remark);
	buffer_put(places, text, strlen(text) + 1);
	places->len--;
}

static bool examine(struct search *search, int fd, const char *path, struct build_id *id)
{
	bool done;

	*id = (struct build_id){};
	done = search->query->examine(search->query, fd, path, id);
	search->matched |= build_id_matches(id, &search->query->build_id);
	return done;
}

static bool try_under(struct search *search, int root, const char *path, struct build_id *id)
{
	int fd;

	return !error_discard(file_open_regular(root, root < 0 ? path : path + strspn(path, "/"), 0,
						&fd)) &&
	       examine(search, fd, path, id);
}

static PRINTF(2, 3) bool try_path(struct search *search, const char *format, ...)
{
	AUTO_FREE char *path = formatted(format);
	struct build_id id = {};
	bool done;

	done = try_under(search, AT_FDCWD, path, &id) ||
	       (search->query->root >= 0 && try_under(search, search->query->root, path, &id));
	if (!id.size)
		note_place(search, path, "");
	else if (build_id_matches(&id, &search->query->build_id))
		note_place(search, path, " (no DWARF)");
	else
		note_place(search, path, " (another build)");
	return done;
}

static struct searched_tree *tree_at(struct finder *finder, const char *top,
				     const struct tree_limits *limits)
{
	struct searched_tree *found = NULL;

	vec_for_each(tree, &finder->trees)
		if (tree->limits == limits && !strcmp(tree->top, top))
			found = tree;
	if (!found) {
		found = vec_extend(&finder->trees, 1);
		*found = (struct searched_tree){ .top = xstrdup(top), .limits = limits };
	}
	return found;
}

static void tree_refresh(struct searched_tree *tree)
{
	if (tree->content.entries > SMALL_TREE_ENTRIES)
		return;
	file_tree_free(&tree->content);
	file_tree_read(&tree->content, tree->top, tree->limits->entries,
		       tree->limits->only_modules);
}

static bool is_suggested(const struct search *search, const struct tree_file *file)
{
	const struct file_query *query = search->query;

	return (query->name && file_name_suggests(file->name, query->name)) ||
	       (query->debuglink && !strcmp(file->name, query->debuglink)) ||
	       text_has_prefix(file->name, search->id + 2);
}

static bool examine_if_elf(struct search *search, struct searched_tree *tree,
			   struct tree_file *file)
{
	u8 magic[SELFMAG] = {};
	int fd;

	tree->guesses++;
	if (error_discard(file_open_regular(AT_FDCWD, file->path, 0, &fd)))
		return false;
	if (pread(fd, magic, sizeof(magic), 0) > 0 && !memcmp(magic, ELFMAG, SELFMAG))
		return examine(search, fd, file->path, &file->build_id);
	if (file_name_is_module(file->name) && compressed_has_magic(magic, sizeof(magic))) {
		tree->guesses += COMPRESSED_COST;
		return examine(search, fd, file->path, &file->build_id);
	}
	close(fd);
	return false;
}

/* Equal for files that are the same and unchanged; 0 if there is no such file. */
static u32 version_number(struct finder *finder, const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return 0;
	return intern_bytes(&finder->versions,
			    (u64[]){ status.st_dev, status.st_ino, status.st_ctim.tv_sec,
				     status.st_ctim.tv_nsec },
			    4 * sizeof(u64));
}

static bool try_guess(struct search *search, struct searched_tree *tree, struct tree_file *file)
{
	struct finder *finder = search->finder;

	if (!file->identified) {
		u32 version;
		bool done;

		if (tree->guesses >= tree->limits->guesses ||
		    (file_name_is_module(file->name) && search->query->kind != FILE_MODULE))
			return false;
		file->identified = true;
		version = version_number(finder, file->path);
		if (version > finder->build_ids.len) {
			done = examine_if_elf(search, tree, file);
			vec_push(&finder->build_ids, file->build_id);
			return done;
		}
		if (version)
			file->build_id = finder->build_ids.at[version - 1];
	}
	return build_id_matches(&file->build_id, &search->query->build_id) &&
	       try_under(search, AT_FDCWD, file->path, &file->build_id);
}

/* With @guess, goes on to files whose names do not fit. */
static bool try_tree(struct search *search, const char *top, const struct tree_limits *limits,
		     bool guess)
{
	struct searched_tree *tree = tree_at(search->finder, top, limits);
	struct build_id id;
	bool partial;

	tree_refresh(tree);
	vec_for_each(file, &tree->content.files)
		if (is_suggested(search, file) && try_under(search, AT_FDCWD, file->path, &id))
			return true;
	vec_for_each(file, &tree->content.files)
		if (guess && !is_suggested(search, file) && try_guess(search, tree, file))
			return true;
	partial = tree->content.cut || (guess && tree->guesses >= limits->guesses);
	note_place(search, strcmp(top, ".") ? top : "the working directory",
		   partial ? " (too large to search whole)" : "");
	return false;
}

static bool try_debug_dirs(struct search *search)
{
	for (char *const *top = search->finder->options.debug_dirs; top && *top; top++) {
		AUTO_FREE char *link = xasprintf("%s/%s", *top, search->link);
		struct build_id id;

		if (try_under(search, AT_FDCWD, link, &id) ||
		    try_tree(search, *top, &given_limits, true))
			return true;
	}
	return false;
}

/* Also looks inside arguments, for the sake of: sh -c 'insmod a.ko; run'. */
static bool try_command(struct search *search)
{
	for (char *const *argument = search->finder->options.command; argument && *argument;
	     argument++) {
		AUTO_FREE char *words = xstrdup(*argument);
		char *rest = words, *word;

		if (file_name_is_module(*argument) && try_path(search, "%s", *argument))
			return true;
		while ((word = strsep(&rest, SHELL_SEPARATORS)))
			if (file_name_is_module(word) && strcmp(word, *argument) != 0 &&
			    try_path(search, "%s", word))
				return true;
	}
	return false;
}

static bool try_module_tree(struct search *search)
{
	AUTO_FREE char *top = xasprintf("/lib/modules/%s", search->release);
	struct kmod_ctx *kmod = kmod_new(top, (const char *[]){ NULL });
	struct kmod_module *module = NULL;
	const char *path = NULL;
	bool done;

	if (kmod) {
		kmod_set_log_priority(kmod, 0);
		if (!kmod_module_new_from_name(kmod, search->query->name, &module))
			path = kmod_module_get_path(module);
	}
	done = path && try_path(search, "%s", path);
	if (!path)
		note_place(search, top, "");
	kmod_module_unref(module);
	kmod_unref(kmod);
	return done;
}

static bool is_working_in_root(void)
{
	char path[2];

	return getcwd(path, sizeof(path));
}

static bool search_module(struct search *search)
{
	AUTO_FREE char *debug_tree = NULL;

	if (try_command(search) || try_debug_dirs(search))
		return true;
	if (search->release && search->query->name) {
		debug_tree = xasprintf(SYSTEM_DEBUG "/lib/modules/%s", search->release);
		if (try_module_tree(search) ||
		    (search->packaged && try_tree(search, debug_tree, &system_limits, false)))
			return true;
	}
	return !is_working_in_root() && try_tree(search, ".", &working_limits, !search->matched);
}

static bool search_kernel(struct search *search)
{
	const char *release = search->release;

	if (try_debug_dirs(search) || try_path(search, "./vmlinux"))
		return true;
	return release && (try_path(search, SYSTEM_DEBUG "/boot/vmlinux-%s", release) ||
			   try_path(search, SYSTEM_DEBUG "/lib/modules/%s/vmlinux", release) ||
			   try_path(search, "/lib/modules/%s/build/vmlinux", release) ||
			   try_path(search, "/boot/vmlinux-%s", release));
}

static bool is_one_component(const char *name)
{
	return name && *name && *name != '.' && !strchr(name, '/');
}

static bool try_debuglink(struct search *search)
{
	const char *path = search->query->path, *link = search->query->debuglink;
	int length;

	if (!path || !is_one_component(link))
		return false;
	length = basename(path) - path;
	return try_path(search, "%.*s%s", length, path, link) ||
	       try_path(search, "%.*s.debug/%s", length, path, link) ||
	       try_path(search, SYSTEM_DEBUG "%.*s%s", length, path, link);
}

static bool try_debuginfod(struct search *search)
{
	AUTO_FREE char *path = NULL;
	struct build_id id;
	int fd;

	if (!search->finder->options.debuginfod || !debuginfod_is_set_up())
		return false;
	fd = debuginfod_fetch(&search->query->build_id, &path);
	note_place(search, "the servers in DEBUGINFOD_URLS", "");
	return fd >= 0 && examine(search, fd, path, &id);
}

bool finder_search(struct finder *finder, struct file_query *query)
{
	static bool (*const searches[])(struct search *) = {
		[FILE_PROGRAM] = try_debug_dirs,
		[FILE_MODULE] = search_module,
		[FILE_KERNEL] = search_kernel,
	};
	struct search search = {
		.finder = finder,
		.query = query,
		.packaged = query->kind != FILE_MODULE || !finder->options.skip_packaged_modules,
		.release = is_one_component(query->kernel_release) ? query->kernel_release : NULL,
	};

	if (!build_id_format(&query->build_id, search.id))
		return false;
	snprintf(search.link, sizeof(search.link), ".build-id/%.2s/%.62s.debug", search.id,
		 search.id + 2);
	if (query->path && !query->debug_only && try_path(&search, "%s", query->path))
		return true;
	return (search.packaged && try_path(&search, SYSTEM_DEBUG "/%s", search.link)) ||
	       try_debuglink(&search) || searches[query->kind](&search) || try_debuginfod(&search);
}
