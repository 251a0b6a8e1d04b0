/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which samples count. All zeroes keeps everything. A sample must pass every filter that is set,
 * and passes one if it matches any of its values.
 */
#ifndef PROFILE_FILTER_H
#define PROFILE_FILTER_H

#include "base/parse.h"

struct profile;

/* Owns its words. */
struct word_list {
	char **at;
	size_t len, room;
};

struct filter {
	struct word_list objects, symbols; /* where the sample itself is */
	struct word_list under; /* objects or functions anywhere on its stack */
	struct word_list comms, events;
	struct number_list pids, tids, cpus;

	bool timed;
	bool from_given, until_given; /* "--time A" names a moment: it has no end */
	bool absolute; /* on the samples' clock, and not since the recording began */
	u64 from_ns, until_ns;

	bool limited;
	u64 limit; /* parts per million; views leave out rows below it */
};

/* Splits at commas, but for those inside the brackets of a C++ name, and drops outer space. */
struct error *word_list_add(struct word_list *list, const char *text);
void word_list_free(struct word_list *list);

struct error *filter_set_time(struct filter *filter, const char *text);
struct error *filter_set_limit(struct filter *filter, const char *text);
void filter_free(struct filter *filter);

bool filter_keeps_event(const struct filter *filter, const char *name);
bool filter_picks_code(const struct filter *filter); /* by --object or --symbol */

/* A step of profile_create(): works out which functions, frames, threads and times pass. */
void filter_apply(struct profile *profile);

/* Refuses a name that the profile does not have, and suggests near ones. */
struct error *filter_check(const struct profile *profile);

#endif
