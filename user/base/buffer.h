/* SPDX-License-Identifier: GPL-2.0 */
/* Bytes being put together; base/cursor.h takes them apart. All zeroes is an empty buffer. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/vec.h"

#define VARINT_MAX 10

struct buffer {
	u8 *at;
	size_t len, room;
};

#define AUTO_BUFFER CLEANUP(vec_free) struct buffer

static inline void buffer_put(struct buffer *buffer, const void *data, size_t size)
{
	if (!size)
		return;
	vec_reserve(buffer, buffer->len + size);
	memcpy(buffer->at + buffer->len, data, size);
	buffer->len += size;
}

static inline void buffer_puts(struct buffer *buffer, const char *text)
{
	buffer_put(buffer, text, strlen(text));
}

PRINTF(2, 3) void buffer_printf(struct buffer *buffer, const char *format, ...);

/* LEB128: seven bits a byte, lowest first. */
static inline void buffer_put_varint(struct buffer *buffer, u64 value)
{
	vec_reserve(buffer, buffer->len + VARINT_MAX);
	for (; value >= 0x80; value >>= 7)
		buffer->at[buffer->len++] = value | 0x80;
	buffer->at[buffer->len++] = value;
}

#endif
