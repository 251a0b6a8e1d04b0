// SPDX-License-Identifier: GPL-2.0
/* One pprof sample for each stack that a task ran on a CPU, with two values for each event. */
#include <errno.h>
#include <unistd.h>

#include "export/file.h"
#include "export/pprof_code.h"
#include "profile/walk.h"

/* What samples must share, besides their stack, to be added up. Hashed as bytes. */
struct context {
	const struct thread *thread;
	u32 cpu;
	u32 event; /* in the profile */
};

struct sum {
	u32 context, frame;
	struct weight weight;
};

struct sums {
	const struct report *report;
	struct intern contexts;
	struct map index; /* into @list, plus 1 */
	VEC(struct sum) list;
};

static void sums_free(struct sums *sums)
{
	intern_free(&sums->contexts);
	map_free(&sums->index);
	vec_free(&sums->list);
}

static bool sums_add(void *argument, const struct input *input, const struct sample *sample)
{
	struct sums *sums = argument;
	const struct profile *profile = sums->report->profile;
	const struct profile_event *event = sample_event(profile, input, sample);
	const struct context context = { sample_thread(input, sample), sample->cpu,
					 input->event_of[sample->event] };
	struct sum sum = { .frame = sample_frame(input, sample) };
	struct map_entry *entry;

	if (!frame_selected(profile, sum.frame) ||
	    !report_shows(sums->report, event, event->self[sum.frame]))
		return true;
	sum.context = intern_bytes(&sums->contexts, &context, sizeof(context));
	entry = map_insert(&sums->index, map_key_pair(sum.context, sum.frame));
	if (!entry->value) {
		vec_push(&sums->list, sum);
		entry->value = sums->list.len;
	}
	weight_add(&sums->list.at[entry->value - 1].weight,
		   (struct weight){ 1, input_period(input, sample) });
	return true;
}

struct labels {
	Pprof__Label at[4], *pointers[4];
	size_t len;
};

static Pprof__Label *labels_add(struct labels *labels, struct pprof_writer *writer, const char *key)
{
	Pprof__Label *label = &labels->at[labels->len];

	pprof__label__init(label);
	label->key_text = pprof_text(writer, key);
	return labels->pointers[labels->len++] = label;
}

static void labels_add_id(struct labels *labels, struct pprof_writer *writer, const char *key,
			  u32 id)
{
	Pprof__Label *label;

	if (id == PID_NONE)
		return;
	label = labels_add(labels, writer, key);
	label->number = id;
	/* Readers drop a 0 that has no unit. */
	label->unit_text = label->key_text;
}

static void put_sample(struct pprof_writer *writer, struct pprof_code *code,
		       const struct sums *sums, const struct sum *sum)
{
	const struct profile *profile = sums->report->profile;
	const struct context *context = (const void *)intern_data(&sums->contexts, sum->context);
	AUTO_FREE int64_t *values = xcalloc(2 * profile->events.len, sizeof(*values));
	Pprof__Sample message = PPROF__SAMPLE__INIT;
	AUTO_VEC(uint64_t) stack = {};
	struct labels labels = {};

	for (u32 frame = sum->frame; frame; frame = profile->frames.at[frame].caller)
		vec_push(&stack, pprof_code_location(code, profile->frames.at[frame].site,
						     stack.len ? 0 : sum->weight.samples));
	values[2 * (size_t)context->event] = sum->weight.samples;
	values[2 * (size_t)context->event + 1] = sum->weight.period;
	if (context->thread->comm && *context->thread->comm)
		labels_add(&labels, writer, "comm")->value_text =
			pprof_text(writer, context->thread->comm);
	labels_add_id(&labels, writer, "pid", context->thread->pid);
	labels_add_id(&labels, writer, "tid", context->thread->tid);
	labels_add_id(&labels, writer, "cpu", context->cpu);

	message.n_location_ids = stack.len;
	message.location_ids = stack.at;
	message.n_values = 2 * profile->events.len;
	message.values = values;
	message.n_labels = labels.len;
	message.labels = labels.pointers;
	pprof_put(writer, samples, &message);
}

/* Profile stores know time on a CPU by the names "samples" and "cpu". */
static char *measure_name(const struct profile *profile, const struct profile_event *event)
{
	const char *name = event->name ?: "unknown";
	size_t namesakes = 0;

	if (profile->events.len == 1 && event->is_time)
		return xstrdup("cpu");
	for (const struct profile_event *other = profile->events.at; other < event; other++)
		namesakes += other->name == event->name;
	return namesakes ? xasprintf("%s_%zu", name, namesakes + 1) : xstrdup(name);
}

static Pprof__Measure put_measure(struct pprof_writer *writer, const char *name, const char *unit)
{
	Pprof__Measure message = PPROF__MEASURE__INIT;

	message.name_text = pprof_text(writer, name);
	message.unit_text = pprof_text(writer, unit);
	pprof_put(writer, measures, &message);
	return message;
}

static void put_event(struct pprof_writer *writer, const struct profile *profile,
		      const struct profile_event *event)
{
	AUTO_FREE char *name = measure_name(profile, event);
	AUTO_FREE char *samples = xasprintf("%s_samples", name);
	Pprof__Profile part = PPROF__PROFILE__INIT;
	Pprof__Measure periods;

	put_measure(writer, profile->events.len > 1 ? samples : "samples", "count");
	periods = put_measure(writer, name, event->is_time ? "nanoseconds" : "count");
	if (event != profile->events.at)
		return;
	part.default_measure_text = periods.name_text;
	part.period_measure = &periods;
	part.period = scale(event->whole.period, 1, event->whole.samples);
	pprof_put_part(writer, &part);
}

static void put_times(struct pprof_writer *writer, const struct profile *profile)
{
	Pprof__Profile part = PPROF__PROFILE__INIT;

	vec_for_each(input, &profile->inputs) {
		const struct recording *recording = &input->capture->recording;
		u64 from = max(recording->start_ns, input->from_ns);
		u64 until = min(input_end_ns(input), input->until_ns);
		s64 start = recording->start_unix_ns + (from - recording->start_ns);

		if (recording->start_ns && from < until)
			part.duration_ns = (u64)part.duration_ns + (until - from);
		if (recording->start_unix_ns && (!part.start_unix_ns || start < part.start_unix_ns))
			part.start_unix_ns = start;
	}
	pprof_put_part(writer, &part);
}

static struct error *run_pprof(struct report *report, const struct arguments *paths)
{
	const struct profile *profile = report->profile;
	CLEANUP(pprof_writer_destroy_p) struct pprof_writer *writer = pprof_writer_create();
	CLEANUP(pprof_code_destroy_p)
	struct pprof_code *code = pprof_code_create(writer, profile, report->sources);
	CLEANUP(sums_free) struct sums sums = { report };

	vec_for_each(event, &profile->events)
		put_event(writer, profile, event);
	put_times(writer, profile);
	vec_for_each(note, &report->notes)
		pprof_put(writer, comment_texts, pprof_text(writer, *note));
	profile_walk(profile, sums_add, &sums);
	vec_for_each(sum, &sums.list)
		put_sample(writer, code, &sums, sum);
	pprof_code_put_mappings(code);
	return export_write(report, paths, pprof_finish(writer));
}

static struct error *check_pprof(const struct report *report, const struct arguments *paths)
{
	vec_for_each(path, paths)
		if (!strcmp(*path, "-") && isatty(report->output->fd))
			return error_new(EINVAL, "a pprof file is not text; name a file, or %s",
					 "send standard output to a pipe");
	return export_check(report, paths);
}

VIEW(pprof, .argument = "FILE", .help = "a profile for go tool pprof, Pyroscope and Parca",
     .rank = 250, .flags = VIEW_EXPORTS, .check = check_pprof, .run = run_pprof);
