/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers as people type them. Space around a value is ignored. */
#ifndef BASE_PARSE_H
#define BASE_PARSE_H

#include "base/error.h"
#include "base/vec.h"

struct number_list {
	u32 *at;
	size_t len, room;
};

/* "4000", "0x10", "4k", "2.5M", "1e6": suffixes are powers of 1000. */
struct error *parse_count(const char *text, u64 *count);

/* "64K", "1.5MiB", "4096B": suffixes are powers of 1024. A bare number counts in @bare_unit. */
struct error *parse_size(const char *text, u64 bare_unit, u64 *bytes);

/* "2", "0.5", "250ms", "2min": a bare number is seconds. */
struct error *parse_duration(const char *text, u64 *ns);

/* "5", "0.5%": from 0 to @highest. */
struct error *parse_percent(const char *text, double highest, double *percent);

/* "0,2-3": adds numbers up to @highest to @list, which stays sorted and free of repeats. */
struct error *parse_number_list(const char *text, u32 highest, struct number_list *list);

void number_list_sort(struct number_list *list); /* and drops repeats */
bool number_list_has(const struct number_list *list, u32 number);

#endif
