/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Addresses as people paste them.
 *
 *   ffffffffc0a01234  0xFFFFFFFFC0A01234  [<ffffffffc0a01234>]     as it ran
 *   probe  probe+0x1c  probe+0x1c/0x80 [xfs]  xfs:probe+0x1c       in a function
 *   xfs:.text+0x40                                                 in a section
 *   libc.so.6:0x9a1c0  libc.so.6+0x9a1c0                           a vma
 */
#ifndef PROFILE_ADDRESS_QUERY_H
#define PROFILE_ADDRESS_QUERY_H

#include "base/vec.h"

struct address_query {
	const char *text; /* the part of the input that it was made from */
	const char *object; /* or NULL */
	const char *name; /* of a function or section; NULL for a number alone */
	u64 number; /* the address or vma, or the offset from @name */
	u64 size; /* of the function, if it was given */
	bool maybe_name; /* the number has only letters, as "add" has */
};

/* All zeroes is an empty list. */
struct address_queries {
	VEC(struct address_query) list;
	struct arena strings;
};

/* Adds the addresses in @text, which may be whole lines of a kernel's call trace. */
void address_queries_add(struct address_queries *queries, const char *text);
void address_queries_free(struct address_queries *queries);

#endif
