// SPDX-License-Identifier: GPL-2.0
#include "ingest/inspector.h"

#include <errno.h>
#include <sys/mman.h>

#include "base/file.h"
#include "ingest/ingest.h"
#include "ingest/inspector_file.h"
#include "ingest/inspector_process.h"

#define SECTIONS_MAX 65536

struct inspector {
	struct finder *finder;
	struct inspector_process process;
	struct buffer answer;
	u64 last_number;
};

struct error *inspector_create(const struct ingest_options *options, struct inspector **result)
{
	struct finder_options places = {
		.debug_dirs = options->debug_dirs,
		.command = options->command,
		.skip_packaged_modules = true,
	};
	struct finder *finder;

	TRY(finder_create(&places, &finder));
	*result = xcalloc(1, sizeof(**result));
	(*result)->finder = finder;
	return NULL;
}

void inspector_destroy(struct inspector *inspector)
{
	inspector_process_end(&inspector->process);
	finder_destroy(inspector->finder);
	vec_free(&inspector->answer);
	free(inspector);
}

/* A file that is overwritten in place would lend its new names to the old code. */
bool inspector_was_rewritten(const struct inspected_file *file)
{
	const struct file_state *state = file_state_of(file);

	for (int i = 0; i < INSPECTOR_DESCRIPTORS && state->fds[i] >= 0; i++) {
		const struct stat *then = &state->statuses[i];
		struct stat now;

		if (fstat(state->fds[i], &now) || now.st_size != then->st_size ||
		    now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
		    now.st_mtim.tv_nsec != then->st_mtim.tv_nsec)
			return true;
	}
	return false;
}

static struct error *ask(struct file_state *state, enum question question, u64 address, u64 size,
			 struct cursor *answer)
{
	struct request request = { question, state->number, address, size };
	struct inspector *inspector = state->inspector;

	TRY(inspector_process_ask(&inspector->process, &request, state->fds, &inspector->answer));
	if (inspector_was_rewritten(&state->public))
		return error_new(ESTALE, "it changed while it was read");
	*answer = cursor_over(inspector->answer.at, inspector->answer.len, HOST_BIG_ENDIAN);
	return NULL;
}

bool file_state_ask(struct file_state *state, enum question question, u64 address, u64 size,
		    struct cursor *answer)
{
	if (!state->failed)
		state->failed = error_discard(ask(state, question, address, size, answer));
	return !state->failed;
}

void file_state_distrust(struct file_state *state)
{
	state->failed = true;
	inspector_process_kill(&state->inspector->process);
}

static bool take_sections(struct file_state *state, struct cursor *answer)
{
	u64 count = cursor_varint(answer), previous = 0;
	struct section *sections;

	if (count > SECTIONS_MAX)
		return false;
	sections = arena_alloc(&state->description, count * sizeof(*sections));
	for (struct section *section = sections; section < sections + count; section++) {
		section->name = arena_strdup(&state->description, cursor_string(answer));
		section->address = cursor_varint(answer);
		section->size = cursor_varint(answer);
		section->flags = SECTION_SIZE_EXACT | (cursor_varint(answer) ? SECTION_CODE : 0);
		if (section->address < previous ||
		    section->address + section->size <= section->address)
			return false;
		previous = section->address;
	}
	state->public.sections.at = sections;
	state->public.sections.len = count;
	return true;
}

static bool take_segments(struct file_state *state, struct cursor *answer)
{
	u64 count = cursor_varint(answer);
	struct segment *segments;

	if (count > SECTIONS_MAX)
		return false;
	segments = arena_alloc(&state->description, count * sizeof(*segments));
	for (struct segment *segment = segments; segment < segments + count; segment++) {
		segment->address = cursor_varint(answer);
		segment->file_offset = cursor_varint(answer);
		segment->file_size = cursor_varint(answer);
		segment->executable = cursor_varint(answer);
	}
	state->public.segments.at = segments;
	state->public.segments.len = count;
	return true;
}

static struct error *describe(struct file_state *state)
{
	struct inspected_file *file = &state->public;
	struct cursor answer = {}, id;
	const char *failure;

	if (fstat(state->fds[0], &state->statuses[0]) || !S_ISREG(state->statuses[0].st_mode))
		return error_new(EINVAL, "not a regular file");
	TRY(ask(state, ASK_DESCRIPTION, 0, 0, &answer));
	failure = cursor_string(&answer);
	if (*failure)
		return error_new(ENOEXEC, "%.200s", failure);
	id = cursor_slice(&answer, cursor_varint(&answer));
	file->build_id = build_id_from(id.at, id.left);
	file->machine = cursor_varint(&answer);
	file->is_64_bit = cursor_varint(&answer);
	file->has_dwarf = cursor_varint(&answer);
	file->entry = cursor_varint(&answer);
	state->debuglink = arena_strdup(&state->description, cursor_string(&answer));
	if (take_sections(state, &answer) && take_segments(state, &answer) && !answer.failed)
		return NULL;
	file_state_distrust(state);
	return error_new(ENOEXEC, "its headers are damaged");
}

struct error *inspector_open(struct inspector *inspector, int fd, struct inspected_file **result)
{
	struct file_state *state = xcalloc(1, sizeof(*state));
	CLEANUP(inspector_close_p) struct inspected_file *file = &state->public;

	state->inspector = inspector;
	state->number = ++inspector->last_number;
	state->fds[0] = fd;
	state->fds[1] = -1;
	TRY(describe(state));
	*result = steal(file);
	return NULL;
}

struct error *inspector_open_bytes(struct inspector *inspector, const void *bytes, size_t size,
				   struct inspected_file **result)
{
	int fd = memfd_create("kprofx", MFD_CLOEXEC);
	struct error *error;

	if (fd < 0)
		return error_errno("cannot make a file in memory");
	error = file_write_all(fd, bytes, size);
	if (!error)
		return inspector_open(inspector, fd, result);
	close(fd);
	return error;
}

void inspector_close(struct inspected_file *file)
{
	struct file_state *state = file_state_of(file);

	array_for_each(fd, state->fds)
		close_p(fd);
	file_state_free_caches(state);
	arena_free(&state->description);
	free(state);
}

const struct stat *inspector_status(const struct inspected_file *file)
{
	return &file_state_of(file)->statuses[0];
}

struct file_search {
	struct file_query query;
	struct inspector *inspector;
	struct inspected_file *best;
	char *path;
};

static bool examine(struct file_query *query, int fd, const char *path, struct build_id *id)
{
	struct file_search *search = container_of(query, struct file_search, query);
	CLEANUP(inspector_close_p) struct inspected_file *file = NULL;

	if (error_discard(inspector_open(search->inspector, fd, &file)) || !file)
		return false;
	*id = file->build_id;
	if (!build_id_matches(id, &query->build_id) || (search->best && !file->has_dwarf))
		return false;
	inspector_close_p(&search->best);
	free(search->path);
	search->best = steal(file);
	search->path = xstrdup(path);
	return search->best->has_dwarf;
}

struct inspected_file *inspector_find(struct inspector *inspector, const struct file_query *query,
				      char **path)
{
	struct file_search search = { .query = *query, .inspector = inspector };

	search.query.examine = examine;
	finder_search(inspector->finder, &search.query);
	*path = search.path;
	return search.best;
}

bool inspector_attach_debug(struct inspected_file *file, int root, const char *path)
{
	struct file_state *state = file_state_of(file);
	struct file_query query = {
		.kind = FILE_PROGRAM,
		.build_id = file->build_id,
		.name = path ? basename(path) : NULL,
		.path = path,
		.debuglink = state->debuglink,
		.root = root,
		.debug_only = true,
	};
	CLEANUP(inspector_close_p) struct inspected_file *debug = NULL;
	AUTO_FREE char *debug_path = NULL;

	if (!file->has_dwarf && state->fds[1] < 0)
		debug = inspector_find(state->inspector, &query, &debug_path);
	if (!debug)
		return false;
	state->number = ++state->inspector->last_number;
	state->fds[1] = file_state_of(debug)->fds[0];
	state->statuses[1] = *inspector_status(debug);
	file_state_of(debug)->fds[0] = -1;
	return true;
}
