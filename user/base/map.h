/* SPDX-License-Identifier: GPL-2.0 */
/* A hash table from any u64 to a non-zero number or pointer. All zeroes is an empty one. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/core.h"

struct map_entry {
	u64 key;
	union {
		u64 value; /* 0: the slot is free */
		void *pointer;
	};
};

struct map {
	struct map_entry *slots;
	size_t len, room; /* room is a power of two */
};

static inline size_t map_home(const struct map *map, u64 key)
{
	return (key * 0x9e3779b97f4a7c15ULL) >> (64 - __builtin_ctzll(map->room));
}

/* The slot of @key, or the free one where it would go. */
static inline struct map_entry *map_probe(const struct map *map, u64 key)
{
	size_t slot = map_home(map, key);

	while (map->slots[slot].value && map->slots[slot].key != key)
		slot = (slot + 1) & (map->room - 1);
	return &map->slots[slot];
}

/* 0 if the key is absent. */
static inline u64 map_get(const struct map *map, u64 key)
{
	return map->len ? map_probe(map, key)->value : 0;
}

static inline void *map_get_pointer(const struct map *map, u64 key)
{
	return map->len ? map_probe(map, key)->pointer : NULL;
}

/* Finds or adds @key. A new entry has value 0, which the caller must replace at once. */
struct map_entry *map_insert(struct map *map, u64 key);
void map_remove(struct map *map, u64 key);
void map_free(struct map *map); /* leaves it empty and usable */

static inline u64 map_key_pair(u32 high, u32 low)
{
	return (u64)high << 32 | low;
}

struct map_entry *map_next(const struct map *map, struct map_entry *previous);

#define map_for_each(entry, map) \
	for (struct map_entry *entry = map_next(map, NULL); entry; entry = map_next(map, entry))

#endif
