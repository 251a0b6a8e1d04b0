/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who owns each address of one address space, at one moment. Applying events in time order moves
 * it along the timeline. All zeroes is an empty space; vec_free() ends it.
 */
#ifndef TIMELINE_SPACE_H
#define TIMELINE_SPACE_H

#include "base/vec.h"

struct span {
	u64 start;
	u64 size;
	void *owner;
};

struct space {
	struct span *at; /* sorted and disjoint */
	size_t len, room;
};

/* The new owner takes the range from whoever had it. */
void space_map(struct space *space, u64 start, u64 size, void *owner);
void space_unmap(struct space *space, u64 start, u64 size);

/* Takes away what @owner still has of the range, and leaves later owners alone. */
void space_release(struct space *space, u64 start, u64 size, const void *owner);

void space_copy(struct space *to, const struct space *from);

static inline void *space_owner(const struct space *space, u64 address)
{
	size_t after = vec_upper_bound(space, start, address);
	const struct span *span = after ? &space->at[after - 1] : NULL;

	return span && range_contains(span->start, span->size, address) ? span->owner : NULL;
}

#endif
