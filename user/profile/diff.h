/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of a comparison. Each input is one run, and a side's figure is its runs' mean. */
#ifndef PROFILE_DIFF_H
#define PROFILE_DIFF_H

#include "profile/diff_items.h"
#include "profile/noise.h"

struct diff_event {
	const struct profile_event *event[SIDES];
};

struct diff_events {
	struct diff_event *at;
	size_t len, room;
};

/* Those that every input of both sides recorded. Fails if there are none. */
struct error *diff_events_find(const struct matching *matching, struct diff_events *events);

/* Turns a side's periods, summed over its inputs, into seconds or events in one run. */
double diff_scale(const struct profile *profile, const struct profile_event *event);

struct diff_row {
	const struct diff_item *item;
	struct estimate estimate;
};

struct diff {
	struct estimate total; /* of all the rows */
	double whole[SIDES]; /* what counts as 100% */
	double step; /* the least that one sample adds to a figure */
	VEC(struct diff_row)
	rows; /* with samples: the significant first, by the size of the change */
};

/* Figures are seconds or events, or with @shares percentages of each run's whole. */
void diff_compute(const struct matching *matching, const struct diff_items *items,
		  const struct diff_event *event, bool shares, struct diff *diff);
void diff_free(struct diff *diff);

#endif
