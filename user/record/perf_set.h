/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Perf events of one record format, opened on many CPUs and tasks, with one ring a CPU. Being
 * bound to a CPU also lets the kernel pick that CPU's own PMU for a generic event.
 */
#ifndef RECORD_PERF_SET_H
#define RECORD_PERF_SET_H

#include "base/map.h"
#include "base/parse.h"
#include "perf/ring.h"

struct perf_totals {
	u64 count, enabled_ns, running_ns;
};

struct perf_set_event {
	struct perf_event_attr attr; /* clock, wake-up and read format are filled in */
	const char *name;
	struct number_list refusing_cpus; /* online, but unable to count it */
	struct perf_totals closed; /* of CPUs that went offline */
};

struct perf_set;

struct perf_set_ops {
	void (*record)(struct perf_set *set, const struct perf_record *record);
	/* @count records of @event were dropped, none of them before @since_ns. */
	void (*lost)(struct perf_set *set, u32 cpu, size_t event, u64 count, u64 since_ns);
};

/* The owner fills in the first part, and leaves the rest zero. */
struct perf_set {
	const struct perf_set_ops *ops;
	VEC(struct perf_set_event) events;
	const struct number_list *only_cpus; /* NULL or empty: all */
	const struct number_list *tids; /* with their descendants; NULL or empty: every task */
	u64 ring_size; /* is lowered if that much memory may not be locked */
	u64 largest_record;
	int doorbell; /* an epoll descriptor */

	VEC(struct perf_cpu) cpus; /* by number */
	struct map event_by_id; /* the index, plus one */
};

/* The error's code is the kernel's, or EOPNOTSUPP if no CPU can count one of the events. */
struct error *perf_set_open(struct perf_set *set);
/* Leaves the first part, so that it can be opened again. */
void perf_set_close(struct perf_set *set);

/* Before draining all the sets that share it. */
void perf_set_clear_doorbell(struct perf_set *set);

/* Hands all that is in the rings, and all losses, to the operations. */
void perf_set_drain(struct perf_set *set);

/*
 * The kernel ends a CPU's events when it goes offline. This opens them on CPUs that have come
 * online since, and says whether there were any. Events that follow tasks need none of it.
 */
bool perf_set_follow_hotplug(struct perf_set *set);

/* Stops all events, inherited ones too. */
void perf_set_disable(struct perf_set *set);
struct perf_totals perf_set_totals(const struct perf_set *set, size_t index);

static inline size_t perf_set_event_of(const struct perf_set *set, const struct perf_record *record)
{
	return set->events.len > 1 ? map_get(&set->event_by_id, record->id) - 1 : 0;
}

/* For a refusal by perf_event_open(): adds what the user can do about it. */
struct error *perf_explain_refusal(struct error *error, bool all_tasks);

#endif
