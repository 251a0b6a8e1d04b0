// SPDX-License-Identifier: GPL-2.0
#include "profile/loads.h"
#include "view/cells.h"

#define HOTTEST 10

static const struct table_column load_columns[] = {
	{ "loaded_ns", "Loaded at", COLUMN_RIGHT },
	{ "name", "Module", COLUMN_SHRINKS },
	{ "init_ns", "Init took", COLUMN_RIGHT },
	{ "result", "Result" },
	{ "samples", "Samples", COLUMN_RIGHT | COLUMN_SPARE },
	{ "unloaded_ns", "Left at", COLUMN_RIGHT },
	{ "pid", "By PID", COLUMN_RIGHT | COLUMN_SPARE },
	{ "samples_period" },
	{ "other_samples" },
	{ "found_loaded" },
	{ "build_id" },
	{ "base" },
	{ "input" },
	{ "event" },
	{ "functions" },
	{},
};

static const struct table_column function_columns[] = {
	{ "samples_period", "Self", COLUMN_RIGHT | COLUMN_SPARE },
	{ NULL, "Share", COLUMN_RIGHT },
	{ "samples", "Samples", COLUMN_RIGHT },
	FUNCTION_COLUMNS,
	{},
};

static bool found_loaded(const struct load *load)
{
	return load->object->flags & OBJECT_FOUND_LOADED;
}

static void put_moment(struct table *table, const struct load *load, u64 time_ns)
{
	if (!time_ns)
		cell_blank(table);
	else if (table_is_text(table))
		cell_printf(table, "%s s", figure_moment(load->input, time_ns).text);
	else
		cell_number(table, time_ns);
}

/* 0 unless both ends were seen. */
static u64 init_ns(const struct load *load)
{
	u64 end_ns = load_init_end_ns(load);

	if (found_loaded(load) || end_ns < load->object->since_ns)
		return 0;
	return end_ns - load->object->since_ns;
}

static const char *init_result(const struct load *load)
{
	const struct object *object = load->object;

	if (object->flags & OBJECT_INIT_FAILED)
		return "failed";
	if (object->live_ns || !load_init_seen(load))
		return "ok";
	return object->until_ns ? NULL : "running";
}

static void put_functions(struct table *table, const struct profile *profile,
			  const struct profile_event *event, const struct load *load)
{
	for (size_t i = 0; i < load->init.functions.len && i < HOTTEST; i++) {
		const struct function_weight *spot = &load->init.functions.at[i];

		cell_period(table, event, spot->weight.period);
		cell_figure(table,
			    figure_percent(spot->weight.period, load->init.weight.period).text);
		cell_count(table, spot->weight.samples);
		cells_function(table, profile, &profile->functions.at[spot->function]);
	}
}

static void put_load(struct table *table, const struct profile *profile,
		     const struct profile_event *event, const struct load *load)
{
	const struct object *object = load->object;

	if (found_loaded(load) && table_is_text(table))
		cell_text(table, "earlier");
	else
		put_moment(table, load, found_loaded(load) ? 0 : object->since_ns);
	cell_object(table, load->binary);
	if (init_ns(load) && table_is_text(table))
		cell_figure(table, figure_duration(init_ns(load)).text);
	else
		cell_fact(table, init_ns(load));
	table_style(table, object->flags & OBJECT_INIT_FAILED ? STYLE_HOT : STYLE_PLAIN);
	cell_text(table, init_result(load));
	cell_count(table, load->init.weight.samples);
	put_moment(table, load, load_unloaded_ns(load));
	cell_id(table, object->loader_pid ?: PID_NONE);
	cell_number(table, load->init.weight.period);
	cell_number(table, load->others.samples);
	cell_bool(table, found_loaded(load));
	cell_name(table, load->binary->build_id);
	cell_address(table, object->base);
	cell_number(table, load->input - profile->inputs.at);
	cell_name(table, event->name);
	cell_list_begin(table, function_columns);
	put_functions(table, profile, event, load);
	cell_list_end(table);
}

static void describe_init(struct report *report, const struct profile_event *event,
			  const struct load *load)
{
	struct output *output = report->output;
	AUTO_TABLE table = table_create(output, function_columns, 0);

	output_gap(output);
	output_line(output, STYLE_STRONG, "While %s was loading (from %s s): %s",
		    load->binary->label, figure_moment(load->input, load->object->since_ns).text,
		    figure_things(load->init.weight.samples, "sample").text);
	if (event->is_time && init_ns(load))
		output_line(output, STYLE_PLAIN, "  they stand for %s of the %s that it took",
			    figure_duration(load->init.weight.period).text,
			    figure_duration(init_ns(load)).text);
	if (load->others.samples)
		output_line(output, STYLE_PLAIN, "  other tasks had %s meanwhile",
			    figure_things(load->others.samples, "sample").text);
	table_indent(table, 2);
	put_functions(table, report->profile, event, load);
	table_flush_apart(table);
	if (load->init.functions.len > HOTTEST)
		output_line(output, STYLE_FAINT, "  and %zu more",
			    load->init.functions.len - HOTTEST);
}

static void put_event(struct report *report, struct table *table, const struct profile_event *event)
{
	CLEANUP(loads_free) struct load_list loads;
	size_t shown = 0;

	loads_list(report->profile, &loads);
	loads_count_init(report->profile, event, &loads);
	heading_event(report, table, event);
	vec_for_each(load, &loads)
		if (load_init_seen(load) || load_unloaded_ns(load)) {
			put_load(table, report->profile, event, load);
			shown++;
		}
	if (!table_is_text(table))
		return;
	table_flush_apart(table);
	vec_for_each(load, &loads)
		if (load->init.weight.samples && report_shows(report, event, load->init.weight))
			describe_init(report, event, load);
	if (shown)
		return;
	output_gap(report->output);
	output_line(report->output, STYLE_PLAIN, "No %smodule came or went during the recording.",
		    report->filter.objects.len ? "such " : "");
}

static struct error *run_loads(struct report *report, const struct arguments *arguments)
{
	AUTO_TABLE table = table_create(report->output, load_columns, 0);

	vec_for_each(event, &report->profile->events)
		put_event(report, table, event);
	return NULL;
}

VIEW(loads, .help = "module loads and unloads: how long each init took, and what ran", .rank = 30,
     .run = run_loads);
