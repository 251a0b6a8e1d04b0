/* SPDX-License-Identifier: GPL-2.0 */
/* A chunk: a header that checks itself, and columns in one zstd frame. */
#ifndef CAPTURE_CHUNK_H
#define CAPTURE_CHUNK_H

#include <zstd.h>

#include "capture/column.h"
#include "capture/format.h"

struct chunk_header {
	u32 kind;
	u32 first_id;
	u32 count;
	u32 raw_size;
	u32 stored_size;
	u32 stored_crc;
};

/* Entries that wait to be written. */
struct chunk_builder {
	u32 kind;
	u32 first_id;
	u32 count;
	struct column columns[CHUNK_COLUMNS_MAX];
};

/* Appends the whole chunk to @out, and empties @builder for the next. */
void chunk_pack(struct chunk_builder *builder, ZSTD_CCtx *zstd, struct buffer *out);
void chunk_builder_free(struct chunk_builder *builder);

/* False unless the CHUNK_HEADER_SIZE @bytes are an undamaged header within the limits. */
bool chunk_header_parse(const u8 *bytes, struct chunk_header *header);
bool chunk_intact(const struct chunk_header *header, const u8 *stored);

struct chunk {
	struct chunk_header header;
	u8 *raw;
	struct column_cursor columns[CHUNK_COLUMNS_MAX];
};

/* Needs @chunk's header. Call chunk_free() whether it succeeds or not. */
bool chunk_unpack(struct chunk *chunk, const u8 *stored);
/* Whether every read so far was inside its column. */
bool chunk_sound(const struct chunk *chunk);
void chunk_free(struct chunk *chunk);

#endif
