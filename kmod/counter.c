// SPDX-License-Identifier: GPL-2.0
#include <linux/percpu.h>
#include <linux/pid.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "access.h"
#include "counter.h"

/* The kernel's timer goes no faster, whatever period the samples claim. */
#define MIN_CLOCK_PERIOD_NS 10000

/*
 * Other PMUs take pointers in their config, or have registers that belong to no task. Only a core
 * PMU accepts a generic event that names it.
 */
static bool is_core_pmu(u32 type)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = (u64)type << PERF_PMU_TYPE_SHIFT | PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
	};
	struct perf_event *event = perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);

	if (IS_ERR(event))
		return false;
	perf_event_release_kernel(event);
	return true;
}

static bool is_allowed(const struct perf_event_attr *attr)
{
	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
	case PERF_TYPE_HW_CACHE:
	case PERF_TYPE_RAW:
		return true;
	case PERF_TYPE_SOFTWARE:
		return attr->config == PERF_COUNT_SW_CPU_CLOCK ||
		       attr->config == PERF_COUNT_SW_TASK_CLOCK;
	default:
		return attr->type >= PERF_TYPE_MAX && is_core_pmu(attr->type);
	}
}

int counter_set_check(struct counter_set *set, struct netlink_ext_ack *extack)
{
	const struct perf_event_attr *attr = &set->attr;

	if (!is_allowed(attr))
		return refuse(
			extack, -EOPNOTSUPP,
			"kprofx.ko samples only CPU events and clocks; try cycles or cpu-clock");
	if (attr->exclude_user && attr->exclude_kernel)
		return refuse(extack, -EINVAL, "user and kernel mode are both excluded; keep one");
	if (attr->freq && (!attr->sample_freq || attr->sample_freq > KPROFX_MAX_FREQUENCY))
		return refuse(extack, -ERANGE,
			      "the frequency is out of range; choose 1 to 100000 Hz");
	if (!attr->freq && (s64)attr->sample_period <= 0)
		return refuse(extack, -ERANGE, "the period is out of range; choose 1 to 2^63 - 1");
	if (!attr->freq && attr->type == PERF_TYPE_SOFTWARE &&
	    attr->sample_period < MIN_CLOCK_PERIOD_NS)
		return refuse(extack, -ERANGE,
			      "the period is too short for a clock; choose at least 10000 ns");
	return 0;
}

static int counter_open(struct counter_set *set, struct counter *counter, int cpu,
			struct task_struct *task)
{
	struct perf_event_attr attr = set->attr;
	struct perf_event *event;

	/* A guest's addresses would pass for the host's. Not every PMU can leave them out. */
	attr.exclude_guest = 1;
	event = perf_event_create_kernel_counter(&attr, cpu, task, sample_overflow, &set->sampler);
	if (event == ERR_PTR(-EINVAL) || event == ERR_PTR(-EOPNOTSUPP)) {
		attr.exclude_guest = 0;
		event = perf_event_create_kernel_counter(&attr, cpu, task, sample_overflow,
							 &set->sampler);
	}
	if (IS_ERR(event))
		return PTR_ERR(event);

	/* Only the system call checks this. */
	if (event->pmu->capabilities & PERF_PMU_CAP_NO_INTERRUPT) {
		perf_event_release_kernel(event);
		return -EOPNOTSUPP;
	}
	counter->event = event;
	return 0;
}

static void counter_add_to(const struct counter *counter, struct kprofx_counts *counts)
{
	u64 enabled = 0, running = 0;

	if (counter->event)
		counts->value += perf_event_read_value(counter->event, &enabled, &running);
	counts->value += counter->value;
	counts->enabled += counter->enabled + enabled;
	counts->running += counter->running + running;
}

/* When this returns, no handler is running for the counter or its inherited copies. */
static void counter_close(struct counter *counter)
{
	struct kprofx_counts total = {};

	if (!counter->event)
		return;
	perf_event_disable(counter->event);
	counter_add_to(counter, &total);
	perf_event_release_kernel(counter->event);
	*counter = (struct counter){
		.value = total.value,
		.enabled = total.enabled,
		.running = total.running,
	};
}

static int explain(struct counter_set *set, u32 cpu, int err, struct netlink_ext_ack *extack)
{
	counter_blame(extack, set->index, cpu);
	switch (err) {
	case -ENOMEM:
		return refuse(extack, err, "there is no memory for the rings; choose smaller ones");
	case -EBUSY:
	case -ENOSPC:
		return refuse(extack, -EBUSY, "the PMU is in use; stop its other user");
	case -EACCES:
	case -EPERM:
		return refuse(extack, -EPERM, "the kernel denies the event; check security policy");
	}
	if (cpu != KPROFX_NONE && !cpu_active(cpu)) {
		counter_blame(extack, KPROFX_NONE, cpu);
		return refuse(extack, -ENODEV, "it is offline; bring it online or leave it out");
	}
	return refuse(extack, -EOPNOTSUPP, "this machine cannot sample it; try cpu-clock");
}

static int counter_set_alloc(struct counter_set *set, unsigned int nr_counters)
{
	unsigned int cpu;

	set->sampler.rings = alloc_percpu(struct ring);
	set->counters = kvcalloc(nr_counters, sizeof(*set->counters), GFP_KERNEL);
	if (!set->sampler.rings || !set->counters)
		return -ENOMEM;
	set->nr_counters = nr_counters;
	for_each_possible_cpu(cpu)
		counter_set_ring(set, cpu)->stats.ring = (struct kprofx_ring_id){ set->index, cpu };
	return 0;
}

/* Rings are made only for CPUs that have been online: many more may be possible. */
static int counter_set_add_cpu(struct counter_set *set, unsigned int cpu)
{
	struct ring *ring = counter_set_ring(set, cpu);
	int err = 0;

	if (!ring->data)
		err = ring_alloc(ring, set->ring_size, sample_max_size(&set->sampler), cpu);
	if (err || set->per_task)
		return err;
	return counter_open(set, &set->counters[cpu], cpu, NULL);
}

/* With @all, a CPU that is offline or on its way is no error: it will be resumed. */
int counter_set_start_cpus(struct counter_set *set, bool all, struct netlink_ext_ack *extack)
{
	unsigned int cpu;
	int err;

	if (counter_set_alloc(set, nr_cpu_ids))
		return refuse_no_memory(extack);
	for_each_cpu(cpu, set->cpus) {
		err = cpu_online(cpu) ? counter_set_add_cpu(set, cpu) : -ENODEV;
		if (err && (!all || cpu_active(cpu)))
			return explain(set, cpu, err, extack);
	}
	return 0;
}

static int counter_open_task(struct counter_set *set, struct counter *counter, pid_t tid)
{
	struct task_struct *task;
	int err;

	rcu_read_lock();
	task = get_pid_task(find_vpid(tid), PIDTYPE_PID);
	rcu_read_unlock();
	if (!task)
		return -ESRCH;
	err = counter_open(set, counter, -1, task);
	put_task_struct(task);
	return err;
}

int counter_set_start_tasks(struct counter_set *set, const u32 *tids, unsigned int nr_tids,
			    struct netlink_ext_ack *extack)
{
	unsigned int cpu, i;
	bool found = false;
	int err;

	set->per_task = true;
	set->attr.inherit = 1;
	cpumask_copy(set->cpus, cpu_possible_mask);
	if (counter_set_alloc(set, nr_tids))
		return refuse_no_memory(extack);
	for_each_online_cpu(cpu) {
		err = counter_set_add_cpu(set, cpu);
		if (err)
			return explain(set, KPROFX_NONE, err, extack);
	}
	for (i = 0; i < nr_tids; i++) {
		err = counter_open_task(set, &set->counters[i], tids[i]);
		if (err && err != -ESRCH)
			return explain(set, KPROFX_NONE, err, extack);
		found |= !err;
	}
	return found ? 0 : refuse(extack, -ESRCH, "there is no such process; check its ID");
}

/* perf detaches a CPU's counters when it goes offline, and does not bring them back. */
void counter_set_resume(struct counter_set *set, unsigned int cpu)
{
	struct ring *ring = counter_set_ring(set, cpu);

	if (!cpumask_test_cpu(cpu, set->cpus))
		return;
	if (!set->per_task) {
		counter_close(&set->counters[cpu]);
		ring->clock_due = 0;
	}
	ring->stats.error = -counter_set_add_cpu(set, cpu);
	ring->stats.hotplugs++;
}

void counter_set_stop(struct counter_set *set)
{
	unsigned int i;

	for (i = 0; i < set->nr_counters; i++)
		counter_close(&set->counters[i]);
}

/* Takes a stopped set, however far its start got. */
void counter_set_free(struct counter_set *set)
{
	unsigned int cpu;

	if (set->sampler.rings) {
		for_each_possible_cpu(cpu)
			ring_free(counter_set_ring(set, cpu));
	}
	free_percpu(set->sampler.rings);
	kvfree(set->counters);
	free_cpumask_var(set->cpus);
}

/* The row of COUNTS for @cpu, which may be KPROFX_NONE. Returns false if there is none. */
bool counter_set_read(struct counter_set *set, u32 cpu, struct kprofx_counts *counts)
{
	const struct ring *ring;
	unsigned int i;

	*counts = (struct kprofx_counts){ .stats.ring = { set->index, cpu } };
	if (cpu == KPROFX_NONE) {
		for (i = 0; set->per_task && i < set->nr_counters; i++)
			counter_add_to(&set->counters[i], counts);
		return set->per_task;
	}
	if (!cpumask_test_cpu(cpu, set->cpus))
		return false;
	ring = counter_set_ring(set, cpu);
	ring_read_stats(ring, &counts->stats);
	if (!set->per_task)
		counter_add_to(&set->counters[cpu], counts);
	return ring->data || counts->stats.produced || counts->stats.hotplugs;
}
