// SPDX-License-Identifier: GPL-2.0
#include "ingest/jit.h"

#include <elf.h>
#include <sys/stat.h>

#include "base/file.h"
#include "ingest/jit_file.h"
#include "timeline/space.h"

/* Past these a map names nothing more, since a line that was not read may replace any other. */
#define MAX_MAP_BYTES (128 << 20)
#define MAX_FUNCTIONS (1 << 20)
#define MAX_LINE 65536
#define TAIL_SIZE 64

struct function {
	struct table_symbol symbol;
	u64 trusted_ns; /* earlier samples may have run other code that the map has at this place */
	struct location_cache locations;
};

struct jit {
	struct ingest_context *context;
	const struct user_clock *clock;
	u32 pid;
	u64 since_ns;
	u32 object; /* 0 until the capture has it */
	struct location_cache unnamed;

	struct space code;
	VEC(struct function *) functions;
	struct arena arena;

	int fd;
	bool finished;
	u64 read_ns; /* all that was written by then has been read */
	u64 offset, bytes_read;
	char tail[TAIL_SIZE]; /* what is just before @offset, unless the file was written anew */
	size_t tail_size;
};

struct jit *jit_create(struct ingest_context *context, const struct user_clock *clock, u32 pid,
		       u64 since_ns)
{
	const struct jit jit = {
		.context = context,
		.clock = clock,
		.pid = pid,
		.since_ns = since_ns,
		.fd = -1,
		.finished = !context->options.live,
	};

	return xmemdup(&jit, sizeof(jit));
}

static void jit_close(struct jit *jit)
{
	close_p(&jit->fd);
	jit->fd = -1;
	jit->offset = 0;
	jit->tail_size = 0;
}

/* An exited process is kept for a while, but runs no more code of its own. */
void jit_finish(struct jit *jit)
{
	if (!jit)
		return;
	jit_close(jit);
	jit->finished = true;
	vec_for_each(function, &jit->functions)
		location_cache_free(&(*function)->locations);
	vec_free(&jit->functions);
	vec_free(&jit->code);
	arena_free(&jit->arena);
}

void jit_destroy(struct jit *jit)
{
	if (!jit)
		return;
	jit_finish(jit);
	location_cache_free(&jit->unnamed);
	free(jit);
}

void jit_restart(struct jit *jit)
{
	if (!jit || !jit->object)
		return;
	jit->object = 0;
	location_cache_free(&jit->unnamed);
	vec_for_each(function, &jit->functions) {
		location_cache_free(&(*function)->locations);
		(*function)->symbol.id = 0;
	}
}

static bool jit_has_code_in(const struct jit *jit, u64 start, u64 size)
{
	size_t after = vec_upper_bound(&jit->code, start, start + size - 1);

	return after && jit->code.at[after - 1].start + jit->code.at[after - 1].size > start;
}

/* "START SIZE NAME", in hexadecimal. The lines have no times: one is known to be in by @seen_ns. */
static void jit_add_line(struct jit *jit, char *line, u64 seen_ns)
{
	const struct function *present;
	struct function *function;
	char *after_start, *name;
	u64 start = strtoull(line, &after_start, 16), size = strtoull(after_start, &name, 16);
	size_t blanks = strspn(name, " \t");

	name += blanks;
	name[strcspn(name, "\r")] = '\0';
	if (!size || start + size < start || !blanks || !*name)
		return;
	present = space_owner(&jit->code, start);
	if (present && present->symbol.address == start && present->symbol.size == size &&
	    !strcmp(present->symbol.name, name) &&
	    space_owner(&jit->code, start + size - 1) == present)
		return;
	function = arena_alloc(&jit->arena, sizeof(*function));
	function->symbol = (struct table_symbol){ .address = start,
						  .size = size,
						  .size_exact = true,
						  .binding = STB_GLOBAL,
						  .name = arena_strdup(&jit->arena, name) };
	function->trusted_ns = jit_has_code_in(jit, start, size) ? seen_ns : 0;
	vec_push(&jit->functions, function);
	space_map(&jit->code, start, size, function);
}

static bool jit_file_goes_on(const struct jit *jit)
{
	char tail[TAIL_SIZE];
	struct stat status;

	return !fstat(jit->fd, &status) && status.st_nlink &&
	       pread(jit->fd, tail, jit->tail_size, jit->offset - jit->tail_size) ==
		       (ssize_t)jit->tail_size &&
	       !memcmp(tail, jit->tail, jit->tail_size);
}

/* Takes in the next whole lines, and says whether there were any. */
static bool jit_read_lines(struct jit *jit)
{
	AUTO_FREE char *text = xreallocarray(NULL, MAX_LINE, 1);
	ssize_t got = pread(jit->fd, text, MAX_LINE, jit->offset);
	char *last = got > 0 ? memrchr(text, '\n', got) : NULL;
	u64 seen_ns = user_clock_now(jit->clock);
	size_t size = last ? last + 1 - text : 0;

	if (!size) {
		if (got == MAX_LINE)
			jit->bytes_read = MAX_MAP_BYTES;
		return false;
	}
	jit->offset += size;
	jit->bytes_read += size;
	jit->tail_size = min(size, sizeof(jit->tail));
	memcpy(jit->tail, text + size - jit->tail_size, jit->tail_size);
	for (char *line = text, *end; line <= last; line = end + 1) {
		end = rawmemchr(line, '\n');
		*end = '\0';
		jit_add_line(jit, line, seen_ns);
	}
	return true;
}

static bool jit_is_full(const struct jit *jit)
{
	return jit->bytes_read >= MAX_MAP_BYTES || jit->functions.len >= MAX_FUNCTIONS;
}

static void jit_catch_up(struct jit *jit, u64 time_ns)
{
	jit->read_ns = user_clock_now(jit->clock);
	if (jit->fd >= 0 && !jit_file_goes_on(jit))
		jit_close(jit);
	if (jit->fd < 0)
		jit->fd = jit_file_open(jit->clock, jit->pid, jit->since_ns, time_ns);
	while (jit->fd >= 0 && !jit_is_full(jit) && jit_read_lines(jit))
		;
	if (jit_is_full(jit)) {
		writer_warn(
			jit->context->writer,
			"the perf map of process %u is too large; its later samples have no names",
			jit->pid);
		jit_finish(jit);
	}
}

u32 jit_locate(struct jit *jit, u64 time_ns, u64 address, u32 flags)
{
	struct location_cache *cache = &jit->unnamed;
	struct table_symbol *symbol = NULL;
	struct function *function;

	if (!jit->object)
		jit->object =
			writer_define(jit->context->writer, RECORD_OBJECT,
				      &(struct object){ .kind = OBJECT_JIT, .name = "[jit]" });
	if (!jit->finished && time_ns >= jit->read_ns)
		jit_catch_up(jit, time_ns);
	function = space_owner(&jit->code, address - !!(flags & LOCATION_RETURN));
	if (function && time_ns >= function->trusted_ns) {
		cache = &function->locations;
		symbol = &function->symbol;
	}
	return location_cache_get(cache, address, flags) ?:
		       location_cache_add(cache, jit->context->writer, jit->object, symbol, address,
					  flags);
}
