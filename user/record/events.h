/* SPDX-License-Identifier: GPL-2.0 */
/* Event names, as perf and libpfm4 spell them. */
#ifndef RECORD_EVENTS_H
#define RECORD_EVENTS_H

#include <linux/perf_event.h>
#include <stdio.h>

#include "record/sampler.h"

/*
 * Adds the events of one -e argument, such as "cycles:k,r01c2", leaving the rate at 0 unless the
 * text gives one.
 */
struct error *events_parse(const char *text, struct event_specs *events);
void events_free(struct event_specs *events);

/* Inline, so that the reporter can ask without linking libpfm4. */
static inline bool event_is_time(const struct event_spec *event)
{
	return event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CPU_CLOCK ||
						     event->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* What this machine can sample, for --list-events. */
void events_list(FILE *out);

#endif
