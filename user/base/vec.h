/* SPDX-License-Identifier: GPL-2.0 */
/* Growing arrays. All zeroes is an empty one. The macros evaluate the vector more than once. */
#ifndef BASE_VEC_H
#define BASE_VEC_H

#include <string.h>

#include "base/alloc.h"

#define VEC(type)                 \
	struct {                  \
		type *at;         \
		size_t len, room; \
	}

/* What every VEC() looks like to the functions behind the macros. */
struct vec {
	void *at;
	size_t len, room;
};

void vec_grow(struct vec *vec, size_t item_size, size_t room);
/* Replaces @removed items at @index by @added zeroed ones, and returns the first of those. */
NEVER_NULL void *vec_splice_items(struct vec *vec, size_t item_size, size_t index, size_t removed,
				  size_t added);

#define vec_reserve(v, count)                                                 \
	({                                                                    \
		if (unlikely((count) > (v)->room))                            \
			vec_grow((struct vec *)(v), sizeof(*(v)->at), count); \
	})

/* The item may be a compound literal, commas and all. */
#define vec_push(v, ...)                                  \
	({                                                \
		typeof(*(v)->at) pushed_ = (__VA_ARGS__); \
		vec_reserve(v, (v)->len + 1);             \
		(v)->at[(v)->len++] = pushed_;            \
	})

#define vec_splice(v, index, removed, added)                                                    \
	((typeof((v)->at))vec_splice_items((struct vec *)(v), sizeof(*(v)->at), index, removed, \
					   added))

/* Appends @count zeroed items and returns the first. */
#define vec_extend(v, count) vec_splice(v, (v)->len, 0, count)

#define vec_last(v) (&(v)->at[(v)->len - 1])

#define vec_for_each(item, v) \
	for (typeof(&*(v)->at) item = (v)->at; item && item < (v)->at + (v)->len; item++)

#define vec_sort(v, compare)                                                 \
	({                                                                   \
		if ((v)->len > 1)                                            \
			qsort((v)->at, (v)->len, sizeof(*(v)->at), compare); \
	})

/* In a vector sorted by @member: how many items have it at most @key. */
#define vec_upper_bound(v, member, key)                       \
	({                                                    \
		size_t low_ = 0, high_ = (v)->len;            \
		while (low_ < high_) {                        \
			size_t middle_ = (low_ + high_) / 2;  \
			if ((v)->at[middle_].member <= (key)) \
				low_ = middle_ + 1;           \
			else                                  \
				high_ = middle_;              \
		}                                             \
		low_;                                         \
	})

/* Takes a pointer to any VEC(), and serves as its CLEANUP(). */
static inline void vec_free(void *any_vec)
{
	struct vec *vec = any_vec;

	free(vec->at);
	*vec = (struct vec){};
}

#define AUTO_VEC(type) CLEANUP(vec_free) VEC(type)

#endif
