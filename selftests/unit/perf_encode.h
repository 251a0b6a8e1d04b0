/* SPDX-License-Identifier: GPL-2.0 */
/* Writes perf's records in either byte order, as <linux/perf_event.h> lays them out. */
#ifndef SELFTESTS_PERF_ENCODE_H
#define SELFTESTS_PERF_ENCODE_H

#include "base/buffer.h"
#include "perf/record.h"

struct encoder {
	struct buffer bytes;
	bool big_endian;
};

static inline void encoder_free(struct encoder *out)
{
	vec_free(&out->bytes);
}

static inline void patch(struct encoder *out, size_t offset, u64 value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		out->bytes.at[offset + (out->big_endian ? size - 1 - i : i)] = value >> 8 * i;
}

static inline void put(struct encoder *out, u64 value, size_t size)
{
	vec_extend(&out->bytes, size);
	patch(out, out->bytes.len - size, value, size);
}

static inline void put_pair(struct encoder *out, u32 first, u32 second)
{
	put(out, first, 4);
	put(out, second, 4);
}

static inline void put_string(struct encoder *out, const char *text)
{
	memcpy(vec_extend(&out->bytes, ALIGN_UP(strlen(text) + 1, 8)), text, strlen(text));
}

/* Returns what record_end() needs. */
static inline size_t record_begin(struct encoder *out, u32 type, u16 misc)
{
	put(out, type, 4);
	put(out, misc, 2);
	put(out, 0, 2);
	return out->bytes.len - 8;
}

static inline void record_end(struct encoder *out, size_t start)
{
	patch(out, start + 6, out->bytes.len - start, 2);
}

#endif
