// SPDX-License-Identifier: GPL-2.0
#include "record/perf_losses.h"

#include "capture/model.h"
#include "record/perf_input.h"

#define MISC_LOST_SAMPLES_BPF BIT(15) /* a filter dropped them, as it was told to */
#define ROUNDS_KEPT 3

struct gap {
	u64 start_ns, end_ns;
};

struct event_losses {
	u64 announced; /* in LOST records, which name whichever event wrote next */
	u64 total; /* as its counters had it at the end */
};

struct perf_losses {
	const struct perf_file *file;
	VEC(struct event_losses) events;
	VEC(struct gap) gaps;
	struct map last_by_cpu; /* the time of its latest record */
	u64 latest_ns;
	u64 round, round_ends_ns[ROUNDS_KEPT]; /* @latest_ns when the last rounds ended */
};

struct perf_losses *perf_losses_create(const struct perf_file *file)
{
	return xmemdup(&(struct perf_losses){ .file = file }, sizeof(struct perf_losses));
}

void perf_losses_destroy(struct perf_losses *losses)
{
	if (!losses)
		return;
	vec_free(&losses->events);
	vec_free(&losses->gaps);
	map_free(&losses->last_by_cpu);
	free(losses);
}

static struct event_losses *losses_of(struct perf_losses *losses, size_t event)
{
	if (losses->events.len <= event)
		vec_extend(&losses->events, event + 1 - losses->events.len);
	return &losses->events.at[event];
}

/*
 * A ring that is announced as having been full was so when perf last emptied it, a round ago. It
 * filled up after the round before that, and so after all records of a yet earlier one.
 */
static u64 gap_start(const struct perf_losses *losses, const struct perf_record *lost)
{
	if (lost->has_cpu)
		return map_get(&losses->last_by_cpu, lost->cpu);
	return losses->round_ends_ns[ROUNDS_KEPT - 1];
}

void perf_losses_note(struct perf_losses *losses, const struct perf_record *record, size_t event)
{
	if (unlikely(losses->round != losses->file->rounds)) {
		losses->round = losses->file->rounds;
		memmove(losses->round_ends_ns + 1, losses->round_ends_ns,
			(ROUNDS_KEPT - 1) * sizeof(u64));
		losses->round_ends_ns[0] = losses->latest_ns;
	}
	if (unlikely(record->type == PERF_RECORD_LOST)) {
		losses_of(losses, event)->announced += record->lost;
		/* What perf read from /proc has time 0, and is older than any loss. */
		vec_push(&losses->gaps,
			 (struct gap){ gap_start(losses, record) + 1, record->time_ns });
	} else if (perf_record_is_loss_total(record) && !(record->misc & MISC_LOST_SAMPLES_BPF)) {
		losses_of(losses, event)->total += record->lost;
	}
	losses->latest_ns = max(losses->latest_ns, record->time_ns);
	if (record->has_cpu && record->time_ns)
		map_insert(&losses->last_by_cpu, record->cpu)->value = record->time_ns;
}

static int gap_compare(const void *a, const void *b)
{
	return COMPARE(((const struct gap *)a)->start_ns, ((const struct gap *)b)->start_ns);
}

static void report_gaps(struct perf_losses *losses, struct batch *batch)
{
	vec_sort(&losses->gaps, gap_compare);
	for (size_t i = 0; i < losses->gaps.len;) {
		struct gap gap = losses->gaps.at[i++];

		gap.end_ns = max(gap.end_ns, gap.start_ns);
		for (; i < losses->gaps.len && losses->gaps.at[i].start_ns <= gap.end_ns; i++)
			gap.end_ns = max(gap.end_ns, losses->gaps.at[i].end_ns);
		perf_input_gap(batch, gap.start_ns, gap.end_ns);
	}
	if (losses->gaps.len)
		batch_warn(
			batch,
			"perf lost records, perhaps of mappings, so processes that were running then have no names from there on; give perf record a larger -m");
}

void perf_losses_report(struct perf_losses *losses, const u32 *event_ids, struct batch *batch)
{
	u64 announced = 0, total = 0, total_of_mappers = 0;

	vec_for_each(event, &losses->events) {
		const struct perf_event_attr *attr =
			&losses->file->events.at[event - losses->events.at].attr;

		announced += event->announced;
		total += event->total;
		total_of_mappers += attr->mmap || attr->mmap2 || attr->task ? event->total : 0;
	}
	vec_for_each(event, &losses->events) {
		u32 id = event_ids[event - losses->events.at];

		batch_loss(batch, (struct loss_input){
					  id ? LOSS_RING_FULL : LOSS_TASK_EVENTS, CPU_NONE, id,
					  total < announced ? event->announced : event->total });
	}
	/* Nothing was written to a ring after its last loss, to announce that. */
	if (total > announced)
		vec_push(&losses->gaps, (struct gap){ losses->round_ends_ns[ROUNDS_KEPT - 1] + 1,
						      losses->latest_ns });
	/* Where a separate event follows the tasks, the totals can show that it lost nothing. */
	if (total < announced || total_of_mappers)
		report_gaps(losses, batch);
}
