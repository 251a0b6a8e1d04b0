/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A machine with several kinds of core has a PMU for each, and a counter that is bound to no CPU
 * counts on one of them only. So an event becomes a counter for each PMU that has it.
 */
#ifndef RECORD_EVENTS_HYBRID_H
#define RECORD_EVENTS_HYBRID_H

#include "record/sampler.h"

#define EVENT_LEAVES_OUT_CPUS "%s cannot be counted on CPUs %s, so they have no samples of it"

struct event_part {
	size_t event; /* its index among the specs */
	u32 type;
	u64 config;
	struct number_list cpus; /* empty: all */
	bool leaves_cpus_out; /* the event's parts together do not cover the machine */
};

/* All zeroes is an empty one. */
struct event_parts {
	VEC(struct event_part) all;
	struct batch warnings;
};

/* Can this process sample the event? Sets errno. */
bool event_can_sample(u32 type, u64 config);

/* Replaces @parts. @devices is SYSFS_PMU_DIR, and @can_sample is event_can_sample(). */
void events_split(const struct event_specs *events, const char *devices,
		  bool (*can_sample)(u32 type, u64 config), struct event_parts *parts);
void event_parts_free(struct event_parts *parts);

#endif
