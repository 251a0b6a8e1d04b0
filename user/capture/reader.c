// SPDX-License-Identifier: GPL-2.0
#include "capture/reader.h"

#include <errno.h>
#include <unistd.h>

#include "capture/sample_codec.h"
#include "capture/stream.h"
#include "capture/tables.h"

/* What definitions may take in memory. Real captures need about ten times their size. */
#define ALLOWANCE_BASE (64 << 20)
#define ALLOWANCE_PER_BYTE 256

struct sample_chunk {
	struct chunk_header header;
	u64 offset; /* of the stored bytes in a file, which is read again, */
	const u8 *stored; /* or the bytes themselves, from a pipe */
};

struct capture_reader {
	struct stream stream;
	bool seekable;
	struct tables tables;
	VEC(struct sample_chunk) sample_chunks;
};

struct error *capture_open(int fd, const char *name, struct capture **result)
{
	CLEANUP(capture_close_p) struct capture *capture = xcalloc(1, sizeof(*capture));
	struct capture_reader *reader = xcalloc(1, sizeof(*reader));
	off_t offset = lseek(fd, 0, SEEK_CUR);

	capture->reader = reader;
	capture->cut_short = true;
	tables_init(&reader->tables, capture);
	capture->name = arena_strdup(&reader->tables.store.arena, name);
	reader->tables.store.allowance = ALLOWANCE_BASE;
	reader->seekable = offset >= 0;
	reader->stream =
		(struct stream){ .fd = fd, .name = capture->name, .offset = max(offset, 0) };
	TRY(stream_begin(&reader->stream, &capture->version));
	*result = steal(capture);
	return NULL;
}

void capture_close(struct capture *capture)
{
	struct capture_reader *reader = capture->reader;

	close(reader->stream.fd);
	vec_free(&reader->stream.window);
	vec_free(&reader->sample_chunks);
	tables_free(&reader->tables);
	free(reader);
	free(capture);
}

static void samples_keep(struct capture *capture, const struct chunk_header *header,
			 const u8 *stored)
{
	struct capture_reader *reader = capture->reader;
	struct sample_chunk chunk = { *header, reader->stream.offset - header->stored_size };

	if (!reader->seekable)
		chunk.stored =
			arena_memdup(&reader->tables.store.arena, stored, header->stored_size);
	vec_push(&reader->sample_chunks, chunk);
	capture->sample_chunks++;
	capture->samples += header->count;
}

static struct error *definitions_add(struct capture *capture, struct chunk *chunk, const u8 *stored)
{
	struct tables *tables = &capture->reader->tables;

	tables->store.allowance += (s64)chunk->header.stored_size * ALLOWANCE_PER_BYTE;
	if (!chunk_unpack(chunk, stored) || !tables_add(tables, chunk))
		capture->damaged_chunks++;
	if (tables->store.allowance < 0)
		return error_new(
			EFBIG,
			"%s defines far more than a file of its size can; it is not as kprofx-rec wrote it, so copy or record it again",
			capture->name);
	return NULL;
}

struct error *capture_read_chunk(struct capture *capture, bool *at_end)
{
	CLEANUP(chunk_free) struct chunk chunk = {};
	enum stream_found found;
	const u8 *stored = NULL;

	TRY(stream_next(&capture->reader->stream, &found, &chunk.header, &stored));
	*at_end = found == STREAM_END;
	if (found == STREAM_RUBBISH || found == STREAM_DAMAGED_CHUNK)
		capture->damaged_chunks++;
	if (found == STREAM_DAMAGED_CHUNK && chunk.header.kind == CHUNK_SAMPLES)
		capture->damaged_samples += chunk.header.count;
	if (found != STREAM_CHUNK)
		return NULL;

	if (chunk.header.kind == CHUNK_SAMPLES) {
		samples_keep(capture, &chunk.header, stored);
		return NULL;
	}
	TRY(definitions_add(capture, &chunk, stored));
	/* The ending also counts the samples of chunks that lost their header. */
	if (capture->ending.samples > capture->samples)
		capture->damaged_samples = capture->ending.samples - capture->samples;
	return NULL;
}

struct error *capture_read_all(struct capture *capture)
{
	for (bool at_end = false; !at_end;)
		TRY(capture_read_chunk(capture, &at_end));
	return NULL;
}

struct error *capture_decode_samples(const struct capture *capture, size_t index,
				     struct sample_list *samples)
{
	const struct sample_chunk *kept = &capture->reader->sample_chunks.at[index];
	CLEANUP(chunk_free) struct chunk chunk = { kept->header };
	size_t size = kept->header.stored_size;
	AUTO_FREE u8 *again = NULL;

	samples->len = 0;
	if (!kept->stored) {
		again = xreallocarray(NULL, size, 1);
		if (pread(capture->reader->stream.fd, again, size, kept->offset) != (ssize_t)size ||
		    !chunk_intact(&chunk.header, again))
			return error_new(EIO, "%s changed while it was read; run the report again",
					 capture->name);
	}
	vec_reserve(samples, chunk.header.count);
	if (!chunk_unpack(&chunk, kept->stored ?: again) || !samples_decode(&chunk, samples->at))
		return error_new(EINVAL,
				 "%s has samples that kprofx-rec did not write; record it again",
				 capture->name);
	samples->len = chunk.header.count;

	vec_for_each(sample, samples) {
		if (sample->stack >= capture->stacks.len)
			sample->stack = 0;
		if (sample->thread >= capture->threads.len)
			sample->thread = 0;
		if (sample->event >= capture->events.len)
			sample->event = 0;
	}
	return NULL;
}

bool capture_location_ip(const struct capture *capture, const struct location *location,
			 const struct thread *thread, u64 *ip)
{
	u32 kind = capture->objects.at[location->object].kind;
	u64 mapping;

	*ip = location->address;
	if (kind != OBJECT_FILE && kind != OBJECT_VDSO)
		return *ip != 0;
	mapping = map_get(&capture->reader->tables.mappings,
			  map_key_pair(thread->process, location->object));
	*ip += capture->mappings.at[mapping].bias;
	return mapping != 0;
}

u64 capture_lost_samples(const struct capture *capture)
{
	u64 lost = capture->damaged_samples;

	vec_for_each(loss, &capture->losses)
		if (loss_counts_samples(loss->reason))
			lost += loss->count;
	return lost;
}
