// SPDX-License-Identifier: GPL-2.0
#include "ingest/frames.h"

#include <elf.h>

/* Stray addresses have no natural bound. Forgetting them costs only a second definition. */
#define CACHED_LOCATIONS_MAX (1 << 20)

u32 symbol_define(struct writer *writer, u32 object, struct table_symbol *symbol)
{
	bool local = symbol->binding == STB_LOCAL;

	if (!symbol->id)
		symbol->id = writer_define(
			writer, RECORD_SYMBOL,
			&(struct symbol){
				.object = object,
				.flags = (symbol->size_exact ? SYMBOL_SIZE_EXACT : 0) |
					 (local ? SYMBOL_LOCAL : 0),
				.address = symbol->address,
				.size = symbol->size,
				.name = symbol->name,
				.file = local ? symbol->file : NULL,
			});
	return symbol->id;
}

u32 location_cache_add(struct location_cache *cache, struct writer *writer, u32 object,
		       struct table_symbol *symbol, u64 address, u32 flags)
{
	struct map *map = flags & LOCATION_RETURN ? &cache->returns : &cache->exact;
	struct location location = {
		.address = address,
		.object = object,
		.symbol = symbol ? symbol_define(writer, object, symbol) : 0,
		.flags = flags,
	};
	u32 id = writer_location(writer, &location, symbol ? symbol->address : 0);

	if (map->len >= CACHED_LOCATIONS_MAX)
		map_free(map);
	map_insert(map, address)->value = id;
	return id;
}

void location_cache_free(struct location_cache *cache)
{
	map_free(&cache->exact);
	map_free(&cache->returns);
}

static u32 marker_location(u32 *id, struct writer *writer, u32 marker)
{
	if (!*id)
		*id = writer_location(writer, &(struct location){ .flags = marker }, 0);
	return *id;
}

u32 unknown_location(struct unknown_locations *unknown, struct writer *writer, u64 address,
		     u32 flags)
{
	struct location_cache *cache = &unknown->kernel;

	if (flags & LOCATION_CUT)
		return marker_location(&unknown->cut, writer, LOCATION_CUT);
	if (flags & LOCATION_MISSING_CALLER)
		return marker_location(&unknown->missing_caller, writer, LOCATION_MISSING_CALLER);
	if (flags & LOCATION_GUEST)
		cache = &unknown->guest;
	else if (flags & LOCATION_USER)
		cache = &unknown->user;
	return location_cache_get(cache, address, flags) ?:
		       location_cache_add(cache, writer, 0, NULL, address, flags);
}

void unknown_locations_free(struct unknown_locations *unknown)
{
	location_cache_free(&unknown->kernel);
	location_cache_free(&unknown->user);
	location_cache_free(&unknown->guest);
	*unknown = (struct unknown_locations){};
}
