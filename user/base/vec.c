// SPDX-License-Identifier: GPL-2.0
#include "base/vec.h"

void vec_grow(struct vec *vec, size_t item_size, size_t room)
{
	vec->room = max(room, vec->room + vec->room / 2 + 4);
	vec->at = xreallocarray(vec->at, vec->room, item_size);
}

void *vec_splice_items(struct vec *vec, size_t item_size, size_t index, size_t removed,
		       size_t added)
{
	size_t len = vec->len - removed + added;
	char *first;

	if (!vec->at || len > vec->room)
		vec_grow(vec, item_size, len);
	first = (char *)vec->at + index * item_size;
	memmove(first + added * item_size, first + removed * item_size,
		(vec->len - index - removed) * item_size);
	vec->len = len;
	return memset(first, 0, added * item_size);
}
