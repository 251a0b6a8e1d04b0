/* SPDX-License-Identifier: GPL-2.0 */
/* One sample's chain of locations while it is put together, and the locations that objects share. */
#ifndef INGEST_FRAMES_H
#define INGEST_FRAMES_H

#include "base/map.h"
#include "base/vec.h"
#include "capture/writer.h"
#include "symbols/table.h"

/* Location IDs, innermost first. */
struct frames {
	u32 *at;
	size_t len, room;
};

/* The locations written so far for one object. All zeroes is an empty one. */
struct location_cache {
	struct map exact, returns;
};

/* 0 if the address has none yet. Of @flags, only LOCATION_RETURN tells locations apart. */
static inline u32 location_cache_get(const struct location_cache *cache, u64 address, u32 flags)
{
	return map_get(flags & LOCATION_RETURN ? &cache->returns : &cache->exact, address);
}

/*
 * Writes and remembers the location of @address in @object, which is 0 if unknown. @symbol covers
 * its instruction, or is NULL.
 */
u32 location_cache_add(struct location_cache *cache, struct writer *writer, u32 object,
		       struct table_symbol *symbol, u64 address, u32 flags);
void location_cache_free(struct location_cache *cache);

/* The symbol's ID in the capture. It is written the first time, and the ID kept in @symbol. */
u32 symbol_define(struct writer *writer, u32 object, struct table_symbol *symbol);

/* Locations without an object. All zeroes is ready for use. */
struct unknown_locations {
	struct location_cache kernel, user, guest;
	u32 cut, missing_caller;
};

/* With LOCATION_CUT or LOCATION_MISSING_CALLER in @flags, gives that marker. */
u32 unknown_location(struct unknown_locations *unknown, struct writer *writer, u64 address,
		     u32 flags);
void unknown_locations_free(struct unknown_locations *unknown);

#endif
