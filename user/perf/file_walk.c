// SPDX-License-Identifier: GPL-2.0
#include "perf/file.h"

#include <errno.h>
#include <sys/mman.h>
#include <zstd.h>

#include "perf/file_header.h"

#define WINDOW_SIZE (256 << 10) /* several of the largest records */
#define RELEASE_SIZE (2 << 20) /* a multiple of every page size */
#define EVENT_UPDATE_NAME 2

/* Records that perf itself writes. */
enum tool_record {
	TOOL_ATTR = 64,
	TOOL_TRACING_DATA = 66,
	TOOL_BUILD_ID = 67,
	TOOL_FINISHED_ROUND = 68,
	TOOL_AUXTRACE_INFO = 70,
	TOOL_AUXTRACE = 71,
	TOOL_THREAD_MAP = 73,
	TOOL_STAT_CONFIG = 75,
	TOOL_EVENT_UPDATE = 78,
	TOOL_FEATURE = 80,
	TOOL_COMPRESSED = 81,
	TOOL_COMPRESSED_PADDED = 83,
};

struct walk {
	struct perf_file *file;
	perf_visit_fn *visit;
	void *context;
	/* All compressed records are one zstd stream, in which a record may span several. */
	ZSTD_DStream *zstd;
	ZSTD_outBuffer window;
};

static void walk_free(struct walk *walk)
{
	ZSTD_freeDStream(walk->zstd);
	free(walk->window.dst);
}

static struct error *describe(struct perf_file *file, const struct perf_event_header *header,
			      struct cursor body)
{
	struct perf_event_attr attr;
	u64 number;

	switch (header->type) {
	case TOOL_ATTR:
		attr = perf_attr_take(&body);
		return body.failed ? perf_file_damaged(file, "event descriptions") :
				     perf_file_add_event(file, &attr, body);
	case TOOL_FEATURE:
		number = cursor_u64(&body);
		return perf_file_add_feature(file, number, body);
	case TOOL_BUILD_ID:
		perf_file_add_build_id(file, header->misc, body);
		return NULL;
	case TOOL_EVENT_UPDATE:
		if (cursor_u64(&body) != EVENT_UPDATE_NAME)
			return NULL;
		number = cursor_u64(&body);
		perf_file_name_event(file, number, cursor_string(&body));
		return NULL;
	case TOOL_THREAD_MAP:
		file->all_tasks = cursor_u64(&body) == 1 && (s32)cursor_u64(&body) == -1;
		return NULL;
	case TOOL_AUXTRACE_INFO:
	case TOOL_AUXTRACE:
		return error_new(
			EOPNOTSUPP,
			"%s holds a hardware trace, which kprofx cannot decode; turn it into samples with 'perf inject --itrace --strip'",
			file->name);
	case TOOL_STAT_CONFIG:
		return error_new(
			EOPNOTSUPP,
			"%s is from 'perf stat record', and has no samples; use 'perf record'",
			file->name);
	default:
		return NULL;
	}
}

static struct error *walk_record(struct walk *walk, const struct perf_event_header *header,
				 struct cursor body)
{
	struct perf_file *file = walk->file;
	struct perf_record record;
	u64 number = 1;

	file->rounds += header->type == TOOL_FINISHED_ROUND;
	if (header->type >= TOOL_ATTR)
		return file->walked ? NULL : describe(file, header, body);
	if (!file->events.len)
		return perf_file_damaged(file, "event descriptions");
	if (file->events.len > 1) {
		u64 id = perf_record_id(&file->events.at[0].attr, header->type, body);

		/* perf's imitations have ID 0, and the form of the first event. */
		number = id ? map_get(&file->event_by_id, id) : 1;
	}
	if (likely(number &&
		   perf_record_parse(&file->events.at[number - 1].attr, header, body, &record)))
		return walk->visit(walk->context, &record, number - 1, header->size);
	file->unreadable_records += !file->walked;
	return NULL;
}

/* Leaves the beginning of an unfinished record in the window. */
static struct error *walk_window(struct walk *walk)
{
	struct cursor rest =
		cursor_over(walk->window.dst, walk->window.pos, walk->file->big_endian);
	struct cursor next = rest, body;
	struct perf_event_header header;

	for (; perf_record_take(&next, &header, &body); rest = next)
		TRY(walk_record(walk, &header, body));
	if (!next.failed)
		return perf_file_damaged(walk->file, "compressed records");
	memmove(walk->window.dst, rest.at, rest.left);
	walk->window.pos = rest.left;
	return NULL;
}

static struct error *walk_compressed(struct walk *walk, struct cursor body)
{
	ZSTD_inBuffer input = { body.at, body.left };
	bool filled;

	if (!walk->zstd) {
		walk->zstd = ZSTD_createDStream();
		walk->window = (ZSTD_outBuffer){ xcalloc(1, WINDOW_SIZE), WINDOW_SIZE };
	}
	do {
		if (!walk->zstd ||
		    ZSTD_isError(ZSTD_decompressStream(walk->zstd, &walk->window, &input)))
			return perf_file_damaged(walk->file, "compressed records");
		filled = walk->window.pos == walk->window.size;
		TRY(walk_window(walk));
	} while (filled || input.pos < input.size);
	return NULL;
}

/* Otherwise the whole file would end up resident. */
static void release_behind(const struct perf_file *file, const u8 *position, size_t *released)
{
	if ((size_t)(position - file->bytes) - *released < RELEASE_SIZE)
		return;
	madvise((void *)(file->bytes + *released), RELEASE_SIZE, MADV_DONTNEED);
	*released += RELEASE_SIZE;
	if (file->progress)
		file->progress(50 * file->walked + 49ULL * *released / file->size);
}

struct error *perf_file_walk(struct perf_file *file, perf_visit_fn *visit, void *context)
{
	CLEANUP(walk_free) struct walk walk = { file, visit, context };
	struct cursor rest = file->records, body;
	struct perf_event_header header;
	size_t released = 0;

	file->rounds = 0;
	while (rest.left) {
		if (!perf_record_take(&rest, &header, &body)) {
			file->cut_short = true;
			break;
		}
		if (header.type == TOOL_COMPRESSED)
			TRY(walk_compressed(&walk, body));
		else if (header.type == TOOL_COMPRESSED_PADDED)
			TRY(walk_compressed(&walk, cursor_slice(&body, cursor_u64(&body))));
		else if (header.type == TOOL_TRACING_DATA)
			cursor_take(&rest, cursor_u32(&body)); /* it follows the record */
		else
			TRY(walk_record(&walk, &header, body));
		release_behind(file, rest.at, &released);
	}
	file->cut_short |= walk.window.pos != 0;
	file->walked = true;
	return file->events.len ? NULL : perf_file_damaged(file, "event descriptions");
}
