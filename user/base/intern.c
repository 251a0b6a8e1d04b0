// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"

#include <zlib.h>

u32 intern_bytes(struct intern *intern, const void *data, size_t size)
{
	/* Strings with one checksum take the keys that follow it. */
	for (u64 key = map_key_pair(crc32_z(0, data, size), 0);; key++) {
		struct map_entry *entry = map_insert(&intern->by_hash, key);
		const struct interned *item;

		if (!entry->value) {
			vec_push(&intern->items,
				 (struct interned){ arena_memdup(&intern->arena, data, size),
						    size });
			return entry->value = intern->items.len;
		}
		item = &intern->items.at[entry->value - 1];
		if (item->size == size && (!size || !memcmp(item->data, data, size)))
			return entry->value;
	}
}

void intern_free(struct intern *intern)
{
	map_free(&intern->by_hash);
	vec_free(&intern->items);
	arena_free(&intern->arena);
}
