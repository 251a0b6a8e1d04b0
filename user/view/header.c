// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "view/cells.h"

static const struct table_column input_columns[] = {
	{ "arch" },
	{ "kernel" },
	{ "kernel_version" },
	{ "host" },
	{ "command" },
	{ "directory" },
	{ "sampler" },
	{ "call_graph" },
	{ "recorder_version" },
	{ "module_version" },
	{ "format_version" },
	{ "cpus" },
	{ "cpu_model" },
	{ "cpu_vendor" },
	{ "cpu_mhz" },
	{ "memory_bytes" },
	{ "start" },
	{ "start_ns" },
	{ "elapsed_ns" },
	{ "sampled_ns" },
	{ "samples" },
	{ "lost" },
	{ "cut_short" },
	{ "damaged_chunks" },
	{ "input" },
	{ "events" },
	{ "losses" },
	{ "warnings" },
	{},
};

static const struct table_column event_columns[] = {
	{ "name", "Event", COLUMN_SHRINKS },
	{ NULL, "Rate" },
	{ "period" },
	{ "frequency" },
	{ "count", "Count", COLUMN_RIGHT },
	{ "enabled_ns" },
	{ "running_ns" },
	{ NULL, "Counting", COLUMN_RIGHT | COLUMN_SPARE },
	{ "samples", "Samples", COLUMN_RIGHT },
	{ "lost", "Lost", COLUMN_RIGHT },
	{},
};

static const struct table_column loss_columns[] = {
	{ "reason", "Loss" },
	{ "cpu", "CPU", COLUMN_RIGHT },
	{ "count", "Count", COLUMN_RIGHT },
	{ "event", "Event", COLUMN_SHRINKS },
	{},
};

static const struct table_column fact_columns[] = { { NULL, "" }, { NULL, "" }, {} };

static u64 event_lost(const struct capture *capture, u32 event)
{
	u64 lost = 0;

	vec_for_each(loss, &capture->losses)
		if (loss->event == event && loss_counts_samples(loss->reason))
			lost += loss->count;
	return lost;
}

static void put_rate(struct table *table, const struct event *event)
{
	if (event->frequency)
		cell_printf(table, "%s Hz", figure_count(event->frequency).text);
	else if (event->period)
		cell_printf(table, "every %s%s", figure_count(event->period).text,
			    event->flags & EVENT_IS_TIME ? " ns" : "");
	else
		cell_null(table);
}

static void put_if_known(struct table *table, bool known, u64 count)
{
	if (known)
		cell_count(table, count);
	else
		cell_null(table);
}

static void put_events(struct table *table, const struct input *input)
{
	const struct capture *capture = input->capture;

	for (u32 id = 1; id < capture->events.len; id++) {
		const struct event *event = &capture->events.at[id];
		bool counted = event->flags & EVENT_COUNTED;

		cell_text(table, event->name);
		put_rate(table, event);
		cell_fact(table, event->period);
		cell_fact(table, event->frequency);
		put_if_known(table, counted, event->count);
		put_if_known(table, counted, event->enabled_ns);
		put_if_known(table, counted, event->running_ns);
		if (counted && event->enabled_ns)
			cell_figure(table,
				    figure_percent(event->running_ns, event->enabled_ns).text);
		else
			cell_null(table);
		cell_count(table, input->by_event[id].samples);
		cell_count(table, event_lost(capture, id));
	}
}

static void put_losses(struct table *table, const struct capture *capture)
{
	static const char *const reasons[] = {
		[LOSS_RING_FULL] = "ring_full",	  [LOSS_TIMER_LATE] = "timer_late",
		[LOSS_THROTTLED] = "throttled",	  [LOSS_TASK_EVENTS] = "task_events",
		[LOSS_LAYOUT_GAP] = "layout_gap",
	};

	vec_for_each(loss, &capture->losses) {
		if (!loss->count)
			continue;
		cell_text(table, loss->reason < ARRAY_SIZE(reasons) ? reasons[loss->reason] : NULL);
		if (loss->cpu == CPU_NONE)
			cell_blank(table);
		else
			cell_number(table, loss->cpu);
		cell_count(table, loss->count);
		if (loss->event)
			cell_text(table, capture->events.at[loss->event].name);
		else
			cell_blank(table);
	}
}

/* In UTC, and by numbers alone: neither zone nor locale may show. Empty if not known. */
static struct figure start_date(const struct recording *recording)
{
	time_t seconds = (time_t)(recording->start_unix_ns / NSEC_PER_SEC);
	struct figure date = {};
	struct tm fields;

	if (seconds && gmtime_r(&seconds, &fields))
		strftime(date.text, sizeof(date.text), "%Y-%m-%dT%H:%M:%SZ", &fields);
	return date;
}

static u64 elapsed_ns(const struct input *input)
{
	u64 start_ns = input->capture->recording.start_ns, end_ns = input_end_ns(input);

	return start_ns && end_ns > start_ns ? end_ns - start_ns : 0;
}

/* The CPU time that the samples stand for; 0 if no event tells. */
static u64 sampled_ns(const struct input *input)
{
	const struct capture *capture = input->capture;

	for (u32 id = 1; id < capture->events.len; id++)
		if (capture->events.at[id].flags & EVENT_IS_TIME)
			return input->by_event[id].period;
	for (u32 id = 1; id < capture->events.len; id++)
		if (capture->events.at[id].frequency)
			return scale(input->by_event[id].samples, NSEC_PER_SEC,
				     capture->events.at[id].frequency);
	return 0;
}

static void put_input(struct table *table, const struct profile *profile, const struct input *input)
{
	const struct capture *capture = input->capture;
	const struct recording *recording = &capture->recording;
	const char *const texts[] = {
		recording->arch,	   recording->kernel,	  recording->kernel_version,
		recording->host,	   recording->command,	  recording->directory,
		recording->sampler,	   recording->call_graph, recording->recorder_version,
		recording->module_version,
	};
	struct figure date = start_date(recording);

	array_for_each(text, texts)
		cell_text(table, *text);
	cell_number(table, capture->version);
	cell_fact(table, recording->cpus);
	cell_text(table, recording->cpu_model);
	cell_text(table, recording->cpu_vendor);
	cell_fact(table, scale(recording->cpu_khz, 1, 1000));
	cell_fact(table, recording->memory_bytes);
	cell_text(table, *date.text ? date.text : NULL);
	cell_fact(table, recording->start_ns);
	cell_fact(table, elapsed_ns(input));
	cell_fact(table, sampled_ns(input));
	cell_count(table, input->samples);
	cell_count(table, input_lost(input));
	cell_bool(table, capture->cut_short);
	cell_count(table, capture->damaged_chunks + input->bad_chunks);
	cell_number(table, input - profile->inputs.at);
	cell_list_begin(table, event_columns);
	put_events(table, input);
	cell_list_end(table);
	cell_list_begin(table, loss_columns);
	put_losses(table, capture);
	cell_list_end(table);
	cell_list_begin(table, NULL);
	for (size_t id = 1; id < capture->warnings.len; id++)
		cell_text(table, capture->warnings.at[id].text);
	cell_list_end(table);
}

static void put_fact(struct table *table, const char *title, bool known, const char *text)
{
	table_style(table, STYLE_STRONG);
	cell_text(table, title);
	cell_text(table, known ? text : NULL);
}

static void describe_facts(struct output *output, const struct input *input)
{
	const struct recording *recording = &input->capture->recording;
	AUTO_TABLE table = table_create(output, fact_columns, 0);
	AUTO_FREE char *clock = xasprintf("%llu MHz", scale(recording->cpu_khz, 1, 1000));
	AUTO_FREE char *versions =
		xasprintf("recorder %s, module %s, capture format %u",
			  recording->recorder_version ?: "unknown",
			  recording->module_version ?: "unknown", input->capture->version);

	put_fact(table, "Command", true, recording->command);
	put_fact(table, "Directory", true, recording->directory);
	put_fact(table, "Started", recording->start_unix_ns >= NSEC_PER_SEC,
		 start_date(recording).text);
	put_fact(table, "Elapsed", elapsed_ns(input), figure_duration(elapsed_ns(input)).text);
	put_fact(table, "Sampled time", sampled_ns(input), figure_duration(sampled_ns(input)).text);
	put_fact(table, "Samples", true, figure_count(input->samples).text);
	put_fact(table, "Lost", true, figure_count(input_lost(input)).text);
	put_fact(table, "Sampler", true, recording->sampler);
	put_fact(table, "Call chains", true, recording->call_graph);
	put_fact(table, "Versions", true, versions);
	table_skip_line(table);
	put_fact(table, "Host", true, recording->host);
	put_fact(table, "Kernel", true, recording->kernel);
	put_fact(table, "Kernel build", true, recording->kernel_version);
	put_fact(table, "Architecture", true, recording->arch);
	put_fact(table, "CPUs", recording->cpus, figure_count(recording->cpus).text);
	put_fact(table, "CPU model", true, recording->cpu_model);
	put_fact(table, "CPU vendor", true, recording->cpu_vendor);
	put_fact(table, "CPU clock", recording->cpu_khz, clock);
	put_fact(table, "Memory", recording->memory_bytes,
		 figure_bytes(recording->memory_bytes).text);
}

static void describe_input(struct output *output, const struct input *input, bool by_name)
{
	const struct capture *capture = input->capture;
	AUTO_TABLE events = table_create(output, event_columns, 0);
	AUTO_TABLE losses = table_create(output, loss_columns, 0);

	output_gap(output);
	if (by_name)
		output_line(output, STYLE_STRONG, "Input %s", capture->name);
	describe_facts(output, input);
	put_events(events, input);
	table_flush_apart(events);
	put_losses(losses, capture);
	table_flush_apart(losses);
	if (capture->warnings.len > 1)
		output_gap(output);
	for (size_t id = 1; id < capture->warnings.len; id++)
		output_line(output, STYLE_NOTE, "Warning: %s",
			    capture->warnings.at[id].text ?: "unknown");
}

static struct error *run_header(struct report *report, const struct arguments *arguments)
{
	const struct profile *profile = report->profile;
	AUTO_TABLE table = table_create(report->output, input_columns, 0);

	vec_for_each(input, &profile->inputs)
		if (table_is_text(table))
			describe_input(report->output, input, profile->inputs.len > 1);
		else
			put_input(table, profile, input);
	return NULL;
}

VIEW(header, .help = "what was recorded, where and how; losses and warnings", .rank = 40,
     .run = run_header);
