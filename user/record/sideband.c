// SPDX-License-Identifier: GPL-2.0
#include "record/sideband.h"

#include <limits.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "record/perf_input.h"
#include "record/perf_set.h"
#include "record/proc.h"
#include "record/sideband_text.h"

/* A short process takes about 1 KiB. An ordinary user may lock 516 KiB a CPU, samples included. */
#define TASK_RING_SIZE (1 << 20)
#define TASK_RING_SIZE_UNPRIVILEGED (256 << 10)
#define TEXT_RING_SIZE (64 << 10)
#define RECORD_FIELDS_MAX 128 /* bytes besides a path or name */

#define NEVER (~0ULL)

struct sideband {
	struct sampler *clock;
	int doorbell;
	u64 cpus_checked_ns;

	pthread_mutex_t lock; /* of all that follows */
	struct perf_set tasks, text;
	struct batch pending;
	struct text_history history;
	u64 missing_since_ns; /* a gap that is yet to be announced, or NEVER */
	u64 gap_end_ns; /* of the last one that was */
};

static void note_gap(struct sideband *sideband, u64 since_ns)
{
	sideband->missing_since_ns = min(sideband->missing_since_ns, since_ns);
	text_history_reset(&sideband->history, NEVER);
}

static void note_loss(struct sideband *sideband, u32 cpu, u64 count, u64 since_ns)
{
	batch_loss(&sideband->pending,
		   (struct loss_input){ LOSS_TASK_EVENTS, cpu, .count = count });
	note_gap(sideband, since_ns);
}

static void tasks_record(struct perf_set *set, const struct perf_record *record)
{
	perf_input_sideband(&container_of(set, struct sideband, tasks)->pending, record);
}

static void tasks_lost(struct perf_set *set, u32 cpu, size_t event, u64 count, u64 since_ns)
{
	note_loss(container_of(set, struct sideband, tasks), cpu, count, since_ns);
}

static void text_record(struct perf_set *set, const struct perf_record *record)
{
	struct sideband *sideband = container_of(set, struct sideband, text);

	if (record->type != PERF_RECORD_KSYMBOL)
		return;
	text_history_note(&sideband->history, record->time_ns, &record->ksymbol);
	perf_input_sideband(&sideband->pending, record);
}

static void text_lost(struct perf_set *set, u32 cpu, size_t event, u64 count, u64 since_ns)
{
	note_loss(container_of(set, struct sideband, text), cpu, count, since_ns);
}

static struct perf_event_attr *add_dummy_event(struct perf_set *set, const char *name)
{
	struct perf_set_event *event = vec_extend(&set->events, 1);

	event->name = name;
	event->attr = (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	return &event->attr;
}

struct sideband *sideband_create(void)
{
	static const struct perf_set_ops tasks_ops = { tasks_record, tasks_lost };
	static const struct perf_set_ops text_ops = { text_record, text_lost };
	struct sideband *sideband = xcalloc(1, sizeof(*sideband));
	struct perf_event_attr *attr;

	pthread_mutex_init(&sideband->lock, NULL);
	sideband->doorbell = epoll_create1(EPOLL_CLOEXEC);
	sideband->missing_since_ns = NEVER;
	text_history_reset(&sideband->history, NEVER);

	sideband->tasks = (struct perf_set){
		.ops = &tasks_ops,
		.ring_size = geteuid() ? TASK_RING_SIZE_UNPRIVILEGED : TASK_RING_SIZE,
		.largest_record = PATH_MAX + RECORD_FIELDS_MAX,
		.doorbell = sideband->doorbell,
	};
	attr = add_dummy_event(&sideband->tasks, "for tasks");
	attr->task = attr->comm = attr->comm_exec = 1;
	attr->mmap = attr->mmap2 = attr->build_id = 1;

	sideband->text = (struct perf_set){
		.ops = &text_ops,
		.ring_size = TEXT_RING_SIZE,
		.largest_record = KERNEL_SYMBOL_SIZE + RECORD_FIELDS_MAX,
		.doorbell = sideband->doorbell,
	};
	add_dummy_event(&sideband->text, "for generated code")->ksymbol = 1;
	return sideband;
}

void sideband_destroy(struct sideband *sideband)
{
	if (!sideband)
		return;
	perf_set_close(&sideband->tasks);
	perf_set_close(&sideband->text);
	vec_free(&sideband->tasks.events);
	vec_free(&sideband->text.events);
	vec_free(&sideband->pending);
	text_history_reset(&sideband->history, NEVER);
	close(sideband->doorbell);
	pthread_mutex_destroy(&sideband->lock);
	free(sideband);
}

/* Generated code is known from @since_ns on, unless watching whole CPUs is not allowed. */
static void history_begin(struct sideband *sideband, u64 since_ns)
{
	text_history_reset(&sideband->history, sideband->text.cpus.len ? since_ns : NEVER);
}

struct error *sideband_start(struct sideband *sideband, const struct target *target,
			     struct sampler *clock, struct batch *batch)
{
	bool sees_all = !error_discard(perf_set_open(&sideband->text));

	sideband->clock = clock;
	/*
	 * A running process may start a thread just before its own are attached to, and that thread
	 * may change the mappings. So following tasks is for new commands, and for lack of privilege.
	 */
	if (target->from_exec || !sees_all)
		sideband->tasks.tids = &target->tids;
	TRY(perf_explain_refusal(perf_set_open(&sideband->tasks), !target->tids.len));

	sideband->cpus_checked_ns = clock->ops->now(clock);
	history_begin(sideband, sideband->cpus_checked_ns);
	proc_scan(target->pids.len ? &target->pids : NULL, clock, batch);
	return NULL;
}

int sideband_doorbell(const struct sideband *sideband)
{
	return sideband->doorbell;
}

/* Code that was added during a gap may have been replaced unseen. */
static bool is_in_doubt(const struct input *input, u64 gap_start_ns, u64 gap_end_ns)
{
	return input->kind == INPUT_TEXT_ADD && input->time_ns >= gap_start_ns &&
	       input->time_ns <= gap_end_ns;
}

static void hand_over(struct sideband *sideband, u64 gap_start_ns, struct batch *batch)
{
	batch_for_each(input, &sideband->pending)
		if (!is_in_doubt(input, gap_start_ns, sideband->gap_end_ns))
			batch_append(batch, input);
	sideband->pending.len = 0;
}

struct error *sideband_drain(struct sideband *sideband, struct batch *batch)
{
	struct sampler *clock = sideband->clock;
	u64 now_ns = clock->ops->now(clock), gap_start_ns;
	bool new_cpus;

	pthread_mutex_lock(&sideband->lock);
	new_cpus = perf_set_follow_hotplug(&sideband->tasks);
	new_cpus |= perf_set_follow_hotplug(&sideband->text);
	if (new_cpus)
		note_gap(sideband, sideband->cpus_checked_ns);
	sideband->cpus_checked_ns = now_ns;
	perf_set_clear_doorbell(&sideband->tasks);
	perf_set_drain(&sideband->tasks);
	perf_set_drain(&sideband->text);

	gap_start_ns = sideband->missing_since_ns;
	if (gap_start_ns == NEVER) {
		/* The rings may still have held the end of the last gap. */
		hand_over(sideband, 0, batch);
	} else {
		sideband->missing_since_ns = NEVER;
		sideband->gap_end_ns = clock->ops->now(clock);
		history_begin(sideband, sideband->gap_end_ns);
		hand_over(sideband, gap_start_ns, batch);
		perf_input_gap(batch, gap_start_ns, sideband->gap_end_ns);
	}
	pthread_mutex_unlock(&sideband->lock);

	/* Of every process: the target's descendants can no longer be told from the rest. */
	if (gap_start_ns != NEVER)
		proc_scan(NULL, clock, batch);
	return NULL;
}

bool sideband_generated_symbol(struct sideband *sideband, u64 address, u64 time_ns,
			       const struct kernel_symbol *seen, u64 seen_ns,
			       struct kernel_symbol *symbol)
{
	bool found;

	pthread_mutex_lock(&sideband->lock);
	perf_set_drain(&sideband->text);
	found = text_history_find(&sideband->history, address, time_ns, seen, seen_ns, symbol);
	pthread_mutex_unlock(&sideband->lock);
	return found;
}

u64 sideband_generated_since(struct sideband *sideband)
{
	u64 since_ns;

	pthread_mutex_lock(&sideband->lock);
	since_ns = sideband->history.since_ns;
	pthread_mutex_unlock(&sideband->lock);
	return since_ns;
}
