/* SPDX-License-Identifier: GPL-2.0 */
/* One event of a recording: its kernel counters and rings. Callers hold the recording's lock. */
#ifndef KPROFX_COUNTER_H
#define KPROFX_COUNTER_H

#include <linux/cpumask.h>
#include <linux/netlink.h>

#include "sample.h"

/* A kernel counter, and the totals of those that it has replaced. */
struct counter {
	struct perf_event *event;
	u64 value, enabled, running;
};

/**
 * struct counter_set - an event on all of its CPUs or tasks
 * @attr: the event, built from checked fields only
 * @sampler: what its overflows do
 * @index: its number in the recording
 * @ring_size: as requested
 * @cpus: where it may run, offline CPUs included
 * @per_task: whether @counters has one for each task, and not one for each CPU number
 * @nr_counters: length of @counters
 * @counters: a task's counter is bound to no CPU, and writes to the ring of the one it runs on
 */
struct counter_set {
	struct perf_event_attr attr;
	struct sampler sampler;
	u32 index;
	u32 ring_size;
	cpumask_var_t cpus;
	bool per_task;
	unsigned int nr_counters;
	struct counter *counters;
};

int counter_set_check(struct counter_set *set, struct netlink_ext_ack *extack);
int counter_set_start_cpus(struct counter_set *set, bool all, struct netlink_ext_ack *extack);
int counter_set_start_tasks(struct counter_set *set, const u32 *tids, unsigned int nr_tids,
			    struct netlink_ext_ack *extack);
void counter_set_resume(struct counter_set *set, unsigned int cpu);
void counter_set_stop(struct counter_set *set);
void counter_set_free(struct counter_set *set);

bool counter_set_read(struct counter_set *set, u32 cpu, struct kprofx_counts *counts);

static inline struct ring *counter_set_ring(const struct counter_set *set, unsigned int cpu)
{
	return per_cpu_ptr(set->sampler.rings, cpu);
}

/* Tells the sender which event and CPU a refusal is about. */
static inline void counter_blame(struct netlink_ext_ack *extack, u32 event, u32 cpu)
{
	struct kprofx_culprit culprit = { .event = event, .cpu = cpu };

	memcpy(extack->cookie, &culprit, sizeof(culprit));
	extack->cookie_len = sizeof(culprit);
}

#endif
