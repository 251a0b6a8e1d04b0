/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads untrusted bytes. A read past the end gives zero and sets @failed, so a parser reads all its
 * fields and checks once.
 */
#ifndef BASE_CURSOR_H
#define BASE_CURSOR_H

#include <endian.h>
#include <string.h>

#include "base/core.h"

#define HOST_BIG_ENDIAN (__BYTE_ORDER == __BIG_ENDIAN)

struct cursor {
	const u8 *at;
	size_t left;
	bool big_endian;
	bool failed;
};

static inline struct cursor cursor_over(const void *data, size_t size, bool big_endian)
{
	return (struct cursor){ .at = data, .left = size, .big_endian = big_endian };
}

/* The next @size bytes, or NULL. */
static inline const void *cursor_take(struct cursor *cursor, u64 size)
{
	const u8 *start = cursor->at;

	if (unlikely(size > cursor->left)) {
		cursor->failed = true;
		cursor->left = 0;
		return NULL;
	}
	if (size)
		cursor->at += size;
	cursor->left -= size;
	return start;
}

/* A cursor over the next @size bytes. */
static inline struct cursor cursor_slice(struct cursor *cursor, u64 size)
{
	struct cursor slice = cursor_over(cursor_take(cursor, size), size, cursor->big_endian);

	if (cursor->failed)
		slice = (struct cursor){ .failed = true };
	return slice;
}

static inline u8 cursor_u8(struct cursor *cursor)
{
	const u8 *byte = cursor_take(cursor, 1);

	return byte ? *byte : 0;
}

#define DEFINE_CURSOR_READ(bits)                                                         \
	static inline u##bits cursor_u##bits(struct cursor *cursor)                      \
	{                                                                                \
		const void *bytes = cursor_take(cursor, (bits) / 8);                     \
		u##bits value = 0;                                                       \
                                                                                         \
		if (bytes)                                                               \
			memcpy(&value, bytes, sizeof(value));                            \
		return cursor->big_endian ? be##bits##toh(value) : le##bits##toh(value); \
	}

DEFINE_CURSOR_READ(16)
DEFINE_CURSOR_READ(32)
DEFINE_CURSOR_READ(64)

static inline u64 cursor_varint(struct cursor *cursor)
{
	u64 value = 0;

	for (unsigned int shift = 0; shift < 64; shift += 7) {
		u8 byte = cursor_u8(cursor);

		value |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	cursor->failed = true;
	return 0;
}

/* A string that ends in a NUL, or "". */
static inline const char *cursor_string(struct cursor *cursor)
{
	size_t length = cursor->left ? strnlen((const char *)cursor->at, cursor->left) : 0;

	return cursor_take(cursor, length + 1) ?: "";
}

#endif
