/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPROFX_RECORDING_H
#define KPROFX_RECORDING_H

#include <linux/mutex.h>

#include "counter.h"
#include "doorbell.h"
#include "layout.h"

/**
 * struct recording - what one socket has started
 * @node: in the list of recordings
 * @sock: the owner. Its port ID may pass to another socket before we hear that it has closed.
 * @pid_ns: of the task that started it
 * @doorbell: wakes the owner
 * @layouts: its layout events
 * @hotplug_node: its instance of the CPU hotplug state
 * @hotplug_work: resumes sampling on @came_online
 * @came_online: CPUs that wait for @hotplug_work
 * @lock: guards @sampling and @sets, and makes its holder the rings' reader
 * @sampling: between START and STOP
 * @nr_sets: events
 * @sets: their counters
 *
 * Only the closing of its socket ends a recording, so a request can use it without a reference.
 */
struct recording {
	struct list_head node;
	struct sock *sock;
	struct pid_namespace *pid_ns;
	struct doorbell doorbell;
	struct layout_queue layouts;
	struct hlist_node hotplug_node;
	struct work_struct hotplug_work;
	cpumask_var_t came_online;
	struct mutex lock; /* see above */
	bool sampling;
	unsigned int nr_sets;
	struct counter_set sets[];
};

/* Tasks, or else each counter set's CPUs. */
struct recording_target {
	const u32 *tids;
	unsigned int nr_tids;
	bool all_cpus;
};

int recording_init(void);
void recording_exit(void);

struct recording *recording_create(const struct sk_buff *request, unsigned int nr_sets,
				   struct netlink_ext_ack *extack);
void recording_destroy(struct recording *rec);

int recording_start(struct recording *rec, const struct recording_target *target,
		    struct netlink_ext_ack *extack);
void recording_stop(struct recording *rec);

struct recording *recording_of(const struct sk_buff *request, struct netlink_ext_ack *extack);

#endif
