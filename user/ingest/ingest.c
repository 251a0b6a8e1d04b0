// SPDX-License-Identifier: GPL-2.0
#include "ingest/ingest.h"

#include "ingest/inspector.h"
#include "ingest/kernel.h"
#include "ingest/merge.h"
#include "ingest/tasks.h"

struct loss_total {
	u32 id;
	struct loss loss;
};

struct ingest {
	struct ingest_context context;
	struct tasks *tasks;

	struct batch waiting, next_waiting; /* inputs from the watermark on */
	struct merge merge;
	struct frames frames;
	u64 changed_ns; /* when an address may last have changed hands */

	VEC(struct loss_total) losses;
	struct map loss_numbers;
	u64 lost_samples;
};

struct error *ingest_create(const struct ingest_options *options, struct writer *writer,
			    struct ingest **result)
{
	struct ingest_context context = { .options = *options, .writer = writer };
	struct ingest *ingest;

	TRY(inspector_create(options, &context.inspector));
	ingest = xcalloc(1, sizeof(*ingest));
	ingest->context = context;
	ingest->context.kernel = kernel_create(&ingest->context);
	ingest->tasks = tasks_create(&ingest->context);
	*result = ingest;
	return NULL;
}

void ingest_destroy(struct ingest *ingest)
{
	tasks_destroy(ingest->tasks);
	kernel_destroy(ingest->context.kernel);
	inspector_destroy(ingest->context.inspector);
	unknown_locations_free(&ingest->context.unknown);
	vec_free(&ingest->waiting);
	vec_free(&ingest->next_waiting);
	vec_free(&ingest->merge);
	vec_free(&ingest->frames);
	vec_free(&ingest->losses);
	map_free(&ingest->loss_numbers);
	free(ingest);
}

static void loss_apply(struct ingest *ingest, const struct loss_input *input)
{
	u64 key = map_key_pair(input->event << 8 | input->reason, input->cpu);
	struct map_entry *number = map_insert(&ingest->loss_numbers, key);
	struct loss loss = { input->reason, input->cpu, input->event, input->count };
	struct writer *writer = ingest->context.writer;

	if (number->value) {
		struct loss_total *total = &ingest->losses.at[number->value - 1];

		total->loss.count += input->count;
		writer_redefine(writer, RECORD_LOSS, total->id, &total->loss);
	} else {
		vec_push(&ingest->losses,
			 (struct loss_total){ writer_define(writer, RECORD_LOSS, &loss), loss });
		number->value = ingest->losses.len;
	}
	if (loss_counts_samples(input->reason))
		ingest->lost_samples += input->count;
}

static void sample_apply(struct ingest *ingest, u64 time_ns, const struct sample_input *input)
{
	struct sample sample = { time_ns, input->period, .cpu = input->cpu, .event = input->event };
	struct ingest_context *context = &ingest->context;
	struct frames *frames = &ingest->frames;
	u32 mode = (input->flags & SAMPLE_USER ? LOCATION_USER : 0) |
		   (input->flags & SAMPLE_GUEST ? LOCATION_GUEST : 0);

	frames->len = 0;
	/* A guest's addresses mean nothing here, nor do ours to a sample that broke its watermark. */
	if (unlikely(mode & LOCATION_GUEST || time_ns < ingest->changed_ns)) {
		struct sample_input bare = { .pid = input->pid, .tid = input->tid };
		u64 address = input->kernel_depth || input->user_depth ? input->words[0] : 0;

		sample.thread = tasks_resolve(ingest->tasks, time_ns, &bare, frames);
		vec_push(frames, context_unknown(context, address, mode));
	} else {
		kernel_resolve(ingest->context.kernel, time_ns, input, frames);
		sample.thread = tasks_resolve(ingest->tasks, time_ns, input, frames);
	}
	sample.stack = writer_stack(context->writer, frames->at, frames->len);
	writer_sample(context->writer, &sample);
}

static void input_apply(struct ingest *ingest, const struct input *input)
{
	const void *body = input->body;

	switch (input->kind) {
	case INPUT_SAMPLE:
		sample_apply(ingest, input->time_ns, body);
		return;
	case INPUT_LOSS:
		loss_apply(ingest, body);
		return;
	case INPUT_WARNING:
		writer_warn(ingest->context.writer, "%s", (const char *)body);
		return;
	case INPUT_FORK ... INPUT_MMAP:
		tasks_apply(ingest->tasks, input);
		break;
	case INPUT_TASK_GAP:
		tasks_apply(ingest->tasks, input);
		kernel_apply(ingest->context.kernel, input);
		break;
	default:
		kernel_apply(ingest->context.kernel, input);
	}
	ingest->changed_ns = max(ingest->changed_ns, input->time_ns);
}

void ingest_batch(struct ingest *ingest, struct batch *batch, u64 watermark_ns)
{
	struct kernel_source *source = ingest->context.options.kernel;
	struct batch waiting = ingest->next_waiting;
	const struct input *input;

	merge_add(&ingest->merge, &ingest->waiting);
	merge_add(&ingest->merge, batch);
	while ((input = merge_next(&ingest->merge))) {
		if (input->time_ns < watermark_ns || watermark_ns == ~0ULL)
			input_apply(ingest, input);
		else
			batch_append(&waiting, input);
	}
	ingest->next_waiting = ingest->waiting;
	ingest->next_waiting.len = 0;
	ingest->waiting = waiting;
	batch->len = 0;
	if (source->ops->applied)
		source->ops->applied(source, watermark_ns);
}

void ingest_restart(struct ingest *ingest, u64 time_ns)
{
	unknown_locations_free(&ingest->context.unknown);
	vec_free(&ingest->losses);
	map_free(&ingest->loss_numbers);
	kernel_restart(ingest->context.kernel, time_ns);
	tasks_restart(ingest->tasks);
}

u64 ingest_lost_samples(const struct ingest *ingest)
{
	return ingest->lost_samples;
}
