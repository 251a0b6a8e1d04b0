// SPDX-License-Identifier: GPL-2.0
#include "base/map.h"

#include "base/alloc.h"

static void map_grow(struct map *map)
{
	struct map grown = { .len = map->len, .room = map->room ? 2 * map->room : 8 };

	grown.slots = xcalloc(grown.room, sizeof(*grown.slots));
	map_for_each(entry, map)
		*map_probe(&grown, entry->key) = *entry;
	free(map->slots);
	*map = grown;
}

struct map_entry *map_insert(struct map *map, u64 key)
{
	struct map_entry *entry;

	if (unlikely(3 * map->len >= 2 * map->room))
		map_grow(map);
	entry = map_probe(map, key);
	if (!entry->value) {
		entry->key = key;
		map->len++;
	}
	return entry;
}

void map_remove(struct map *map, u64 key)
{
	size_t mask = map->room - 1, hole;

	if (!map_get(map, key))
		return;
	hole = map_probe(map, key) - map->slots;
	/* Entries that probed past the hole move into it, or they could not be found again. */
	for (size_t slot = (hole + 1) & mask; map->slots[slot].value; slot = (slot + 1) & mask) {
		size_t home = map_home(map, map->slots[slot].key);

		if (((slot - home) & mask) >= ((slot - hole) & mask)) {
			map->slots[hole] = map->slots[slot];
			hole = slot;
		}
	}
	map->slots[hole] = (struct map_entry){};
	map->len--;
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){};
}

struct map_entry *map_next(const struct map *map, struct map_entry *previous)
{
	for (size_t slot = previous ? previous - map->slots + 1 : 0; slot < map->room; slot++)
		if (map->slots[slot].value)
			return &map->slots[slot];
	return NULL;
}
