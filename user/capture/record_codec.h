/* SPDX-License-Identifier: GPL-2.0 */
/* Records to bytes and back. Each is preceded by its length, so later fields can be added. */
#ifndef CAPTURE_RECORD_CODEC_H
#define CAPTURE_RECORD_CODEC_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "capture/schema.h"

void record_encode(const struct schema *schema, const void *record, struct buffer *out);

/* Where decoded strings and lists go, and how many bytes all definitions may still take. */
struct record_store {
	struct capture *capture;
	struct arena arena;
	s64 allowance; /* negative once it has been overrun */
};

static inline bool record_store_charge(struct record_store *store, size_t size)
{
	store->allowance -= size;
	return store->allowance >= 0;
}

/* Fills the zeroed @record. An ID outside its table becomes 0. Failure is left in @in. */
void record_decode(const struct schema *schema, struct cursor *in, struct record_store *store,
		   void *record);

#endif
