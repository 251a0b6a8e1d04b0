/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers for people to read, the same in every locale: printf("%s", figure_count(n).text). */
#ifndef VIEW_FIGURE_H
#define VIEW_FIGURE_H

#include "profile/profile.h"

struct figure {
	char text[64];
};

struct figure figure_count(u64 count); /* 1,234,567 */
struct figure figure_things(u64 count, const char *thing); /* 1 sample, 2 samples */
struct figure figure_fixed(u64 value, unsigned int decimals); /* 1234 with 2 is 12.34 */
struct figure figure_percent(u64 part, u64 whole); /* 12.34% */
struct figure figure_limit(u64 parts_per_million); /* 0.5% */
struct figure figure_duration(u64 ns); /* 1.234 s, 5.678 ms, 910 us */
struct figure figure_bytes(u64 bytes); /* 15.6 GiB */

/* Seconds with six decimals since the recording began, as --time takes them. */
struct figure figure_moment(const struct input *input, u64 time_ns);

/* Seconds, with enough decimals to show one sample, or a count of events. */
struct figure figure_period(const struct profile_event *event, u64 period);

/* Without printf(), for views with millions of rows. They return the end, and add no NUL. */
char *put_decimal(char *to, u64 value, unsigned int min_digits);
char *put_hex(char *to, u64 value, unsigned int min_digits);

#endif
