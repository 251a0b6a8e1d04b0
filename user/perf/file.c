// SPDX-License-Identifier: GPL-2.0
#include "perf/file.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "perf/file_header.h"

/* A u64, so its bytes tell the byte order. */
#define MAGIC_LITTLE "PERFILE2"
#define MAGIC_BIG "2ELIFREP"

#define PIPE_HEADER_SIZE 16
#define SECTION_SIZE (2 * sizeof(u64))
#define FEATURE_WORDS 4

bool perf_file_has_magic(const u8 start[PERF_MAGIC_SIZE])
{
	return !memcmp(start, MAGIC_LITTLE, PERF_MAGIC_SIZE) ||
	       !memcmp(start, MAGIC_BIG, PERF_MAGIC_SIZE);
}

static struct cursor bytes_from(const struct perf_file *file, u64 offset)
{
	struct cursor rest = cursor_over(file->bytes, file->size, file->big_endian);

	cursor_take(&rest, offset);
	return rest;
}

/* Takes an offset and a size, and gives the part of the file that they describe. */
static struct cursor take_section(const struct perf_file *file, struct cursor *cursor)
{
	struct cursor rest = bytes_from(file, cursor_u64(cursor));

	return cursor_slice(&rest, cursor_u64(cursor));
}

static struct error *read_events(struct perf_file *file, struct cursor table, u64 entry_size)
{
	u64 id_bytes = 0;

	if (table.failed || !table.left || entry_size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE)
		return perf_file_damaged(file, "event descriptions");
	while (table.left) {
		struct cursor entry = cursor_slice(&table, entry_size - SECTION_SIZE);
		struct perf_event_attr attr = perf_attr_take(&entry);
		struct cursor ids = take_section(file, &table);

		id_bytes += ids.left;
		if (table.failed || entry.failed || ids.failed || id_bytes > file->size)
			return perf_file_damaged(file, "event descriptions");
		TRY(perf_file_add_event(file, &attr, ids));
	}
	return NULL;
}

/* @table has a section for each bit that is set in @bitmap. */
static struct error *read_features(struct perf_file *file, struct cursor bitmap,
				   struct cursor table)
{
	for (u64 word = 0; word < FEATURE_WORDS; word++) {
		for (u64 bits = cursor_u64(&bitmap); bits; bits &= bits - 1) {
			struct cursor body = take_section(file, &table);

			if (table.failed || body.failed)
				file->cut_short = true;
			else
				TRY(perf_file_add_feature(file, word * 64 + __builtin_ctzll(bits),
							  body));
		}
	}
	return NULL;
}

static struct error *read_header(struct perf_file *file, struct cursor header)
{
	u64 entry_size = cursor_u64(&header);
	struct cursor events = take_section(file, &header);
	struct cursor rest = bytes_from(file, cursor_u64(&header));
	u64 records_size = cursor_u64(&header);

	cursor_take(&header, SECTION_SIZE); /* event types, which are no longer written */
	if (header.failed || rest.failed)
		return perf_file_damaged(file, "headers");
	TRY(read_events(file, events, entry_size));

	/* perf fills in the size, and appends the features, when it ends. */
	if (!records_size || records_size > rest.left) {
		file->cut_short = true;
		file->records = rest;
		return NULL;
	}
	file->records = cursor_slice(&rest, records_size);
	return read_features(file, header, rest);
}

struct error *perf_file_open(struct perf_file *file, int fd, const char *name)
{
	struct cursor header;
	struct stat status;
	void *bytes;

	*file = (struct perf_file){ .name = name };
	if (fstat(fd, &status))
		return error_errno("cannot read %s", name);
	if (status.st_size < PIPE_HEADER_SIZE)
		return perf_file_damaged(file, "headers");
	bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes == MAP_FAILED)
		return error_errno("cannot read %s", name);
	file->bytes = bytes;
	file->size = status.st_size;
	file->big_endian = !memcmp(bytes, MAGIC_BIG, PERF_MAGIC_SIZE);

	header = bytes_from(file, PERF_MAGIC_SIZE);
	if (cursor_u64(&header) != PIPE_HEADER_SIZE)
		return read_header(file, header);
	file->records = header;
	return NULL;
}

void perf_file_close(struct perf_file *file)
{
	if (file->bytes)
		munmap((void *)file->bytes, file->size);
	vec_free(&file->events);
	vec_free(&file->build_ids);
	vec_free(&file->machine.command);
	map_free(&file->event_by_id);
	arena_free(&file->strings);
}
