// SPDX-License-Identifier: GPL-2.0
#include "ingest/merge.h"

static const struct input *input_after(const struct input *input)
{
	return (const struct input *)((const u64 *)input + input->size);
}

static bool run_precedes(const struct merge_run *a, const struct merge_run *b)
{
	return a->next->time_ns != b->next->time_ns ? a->next->time_ns < b->next->time_ns :
						      a->rank < b->rank;
}

static void merge_push(struct merge *merge, const struct input *first, const struct input *end)
{
	struct merge_run run = { first, end, merge->len };
	size_t slot = merge->len;

	vec_push(merge, run);
	for (; slot && run_precedes(&run, &merge->at[(slot - 1) / 2]); slot = (slot - 1) / 2)
		merge->at[slot] = merge->at[(slot - 1) / 2];
	merge->at[slot] = run;
}

void merge_add(struct merge *merge, const struct batch *batch)
{
	const struct input *first = NULL, *last = NULL;

	batch_for_each(input, batch) {
		if (last && input->time_ns < last->time_ns)
			merge_push(merge, steal(first), input);
		first = first ?: input;
		last = input;
	}
	if (last)
		merge_push(merge, first, input_after(last));
}

const struct input *merge_next(struct merge *merge)
{
	const struct input *input;
	struct merge_run run;
	size_t slot = 0;

	if (!merge->len)
		return NULL;
	run = merge->at[0];
	input = run.next;
	run.next = input_after(input);
	if (run.next == run.end)
		run = merge->at[--merge->len];

	for (size_t child = 1; child < merge->len; slot = child, child = 2 * slot + 1) {
		child += child + 1 < merge->len &&
			 run_precedes(&merge->at[child + 1], &merge->at[child]);
		if (run_precedes(&run, &merge->at[child]))
			break;
		merge->at[slot] = merge->at[child];
	}
	merge->at[slot] = run;
	return input;
}
