// SPDX-License-Identifier: GPL-2.0
#include "capture/stream.h"

#include <errno.h>
#include <unistd.h>

#define READ_STEP (64 << 10)

static size_t stream_left(const struct stream *stream)
{
	return stream->window.len - stream->taken;
}

static const u8 *stream_at(const struct stream *stream)
{
	return stream->window.at + stream->taken;
}

static void stream_skip(struct stream *stream, size_t size)
{
	stream->taken += size;
	stream->offset += size;
}

/* Leaves fewer than @size bytes only at the end of the input. */
static struct error *stream_fill(struct stream *stream, size_t size)
{
	struct buffer *window = &stream->window;

	while (stream_left(stream) < size) {
		ssize_t got;

		vec_splice(window, 0, stream->taken, 0);
		stream->taken = 0;
		vec_reserve(window, size + READ_STEP);
		got = TEMP_FAILURE_RETRY(
			read(stream->fd, window->at + window->len, window->room - window->len));
		if (got < 0)
			return error_remedy(error_errno("cannot read %s", stream->name),
					    "name a file that kprofx-rec wrote");
		if (!got)
			break;
		window->len += got;
	}
	return NULL;
}

struct error *stream_begin(struct stream *stream, u32 *version)
{
	struct cursor header;
	const void *magic;

	TRY(stream_fill(stream, CAPTURE_HEADER_SIZE));
	if (!stream_left(stream))
		return error_new(ENODATA, "%s is empty; record it again with kprofx-rec",
				 stream->name);
	header = cursor_over(stream_at(stream), stream_left(stream), false);
	magic = cursor_take(&header, CAPTURE_MAGIC_SIZE);
	*version = cursor_u32(&header);
	if (!magic || header.failed || memcmp(magic, CAPTURE_MAGIC, CAPTURE_MAGIC_SIZE) != 0)
		return error_new(
			EINVAL,
			"%s is not a kprofx capture; name a file that kprofx-rec wrote, copied in binary mode and not compressed",
			stream->name);
	if (*version != CAPTURE_VERSION)
		return error_new(
			EPROTONOSUPPORT,
			"%s has capture format %u, and kprofx %s reads format %u; use a kprofx-report as new as the recorder",
			stream->name, *version, KPROFX_VERSION, CAPTURE_VERSION);
	stream_skip(stream, CAPTURE_HEADER_SIZE);
	return NULL;
}

struct error *stream_next(struct stream *stream, enum stream_found *found,
			  struct chunk_header *header, const u8 **stored)
{
	*found = STREAM_END;
	for (;; stream_skip(stream, 1)) {
		TRY(stream_fill(stream, CHUNK_HEADER_SIZE));
		if (stream_left(stream) < CHUNK_HEADER_SIZE)
			return NULL;
		if (chunk_header_parse(stream_at(stream), header))
			break;
		/* IDs start again there, and would put its names on the samples so far. */
		if (!memcmp(stream_at(stream), CAPTURE_MAGIC, CAPTURE_MAGIC_SIZE))
			return error_new(
				EINVAL,
				"%s holds more than one capture; give each its own file and -i",
				stream->name);
		if (!stream->in_damage)
			*found = STREAM_RUBBISH;
	}
	if (*found == STREAM_RUBBISH)
		return NULL;

	TRY(stream_fill(stream, CHUNK_HEADER_SIZE + header->stored_size));
	if (stream_left(stream) < CHUNK_HEADER_SIZE + header->stored_size)
		return NULL;
	*stored = stream_at(stream) + CHUNK_HEADER_SIZE;
	*found = chunk_intact(header, *stored) ? STREAM_CHUNK : STREAM_DAMAGED_CHUNK;
	/* If bytes are missing, the next chunk begins within what this one claims. */
	stream_skip(stream, CHUNK_HEADER_SIZE + (*found == STREAM_CHUNK ? header->stored_size : 0));
	stream->in_damage = *found != STREAM_CHUNK;
	return NULL;
}
