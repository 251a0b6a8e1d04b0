// SPDX-License-Identifier: GPL-2.0
/* Counters and rings: who is sampled, and that every overflow is accounted for. */
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

#include "harness.h"
#include "ktap.h"

#define PERIOD NSEC_PER_MSEC
#define SLICE (20 * NSEC_PER_MSEC)

static size_t samples_on_cpu(const struct session *session, u32 cpu, u64 since)
{
	size_t count = 0;

	vec_for_each(taken, &session->samples)
		count += taken->ring.cpu == cpu && taken->sample->time >= since;
	return count;
}

static size_t samples_of(const struct session *session, u32 pid)
{
	size_t count = 0;

	vec_for_each(taken, &session->samples)
		count += taken->sample->pid == pid && taken->sample->tid == pid;
	return count;
}

static void losses_add_up_to_the_counter(void)
{
	struct netlink_event event = clock_event(PERIOD);
	SESSION session = session_start(&(struct netlink_start){
		.events = &event, .nr_events = 1, .cpus = LIST_OF(0), .ring_size = 1024 });
	struct kprofx_counts total, later;
	u64 periods, stopped, unsaid, lost = 0;

	run_on_cpu(0);
	for (int round = 0; round < 3; round++) {
		until(session_total(&session, 0).stats.lost > lost + 50)
			spin_for(SLICE);
		session_read(&session);
		REQUIRE(CHECK_EQ(session.batch.stats.len, 1));
		lost = session.batch.stats.at[0].lost;
	}
	until(session.batch.samples.len) {
		spin_for(PERIOD);
		session_read(&session);
	}
	must(netlink_stop(session.client));
	stopped = now_ns();
	session_read(&session);
	total = session_total(&session, 0);
	periods = total.stats.produced + total.stats.skipped;
	ktap_note("%zu written, %llu lost, %llu skipped; counter: %llu periods",
		  session.samples.len, total.stats.lost, total.stats.skipped, total.value / PERIOD);

	CHECK_EQ(session.samples.len + total.stats.lost, total.stats.produced);
	CHECK_EQ(total.stats.throttled, 0);
	/* A timer that is late as it is stopped never says so. The last sample bounds that. */
	unsaid = (stopped - vec_last(&session.samples)->sample->time) / PERIOD;
	CHECK(periods <= total.value / PERIOD + 1);
	CHECK(periods + unsaid + 2 >= total.value / PERIOD);
	CHECK(total.enabled && total.running == total.enabled);
	vec_for_each(taken, &session.samples)
		CHECK_EQ(taken->sample->period, PERIOD);

	spin_for(SLICE);
	later = session_total(&session, 0);
	CHECK(!memcmp(&later, &total, sizeof(total)));
	run_on_cpu(-1);
}

#define MAX_SAMPLE_RATE "/proc/sys/kernel/perf_event_max_sample_rate"

/* A rate of 1 allows one overflow a tick. Sampling must go on after each pause. */
static void throttling_is_counted(void)
{
	AUTO_FREE char *rate = file_read_line(MAX_SAMPLE_RATE);
	struct netlink_event event = clock_event(PERIOD / 4);
	struct kprofx_counts total;
	SESSION session = {};

	REQUIRE(CHECK(rate));
	write_text("1", MAX_SAMPLE_RATE);
	session = session_start(
		&(struct netlink_start){ .events = &event, .nr_events = 1, .cpus = LIST_OF(0) });
	run_on_cpu(0);
	until(session_total(&session, 0).stats.produced >= 50)
		spin_for(SLICE);
	must(netlink_stop(session.client));
	write_text(rate, MAX_SAMPLE_RATE);
	run_on_cpu(-1);

	session_read(&session);
	total = session_total(&session, 0);
	ktap_note("%llu samples, throttled %llu times", total.stats.produced,
		  total.stats.throttled);
	CHECK(total.stats.throttled >= 2);
	CHECK_EQ(session.samples.len, total.stats.produced);
	REQUIRE(CHECK_EQ(session.batch.stats.len, 1));
	CHECK_EQ(session.batch.stats.at[0].throttled, total.stats.throttled);
}

/* Returns the bytes of samples that were waiting when it rang. */
static size_t answer_doorbell(struct session *session)
{
	struct pollfd bell = { .fd = netlink_fd(session->client), .events = POLLIN };

	until(poll(&bell, 1, 0) == 1 || netlink_wants_read(session->client))
		spin_for(PERIOD);
	session_read(session);
	return session->batch.samples.len;
}

static void doorbell_rings_at_half_full(void)
{
	struct netlink_event event = clock_event(PERIOD);
	SESSION session = session_start(&(struct netlink_start){
		.events = &event, .nr_events = 1, .cpus = LIST_OF(0), .ring_size = 16384 });

	run_on_cpu(0);
	CHECK(answer_doorbell(&session) >= 16384 / 2);
	/* A sample during that READ may have rung once more, for the ring that it then emptied. */
	if (answer_doorbell(&session) < 16384 / 2)
		CHECK(answer_doorbell(&session) >= 16384 / 2);
	run_on_cpu(-1);
}

static void samples_come_in_bulk(void)
{
	struct netlink_event event = clock_event(PERIOD);
	SESSION session = session_start(
		&(struct netlink_start){ .events = &event, .nr_events = 1, .cpus = LIST_OF(0) });
	struct raw_answer answer;

	run_on_cpu(0);
	until(session_total(&session, 0).stats.produced >= 300)
		spin_for(SLICE);
	answer = raw_request(netlink_fd(session.client), KPROFX_CMD_READ, NLM_F_DUMP, NULL, 0);
	CHECK_EQ(answer.error, 0);
	CHECK(answer.bytes > 300 * sizeof(struct kprofx_sample));
	CHECK(answer.bytes / answer.datagrams > 2048);
	run_on_cpu(-1);
}

static void clock_is_monotonic_time(void)
{
	SESSION session = session_open();
	u64 before = now_ns(), time;

	must(netlink_now(session.client, &time));
	CHECK(time >= before && time <= now_ns());
}

static int spin_for_ever(void)
{
	for (;;)
		spin_for(SLICE);
	return 0;
}

static void end_child(pid_t child)
{
	kill(child, SIGKILL);
	child_wait(child);
}

static void tasks_are_followed_into_children(void)
{
	struct netlink_event events[] = { clock_event(PERIOD), clock_event(0) };
	pid_t stranger = child_start(spin_for_ever), child;
	SESSION session = {};
	size_t count;

	events[1].config = PERF_COUNT_SW_TASK_CLOCK;
	events[1].frequency = 500;
	events[1].exclude_kernel = true;
	session = session_start(&(struct netlink_start){
		.events = events, .nr_events = 2, .tasks = LIST_OF(getpid()) });
	child = child_start(spin_for_ever);
	until(samples_of(&session, child) >= 60 &&
	      session_total(&session, 1).stats.produced >= 10) {
		usleep(20000);
		session_read(&session);
	}
	must(netlink_stop(session.client));
	session_read(&session);
	count = session.samples.len;
	CHECK_EQ(samples_of(&session, child) + samples_of(&session, getpid()), count);
	CHECK(session_total(&session, 0).value >= 10 * PERIOD);
	vec_for_each(taken, &session.samples) {
		if (taken->ring.event == 1)
			CHECK(taken->sample->period == 2 * PERIOD &&
			      taken->sample->flags & KPROFX_SAMPLE_USER);
	}

	spin_for(SLICE);
	session_read(&session);
	CHECK_EQ(session.samples.len, count);
	end_child(child);
	end_child(stranger);
}

static int spin_then_exec(void)
{
	raise(SIGSTOP);
	spin_for(SLICE);
	raise(SIGSTOP);
	return execlp("sh", "sh", "-c", "while :; do /bin/true; done", NULL);
}

static void sampling_can_begin_at_exec(void)
{
	struct netlink_event event = clock_event(PERIOD);
	pid_t child = child_start(spin_then_exec);
	size_t in_exec = 0;
	SESSION session = {};

	waitpid(child, NULL, WUNTRACED);
	session = session_start(&(struct netlink_start){ .events = &event,
							 .nr_events = 1,
							 .tasks = LIST_OF(child),
							 .on_exec = true,
							 .chains = KPROFX_CHAINS_KERNEL });
	kill(child, SIGCONT);
	waitpid(child, NULL, WUNTRACED);
	CHECK_EQ(session_total(&session, 0).value, 0);
	kill(child, SIGCONT);
	until(in_exec >= 3 && in_exec < session.samples.len) {
		usleep(20000);
		session_read(&session);
		in_exec = 0;
		vec_for_each(taken, &session.samples)
			in_exec += !!(taken->sample->flags & KPROFX_SAMPLE_IN_EXEC);
	}
	vec_for_each(taken, &session.samples) {
		if (taken->sample->flags & KPROFX_SAMPLE_USER)
			CHECK(!(taken->sample->flags & KPROFX_SAMPLE_IN_EXEC));
	}
	end_child(child);
}

static int record_as_pid_one(void)
{
	struct netlink_event event = clock_event(PERIOD);
	SESSION all = session_start(&(struct netlink_start){ .events = &event, .nr_events = 1 });
	SESSION own = session_start(
		&(struct netlink_start){ .events = &event, .nr_events = 1, .tasks = LIST_OF(1) });

	until(samples_of(&all, 1) >= 10 && samples_of(&all, KPROFX_NONE) >= 10 && own.samples.len) {
		spin_for(SLICE);
		session_read(&all);
		session_read(&own);
	}
	vec_for_each(taken, &all.samples) {
		if (taken->sample->pid > 1 && taken->sample->pid != KPROFX_NONE)
			return 1;
	}
	return samples_of(&own, 1) != own.samples.len;
}

static int enter_pid_namespace(void)
{
	return unshare(CLONE_NEWPID) || child_wait(child_start(record_as_pid_one));
}

static void pids_are_the_requesters(void)
{
	pid_t stranger = child_start(spin_for_ever);

	CHECK_EQ(child_wait(child_start(enter_pid_namespace)), 0);
	end_child(stranger);
}

static void set_online(const char *online)
{
	write_text(online, "/sys/devices/system/cpu/cpu1/online");
}

static void check_samples_on_cpu1(struct session *session)
{
	u64 since = now_ns();

	run_on_cpu(1);
	until(samples_on_cpu(session, 1, since) >= 10) {
		spin_for(SLICE);
		session_read(session);
	}
	run_on_cpu(-1);
	CHECK_EQ(session_total(session, 0).stats.hotplugs, 1);
	CHECK_EQ(session_total(session, 0).stats.error, 0);
}

static void counters_follow_hotplug(void)
{
	struct netlink_event event = clock_event(PERIOD);
	struct netlink_start all = { .events = &event, .nr_events = 1 }, one = all, task = all;
	SESSION named = {}, late = {}, late_task = {};

	if (access("/sys/devices/system/cpu/cpu1/online", W_OK))
		SKIP("CPU 1 cannot go offline");
	one.cpus = LIST_OF(1);
	task.tasks = LIST_OF(getpid());
	named = session_start(&one);

	set_online("0");
	late = session_open();
	CHECK_FAILS(netlink_start(late.client, &one), "CPU 1: it is offline");
	must(netlink_start(late.client, &all));
	late_task = session_start(&task);
	set_online("1");

	check_samples_on_cpu1(&named);
	check_samples_on_cpu1(&late);
	check_samples_on_cpu1(&late_task);
}

/* As on a machine with two kinds of core, whose PMUs list online CPUs only. */
static void cpu_that_no_event_lists_is_not_left_out(void)
{
	struct netlink_event event = clock_event(PERIOD);
	AUTO_FREE char *online = NULL;
	SESSION session = {};

	if (access("/sys/devices/system/cpu/cpu1/online", W_OK))
		SKIP("CPU 1 cannot go offline");
	set_online("0");
	online = file_read_line("/sys/devices/system/cpu/online");
	must(parse_number_list(online, UINT16_MAX, &event.cpus));
	session = session_start(&(struct netlink_start){ .events = &event, .nr_events = 1 });
	set_online("1");
	check_samples_on_cpu1(&session);
	vec_free(&event.cpus);
}

/* The sum over CPUs of the line in /proc/interrupts that names the PMU. */
static u64 pmu_interrupts(void)
{
	AUTO_BUFFER text = {};
	char *rest, *line;
	u64 sum = 0;

	must(file_read("/proc/interrupts", 1 << 24, &text));
	for (rest = (char *)text.at; (line = strsep(&rest, "\n"));) {
		if (!strstr(line, "-pmu") && !strstr(line, "PMI:") && !strstr(line, "CMS:"))
			continue;
		for (char *at = strchr(line, ':') + 1, *end;; at = end) {
			sum += strtoull(at, &end, 10);
			if (end == at)
				break;
		}
	}
	return sum;
}

static void cycles_come_from_the_pmu(void)
{
	struct netlink_event event = { .name = "cycles", .period = 2000000 };
	struct netlink_start start = { .events = &event, .nr_events = 1, .cpus = LIST_OF(0) };
	SESSION session = session_open();
	u64 before = pmu_interrupts();
	CLEANUP(error_free_p) struct error *error = netlink_start(session.client, &start);
	struct kprofx_counts total;

	if (error) {
		CHECK_EQ(error->code, EOPNOTSUPP);
		CHECK(strstr(error->message, "event cycles on CPU 0: "));
		SKIP("no PMU");
	}
	run_on_cpu(0);
	until(samples_of(&session, getpid()) >= 100) {
		spin_for(SLICE);
		session_read(&session);
	}
	must(netlink_stop(session.client));
	total = session_total(&session, 0);
	ktap_note("%llu samples, %llu interrupts", total.stats.produced, pmu_interrupts() - before);
	CHECK(pmu_interrupts() - before >= total.stats.produced);
	CHECK(total.value / event.period + 1 >= total.stats.produced);
	run_on_cpu(-1);
}

int main(void)
{
	harness_init();
	return KTAP_RUN(KTAP_TEST(losses_add_up_to_the_counter), KTAP_TEST(throttling_is_counted),
			KTAP_TEST(doorbell_rings_at_half_full), KTAP_TEST(samples_come_in_bulk),
			KTAP_TEST(clock_is_monotonic_time),
			KTAP_TEST(tasks_are_followed_into_children),
			KTAP_TEST(sampling_can_begin_at_exec), KTAP_TEST(pids_are_the_requesters),
			KTAP_TEST(counters_follow_hotplug),
			KTAP_TEST(cpu_that_no_event_lists_is_not_left_out),
			KTAP_TEST(cycles_come_from_the_pmu));
}
