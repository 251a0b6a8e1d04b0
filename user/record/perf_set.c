// SPDX-License-Identifier: GPL-2.0
#include "record/perf_set.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <time.h>

#include "base/file.h"
#include "record/sysfs_cpus.h"

#define READ_FORMAT \
	(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_LOST)

struct counter_reading {
	struct perf_totals totals;
	u64 lost;
};

struct perf_counter {
	int fd;
	size_t event;
	u64 lost; /* as far as it has been reported */
};

struct perf_cpu {
	VEC(struct perf_counter) counters; /* the first one owns the ring */
	struct perf_ring ring;
	u64 incarnation;
	u64 whole_until_ns; /* nothing older than this can have been dropped unreported */
};

static bool follows_tasks(const struct perf_set *set)
{
	return set->tids && set->tids->len;
}

static struct counter_reading counter_read(const struct perf_counter *counter)
{
	struct counter_reading reading;

	if (read(counter->fd, &reading, sizeof(reading)) != sizeof(reading))
		return (struct counter_reading){ .lost = counter->lost };
	return reading;
}

static void totals_add(struct perf_totals *sum, const struct perf_cpu *cpu, size_t event)
{
	vec_for_each(counter, &cpu->counters) {
		struct perf_totals totals;

		if (counter->event != event)
			continue;
		totals = counter_read(counter).totals;
		sum->count += totals.count;
		sum->enabled_ns += totals.enabled_ns;
		sum->running_ns += totals.running_ns;
	}
}

static struct error *counter_attach(struct perf_set *set, struct perf_cpu *cpu, int fd)
{
	/* Edge-triggered, because the descriptor of a task that has exited stays ready. */
	struct epoll_event wake = { .events = EPOLLIN | EPOLLET };

	if (cpu->ring.page) {
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, cpu->counters.at[0].fd))
			return error_errno("cannot share a perf ring");
		return NULL;
	}
	if (!perf_ring_map(&cpu->ring, fd, set->ring_size))
		return error_new(
			ENOBUFS,
			"cannot lock memory for perf rings; raise kernel.perf_event_mlock_kb or 'ulimit -l'");
	if (epoll_ctl(set->doorbell, EPOLL_CTL_ADD, fd, &wake))
		return error_errno("cannot watch a perf ring");
	return NULL;
}

static struct error *counter_open(struct perf_set *set, u32 number, size_t event, int tid)
{
	struct perf_event_attr attr = set->events.at[event].attr;
	struct perf_cpu *cpu = &set->cpus.at[number];
	u64 id;
	int fd;

	attr.inherit = tid >= 0;
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	attr.watermark = 1;
	attr.wakeup_watermark = set->ring_size / 4;
	attr.read_format = READ_FORMAT;
	/* Without a ring, records would vanish uncounted. */
	attr.disabled = 1;
	fd = perf_event_open(&attr, tid, number);
	if (fd < 0)
		return error_errno("cannot open perf event %s", set->events.at[event].name);

	vec_push(&cpu->counters, (struct perf_counter){ .fd = fd, .event = event });
	TRY(counter_attach(set, cpu, fd));
	if (ioctl(fd, PERF_EVENT_IOC_ID, &id) ||
	    (!attr.enable_on_exec && ioctl(fd, PERF_EVENT_IOC_ENABLE, 0)))
		return error_errno("cannot start perf event %s", set->events.at[event].name);
	map_insert(&set->event_by_id, id)->value = event + 1;
	return NULL;
}

/* Fails with ESRCH only if all the tasks are gone. */
static struct error *event_open(struct perf_set *set, u32 number, size_t event)
{
	bool any = false;

	if (!follows_tasks(set))
		return counter_open(set, number, event, -1);
	vec_for_each(tid, set->tids) {
		struct error *error = counter_open(set, number, event, *tid);

		if (error && error->code != ESRCH)
			return error;
		any |= !error_discard(error);
	}
	return any ? NULL : error_new(ESRCH, "the process has exited; give one that is running");
}

/* How PMUs say that an event is not theirs, or that they cannot interrupt. */
static bool is_unsupported(int code)
{
	return code == ENOENT || code == EOPNOTSUPP || code == EINVAL || code == ENODEV ||
	       code == ENXIO;
}

static struct error *cpu_open(struct perf_set *set, u32 number)
{
	if (set->cpus.len <= number)
		vec_extend(&set->cpus, number + 1 - set->cpus.len);
	/* Before opening, so that a CPU which leaves and returns meanwhile is noticed. */
	set->cpus.at[number].incarnation = sysfs_cpu_incarnation(number);
	vec_for_each(event, &set->events) {
		struct error *error = event_open(set, number, event - set->events.at);

		if (!error)
			continue;
		if (!is_unsupported(error->code))
			return error;
		if (error->code != ENODEV && set->cpus.at[number].incarnation &&
		    !number_list_has(&event->refusing_cpus, number))
			vec_push(&event->refusing_cpus, number);
		error_free(error);
	}
	return NULL;
}

static void cpu_close(struct perf_cpu *cpu)
{
	perf_ring_unmap(&cpu->ring);
	vec_for_each(counter, &cpu->counters)
		close(counter->fd);
	vec_free(&cpu->counters);
}

static bool is_wanted(const struct perf_set *set, u32 number)
{
	return !set->only_cpus || !set->only_cpus->len || number_list_has(set->only_cpus, number);
}

static bool is_counted(const struct perf_set *set, size_t event)
{
	vec_for_each(cpu, &set->cpus)
		vec_for_each(counter, &cpu->counters)
			if (counter->event == event)
				return true;
	return false;
}

static struct error *cpus_open(struct perf_set *set)
{
	CLEANUP(vec_free) struct number_list present = sysfs_present_cpus();

	/* Offline ones too: a task's events can wait there, and could not be added later. */
	vec_for_each(number, &present)
		if (is_wanted(set, *number))
			TRY(cpu_open(set, *number));
	vec_for_each(event, &set->events)
		if (!is_counted(set, event - set->events.at))
			return error_new(
				EOPNOTSUPP,
				"this machine cannot sample %s; --list-events shows what it can",
				event->name);
	return NULL;
}

struct error *perf_set_open(struct perf_set *set)
{
	vec_for_each(event, &set->events)
		event->attr.sample_id_all = 1;
	for (;;) {
		struct error *error = cpus_open(set);

		if (!error)
			return NULL;
		perf_set_close(set);
		if (error->code != ENOBUFS ||
		    set->ring_size / 2 < max(2 * set->largest_record, (u64)getpagesize()))
			return error;
		error_free(error);
		set->ring_size /= 2;
	}
}

void perf_set_close(struct perf_set *set)
{
	vec_for_each(cpu, &set->cpus)
		cpu_close(cpu);
	vec_for_each(event, &set->events)
		vec_free(&event->refusing_cpus);
	vec_free(&set->cpus);
	map_free(&set->event_by_id);
}

/* A LOST record comes only with the next record that fits, if ever. The counters know at once. */
static void cpu_report_losses(struct perf_set *set, struct perf_cpu *cpu, u64 since_ns)
{
	vec_for_each(counter, &cpu->counters) {
		u64 lost = counter_read(counter).lost;

		if (lost > counter->lost)
			set->ops->lost(set, cpu - set->cpus.at, counter->event,
				       lost - counter->lost, since_ns);
		counter->lost = lost;
	}
}

static void cpu_drain(struct perf_set *set, struct perf_cpu *cpu)
{
	u64 whole_until_ns = cpu->whole_until_ns;
	bool whole = true, told_of_loss = false;
	struct perf_event_header header;
	struct perf_record record;
	struct cursor body;

	if (!cpu->ring.page)
		return;
	perf_ring_begin(&cpu->ring);
	while (perf_ring_next(&cpu->ring, &header, &body)) {
		if (!perf_record_parse(&set->events.at[0].attr, &header, body, &record))
			continue;
		record.has_cpu = true;
		record.cpu = cpu - set->cpus.at;
		told_of_loss |= record.type == PERF_RECORD_LOST;
		cpu->whole_until_ns = record.time_ns;
		if (whole)
			whole_until_ns = record.time_ns;
		whole = perf_ring_had_room(&cpu->ring, set->largest_record);
		set->ops->record(set, &record);
	}
	/* Reading a counter interrupts its CPU, so it is done only on suspicion. */
	if (!perf_ring_end(&cpu->ring, set->largest_record) || told_of_loss)
		cpu_report_losses(set, cpu, whole_until_ns);
}

void perf_set_clear_doorbell(struct perf_set *set)
{
	struct epoll_event rung[64];

	while (epoll_wait(set->doorbell, rung, ARRAY_SIZE(rung), 0) == ARRAY_SIZE(rung))
		;
}

void perf_set_drain(struct perf_set *set)
{
	vec_for_each(cpu, &set->cpus)
		cpu_drain(set, cpu);
}

/* Says whether the CPU has new events. */
static bool cpu_follow_hotplug(struct perf_set *set, u32 number)
{
	u64 incarnation = sysfs_cpu_incarnation(number);
	struct perf_cpu *cpu = number < set->cpus.len ? &set->cpus.at[number] : NULL;

	if (cpu && cpu->incarnation == incarnation)
		return false;
	if (cpu) {
		cpu_drain(set, cpu);
		vec_for_each(event, &set->events)
			totals_add(&event->closed, cpu, event - set->events.at);
		cpu_close(cpu);
	}
	if (error_discard(cpu_open(set, number)))
		cpu_close(&set->cpus.at[number]);
	cpu = &set->cpus.at[number];
	/* sysfs shows a CPU a little before perf accepts it: try again next time. */
	if (!cpu->counters.len)
		cpu->incarnation = 0;
	return cpu->counters.len;
}

bool perf_set_follow_hotplug(struct perf_set *set)
{
	CLEANUP(vec_free) struct number_list present = {};
	bool opened = false;

	if (follows_tasks(set) || !set->cpus.len)
		return false;
	present = sysfs_present_cpus();
	vec_for_each(number, &present)
		if (is_wanted(set, *number))
			opened |= cpu_follow_hotplug(set, *number);
	return opened;
}

void perf_set_disable(struct perf_set *set)
{
	vec_for_each(cpu, &set->cpus)
		vec_for_each(counter, &cpu->counters)
			ioctl(counter->fd, PERF_EVENT_IOC_DISABLE, 0);
}

struct perf_totals perf_set_totals(const struct perf_set *set, size_t index)
{
	const struct perf_set_event *event = &set->events.at[index];
	struct perf_totals sum = event->closed;
	u64 task_time_ns = ~0ULL;

	vec_for_each(cpu, &set->cpus) {
		u64 before_ns = sum.enabled_ns;

		totals_add(&sum, cpu, index);
		if (sum.enabled_ns > before_ns)
			task_time_ns = min(task_time_ns, sum.enabled_ns - before_ns);
	}
	if (!follows_tasks(set))
		return sum;
	/*
	 * Each CPU's event is enabled whenever the task runs anywhere. If some CPUs have none, time
	 * spent there cannot be told from turns given to other events. Timers never take turns.
	 */
	if (event->attr.type == PERF_TYPE_SOFTWARE || event->refusing_cpus.len ||
	    (set->only_cpus && set->only_cpus->len) || !sum.enabled_ns)
		task_time_ns = 0;
	sum.enabled_ns = max(sum.running_ns, task_time_ns);
	return sum;
}

struct error *perf_explain_refusal(struct error *error, bool all_tasks)
{
	AUTO_FREE char *paranoid = NULL;
	int needed = all_tasks ? 0 : 2;

	if (error && error->code == EMFILE)
		return error_remedy(error, "raise 'ulimit -Hn'");
	if (!error || (error->code != EACCES && error->code != EPERM && error->code != ENOSYS))
		return error;
	paranoid = file_read_line("/proc/sys/kernel/perf_event_paranoid");
	if (!paranoid)
		return error_remedy(error, "use a kernel with CONFIG_PERF_EVENTS");
	if (!geteuid())
		return error_remedy(error, "in a container, allow perf_event_open and CAP_PERFMON");
	if (strtol(paranoid, NULL, 10) <= needed)
		return error_remedy(error, "use sudo, or profile a process of your own");
	return error_remedy(error, "use sudo, %sor lower kernel.perf_event_paranoid from %s to %d",
			    all_tasks ? "give a command to profile, " : "", paranoid, needed);
}
