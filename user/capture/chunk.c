// SPDX-License-Identifier: GPL-2.0
#include "capture/chunk.h"

#include <zlib.h>

#define HEADER_WORDS (CHUNK_HEADER_SIZE / sizeof(u32))
#define HEADER_CHECKED_SIZE (CHUNK_HEADER_SIZE - sizeof(u32))
/* Below this, a block of its own costs a part more than it saves. */
#define OWN_BLOCK_MIN 128

/* Ending the block gives the next part entropy tables of its own. */
static void compress_part(ZSTD_CCtx *zstd, const struct buffer *part, ZSTD_EndDirective then,
			  struct buffer *out)
{
	ZSTD_inBuffer in = { .src = part->at, .size = part->len };
	size_t pending;

	do {
		ZSTD_outBuffer room;

		vec_reserve(out, out->len + ZSTD_compressBound(part->len) + OWN_BLOCK_MIN);
		room = (ZSTD_outBuffer){ out->at, out->room, out->len };
		pending = ZSTD_compressStream2(zstd, &room, &in, then);
		/* With valid parameters it fails only for lack of memory. */
		if (ZSTD_isError(pending))
			out_of_memory();
		out->len = room.pos;
	} while (in.pos < in.size || (pending && then != ZSTD_e_continue));
}

static void header_store(const struct chunk_header *header, u8 *bytes)
{
	u32 words[HEADER_WORDS] = { CHUNK_SYNC,	       header->kind,	 header->first_id,
				    header->count,     header->raw_size, header->stored_size,
				    header->stored_crc };

	array_for_each(word, words)
		*word = htole32(*word);
	words[HEADER_WORDS - 1] = htole32(crc32(0, (u8 *)words, HEADER_CHECKED_SIZE));
	memcpy(bytes, words, sizeof(words));
}

void chunk_pack(struct chunk_builder *builder, ZSTD_CCtx *zstd, struct buffer *out)
{
	struct chunk_header header = { builder->kind, builder->first_id, builder->count };
	size_t header_at = out->len, stored_at = header_at + CHUNK_HEADER_SIZE;
	AUTO_BUFFER sizes = {};

	array_for_each(column, builder->columns) {
		buffer_put_varint(&sizes, column->low.len);
		buffer_put_varint(&sizes, column->high.len);
		header.raw_size += column->low.len + column->high.len;
	}
	header.raw_size += sizes.len;

	vec_extend(out, CHUNK_HEADER_SIZE);
	ZSTD_CCtx_setPledgedSrcSize(zstd, header.raw_size);
	compress_part(zstd, &sizes, ZSTD_e_continue, out);
	array_for_each(column, builder->columns) {
		struct buffer *parts[] = { &column->low, &column->high };

		array_for_each(part, parts) {
			if ((*part)->len)
				compress_part(zstd, *part,
					      (*part)->len < OWN_BLOCK_MIN ? ZSTD_e_continue :
									     ZSTD_e_flush,
					      out);
			(*part)->len = 0;
		}
		column->newest = 0;
	}
	compress_part(zstd, &(struct buffer){}, ZSTD_e_end, out);

	header.stored_size = out->len - stored_at;
	header.stored_crc = crc32(0, out->at + stored_at, header.stored_size);
	header_store(&header, out->at + header_at);
	if (builder->first_id)
		builder->first_id += builder->count;
	builder->count = 0;
}

void chunk_builder_free(struct chunk_builder *builder)
{
	array_for_each(column, builder->columns) {
		vec_free(&column->low);
		vec_free(&column->high);
	}
}

bool chunk_header_parse(const u8 *bytes, struct chunk_header *header)
{
	struct cursor cursor = cursor_over(bytes, CHUNK_HEADER_SIZE, false);

	if (cursor_u32(&cursor) != CHUNK_SYNC)
		return false;
	header->kind = cursor_u32(&cursor);
	header->first_id = cursor_u32(&cursor);
	header->count = cursor_u32(&cursor);
	header->raw_size = cursor_u32(&cursor);
	header->stored_size = cursor_u32(&cursor);
	header->stored_crc = cursor_u32(&cursor);
	return cursor_u32(&cursor) == crc32(0, bytes, HEADER_CHECKED_SIZE) &&
	       header->count <= CHUNK_ENTRIES_MAX && header->raw_size <= CHUNK_SIZE_MAX &&
	       header->stored_size <= CHUNK_SIZE_MAX;
}

bool chunk_intact(const struct chunk_header *header, const u8 *stored)
{
	return crc32(0, stored, header->stored_size) == header->stored_crc;
}

bool chunk_unpack(struct chunk *chunk, const u8 *stored)
{
	size_t size = chunk->header.raw_size;
	u64 sizes[2 * CHUNK_COLUMNS_MAX], *next = sizes;
	struct cursor raw;

	chunk->raw = xreallocarray(NULL, size, 1);
	if (ZSTD_decompress(chunk->raw, size, stored, chunk->header.stored_size) != size)
		return false;
	raw = cursor_over(chunk->raw, size, false);
	array_for_each(part_size, sizes)
		*part_size = cursor_varint(&raw);
	array_for_each(column, chunk->columns) {
		column->low = cursor_slice(&raw, *next++);
		column->high = cursor_slice(&raw, *next++);
		column->newest = 0;
	}
	return !raw.failed;
}

bool chunk_sound(const struct chunk *chunk)
{
	array_for_each(column, chunk->columns)
		if (column->low.failed || column->high.failed)
			return false;
	return true;
}

void chunk_free(struct chunk *chunk)
{
	free(steal(chunk->raw));
}
