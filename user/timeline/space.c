// SPDX-License-Identifier: GPL-2.0
#include "timeline/space.h"

static u64 span_end(const struct span *span)
{
	return span->start + span->size;
}

/* Ranges come from input, and must not wrap. */
static u64 size_clipped(u64 start, u64 size)
{
	return min(size, ~0ULL - start);
}

/* Makes @address a boundary, and returns the index of the first span from there on. */
static size_t space_split(struct space *space, u64 address)
{
	size_t index = address ? vec_upper_bound(space, start, address - 1) : 0;

	if (index && span_end(&space->at[index - 1]) > address) {
		struct span *upper = vec_splice(space, index, 0, 1), *lower = upper - 1;

		*upper = (struct span){ address, span_end(lower) - address, lower->owner };
		lower->size -= upper->size;
	}
	return index;
}

void space_map(struct space *space, u64 start, u64 size, void *owner)
{
	size_t first, after;
	struct span *span;

	size = size_clipped(start, size);
	if (!size)
		return;
	first = space_split(space, start);
	after = space_split(space, start + size);
	span = vec_splice(space, first, after - first, owner ? 1 : 0);
	if (owner)
		*span = (struct span){ start, size, owner };
}

void space_unmap(struct space *space, u64 start, u64 size)
{
	space_map(space, start, size, NULL);
}

void space_release(struct space *space, u64 start, u64 size, const void *owner)
{
	size_t first = space_split(space, start);

	for (size_t i = space_split(space, start + size_clipped(start, size)); i-- > first;)
		if (space->at[i].owner == owner)
			vec_splice(space, i, 1, 0);
}

void space_copy(struct space *to, const struct space *from)
{
	vec_splice(to, 0, to->len, from->len);
	if (from->len)
		memcpy(to->at, from->at, from->len * sizeof(*from->at));
}
