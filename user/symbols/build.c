// SPDX-License-Identifier: GPL-2.0
#include "symbols/build.h"

#include "base/file.h"
#include "symbols/elf_symbols.h"
#include "symbols/source_text.h"

struct found_file {
	bool searched;
	struct elf_file *elf;
	const char *path;
	struct stat status;
};

struct build {
	struct finder *finder;
	struct file_query query;
	struct found_file binary, debug;
	struct build *shared; /* of the DWARF that dwz moved to a file of its own */
	struct buffer places;

	bool has_symbols, has_lines, has_kernel_text;
	struct symbol_table symbols;
	struct lines *lines;
	u64 kernel_text;
	char *why_no_lines;
	struct source_texts texts;
	struct arena strings;
};

static const char *keep(struct build *build, const char *text)
{
	return text ? arena_strdup(&build->strings, text) : NULL;
}

static bool has_instructions(const struct elf_file *file)
{
	GElf_Shdr header;

	elf_file_for_each(scn, &header, file)
		if (header.sh_flags & SHF_EXECINSTR && header.sh_type == SHT_PROGBITS)
			return true;
	return false;
}

struct build_search {
	struct file_query query;
	struct build *build;
	const struct found_file *wanted;
};

/* Keeps what the other search will want too. */
static bool examine(struct file_query *query, int fd, const char *path, struct build_id *id)
{
	struct build_search *search = container_of(query, struct build_search, query);
	struct found_file found = { .searched = true };
	struct build *build = search->build;
	AUTO_CLOSE int owned = fd;

	if (fstat(owned, &found.status) || error_discard(elf_file_open(owned, &found.elf)))
		return false;
	*id = found.elf->build_id;
	if (build_id_matches(id, &query->build_id)) {
		found.path = keep(build, path);
		if (!build->debug.elf && found.elf->has_dwarf)
			build->debug = found;
		if (!build->binary.elf && has_instructions(found.elf)) {
			build->binary = found;
			query->debuglink = build->query.debuglink = found.elf->debuglink;
			query->path = build->query.path = found.path;
		}
	}
	if (found.elf != build->debug.elf && found.elf != build->binary.elf)
		elf_file_close(found.elf);
	return search->wanted->elf;
}

static struct elf_file *find(struct build *build, struct found_file *wanted)
{
	struct build_search search = { build->query, build, wanted };

	if (!wanted->searched) {
		wanted->searched = true;
		search.query.examine = examine;
		search.query.places = wanted == &build->debug ? &build->places : NULL;
		finder_search(build->finder, &search.query);
	}
	return wanted->elf;
}

struct build *build_create(struct finder *finder, const struct file_query *query)
{
	struct build *build = xcalloc(1, sizeof(*build));

	build->finder = finder;
	build->query = (struct file_query){
		.kind = query->kind,
		.build_id = query->build_id,
		.name = keep(build, query->name),
		.path = keep(build, query->path),
		.kernel_release = keep(build, query->kernel_release),
		.root = -1,
	};
	return build;
}

void build_destroy(struct build *build)
{
	if (!build)
		return;
	lines_destroy(build->lines);
	symbol_table_free(&build->symbols);
	source_texts_free(&build->texts);
	if (build->debug.elf != build->binary.elf)
		elf_file_close(build->debug.elf);
	elf_file_close(build->binary.elf);
	build_destroy(build->shared);
	vec_free(&build->places);
	free(build->why_no_lines);
	arena_free(&build->strings);
	free(build);
}

struct elf_file *build_binary(struct build *build)
{
	return find(build, &build->binary);
}

struct elf_file *build_debug(struct build *build)
{
	return find(build, &build->debug);
}

struct elf_file *build_any_file(struct build *build)
{
	return build_debug(build) ?: build->binary.elf;
}

const struct symbol_table *build_symbols(struct build *build)
{
	struct elf_file *file = build_any_file(build);

	if (file && !build->has_symbols)
		elf_symbols_read(build->binary.elf ?: file, file, &build->symbols);
	build->has_symbols = true;
	return file ? &build->symbols : NULL;
}

u64 build_kernel_text(struct build *build)
{
	if (!build->has_kernel_text && build_any_file(build))
		build->kernel_text = elf_symbol_value(build_any_file(build), "_stext");
	build->has_kernel_text = true;
	return build->kernel_text;
}

/* Without it there are still lines, but many functions have no name. */
static struct elf_file *find_shared(struct build *build)
{
	const char *near = build->debug.path, *link = build->debug.elf->shared_path;
	struct file_query query = { .build_id = build->debug.elf->shared_id };
	AUTO_FREE char *path = NULL;

	if (!query.build_id.size)
		return NULL;
	path = xasprintf("%.*s%s", *link == '/' ? 0 : (int)(basename(near) - near), near, link);
	query.path = path;
	query.name = basename(path);
	build->shared = build_create(build->finder, &query);
	return build_debug(build->shared);
}

static char *explain(const struct build *build)
{
	static const char *const remedies[] = {
		[FILE_PROGRAM] = "build it with -g, install its debug package or give --debug-dir",
		[FILE_MODULE] =
			"give --debug-dir its build tree, or install the kernel's debug package",
		[FILE_KERNEL] = "give --debug-dir its build tree, or install its debug package",
	};
	const char *name = build->query.name ?: "an object";
	char id[BUILD_ID_TEXT_SIZE];

	if (!build_id_format(&build->query.build_id, id))
		return xasprintf(
			"no lines for %s: it has no build ID to match a file by; link it with --build-id",
			name);
	if (build->debug.elf)
		return xasprintf(
			"no lines for %s (build ID %s): the DWARF in %s cannot be read; replace that file",
			name, id, build->debug.path);
	return xasprintf("no debug file for %s (build ID %s) in %s; %s", name, id,
			 (const char *)build->places.at, remedies[build->query.kind]);
}

struct lines *build_lines(struct build *build)
{
	if (build->has_lines)
		return build->lines;
	build->has_lines = true;
	if (build_debug(build))
		build->lines = lines_create(build->debug.elf, find_shared(build));
	if (!build->lines)
		build->why_no_lines = explain(build);
	build->texts.binary = build->debug.status;
	return build->lines;
}

const char *build_source_line(struct build *build, const char *path, u32 line)
{
	return build_lines(build) ? source_texts_line(&build->texts, path, line) : NULL;
}

const char *build_why_no_lines(const struct build *build)
{
	return build->why_no_lines;
}
