/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the chunks in a file or pipe, going on past damage. */
#ifndef CAPTURE_STREAM_H
#define CAPTURE_STREAM_H

#include "base/error.h"
#include "capture/chunk.h"

struct stream {
	int fd;
	const char *name;
	struct buffer window;
	size_t taken; /* of the window */
	bool in_damage; /* what follows is the rest of a chunk that was reported */
	u64 offset; /* in the file, of the first byte not taken */
};

enum stream_found {
	STREAM_END, /* a chunk that is cut short counts as the end */
	STREAM_CHUNK,
	STREAM_DAMAGED_CHUNK, /* its header is good */
	STREAM_RUBBISH, /* bytes that are no chunk were skipped */
};

/* Checks the file's own header. */
struct error *stream_begin(struct stream *stream, u32 *version);

/* @stored is good until the next call. */
struct error *stream_next(struct stream *stream, enum stream_found *found,
			  struct chunk_header *header, const u8 **stored);

#endif
