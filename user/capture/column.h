/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One field of all the entries of a chunk. The first byte of each number is kept apart from the
 * rest, because the compressor does better on bytes of one kind.
 */
#ifndef CAPTURE_COLUMN_H
#define CAPTURE_COLUMN_H

#include "base/buffer.h"
#include "base/cursor.h"

struct column {
	struct buffer low, high;
	u32 newest;
};

struct column_cursor {
	struct cursor low, high;
	u32 newest;
};

static inline void column_put(struct column *column, u64 value)
{
	vec_push(&column->low, (u8)(value < 0x80 ? value : value | 0x80));
	if (value >= 0x80)
		buffer_put_varint(&column->high, value >> 7);
}

static inline u64 column_get(struct column_cursor *column)
{
	u64 low = cursor_u8(&column->low);

	return low < 0x80 ? low : (low & 0x7f) | cursor_varint(&column->high) << 7;
}

/* A difference modulo 2^64 that is usually small, in either direction. */
static inline void column_put_difference(struct column *column, u64 difference)
{
	column_put(column, difference << 1 ^ -(difference >> 63));
}

static inline u64 column_get_difference(struct column_cursor *column)
{
	u64 folded = column_get(column);

	return folded >> 1 ^ -(folded & 1);
}

/* An ID is either just defined, and so close to the newest, or an old one that keeps coming up. */
static inline void column_put_id(struct column *column, u32 id)
{
	if (id <= column->newest) {
		column_put(column, (u64)id << 1);
		return;
	}
	column_put(column, (u64)(id - column->newest) << 1 | 1);
	column->newest = id;
}

static inline u32 column_get_id(struct column_cursor *column)
{
	u64 code = column_get(column);

	if (code & 1)
		column->newest += code >> 1;
	return code & 1 ? column->newest : code >> 1;
}

#endif
