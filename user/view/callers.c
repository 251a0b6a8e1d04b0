// SPDX-License-Identifier: GPL-2.0
#include "profile/names.h"
#include "profile/tree.h"
#include "view/cells.h"

static const struct table_column columns[] = {
	{ "of" },
	{ "role", "" },
	WEIGHT_COLUMNS("total", "Total"),
	{ "share_percent", "Share", COLUMN_RIGHT },
	{ NULL, "Samples", COLUMN_RIGHT | COLUMN_SPARE },
	FUNCTION_COLUMNS,
	{ "event" },
	{},
};

struct butterfly {
	struct report *report;
	struct table *table;
	const struct profile_event *event;
	const struct function *function;
	struct neighbours neighbours;
	size_t hidden;
};

static void put_row(const struct butterfly *butterfly, const char *role, struct weight weight,
		    const struct function *function)
{
	struct table *table = butterfly->table;

	cell_name(table, butterfly->function->name);
	cell_name(table, role);
	cells_weight(table, butterfly->event, weight);
	cell_figure(table,
		    figure_percent(weight.period, butterfly->neighbours.figures.total.period).text);
	cell_count(table, weight.samples);
	cells_function(table, butterfly->report->profile, function);
	cell_name(table, butterfly->event->name);
}

static void put_calls(struct butterfly *butterfly, const char *role, const struct call_list *calls)
{
	static const struct function nobody = { .marker = true, .label = "[start of chain]" };
	const struct function *functions = butterfly->report->profile->functions.at;

	vec_for_each(call, calls)
		if (report_shows(butterfly->report, butterfly->event, call->weight))
			put_row(butterfly, role, call->weight,
				call->function ? &functions[call->function] : &nobody);
		else
			butterfly->hidden++;
}

static void put_function(struct report *report, struct table *table,
			 const struct profile_event *event, u32 function)
{
	struct butterfly butterfly = { report, table, event,
				       &report->profile->functions.at[function] };
	struct neighbours *neighbours = &butterfly.neighbours;

	neighbours_build(report->profile, event, function, neighbours);
	if (neighbours->figures.total.samples) {
		put_calls(&butterfly, "caller", &neighbours->callers);
		table_skip_line(table);
		table_row_style(table, STYLE_STRONG);
		put_row(&butterfly, "function", neighbours->figures.total, butterfly.function);
		table_skip_line(table);
		put_row(&butterfly, "self", neighbours->figures.self, butterfly.function);
		put_calls(&butterfly, "callee", &neighbours->callees);
		footing_hidden(report, table, butterfly.hidden);
	} else {
		report_note(report, "%s is on the stack of none of these samples",
			    butterfly.function->label);
	}
	neighbours_free(neighbours);
}

static struct error *check_callers(const struct report *report, const struct arguments *arguments)
{
	CLEANUP(word_list_free) struct word_list words = {};

	return error_context(arguments_split(arguments, &words), "--callers");
}

static struct error *run_callers(struct report *report, const struct arguments *arguments)
{
	const struct profile *profile = report->profile;
	CLEANUP(word_list_free) struct word_list words = {};
	AUTO_VEC(u32) functions = {};
	AUTO_TABLE table = NULL;

	TRY(arguments_split(arguments, &words));
	if (profile_recorded(profile))
		vec_for_each(word, &words)
			TRY(names_find_function(profile, *word, vec_extend(&functions, 1)));
	table = table_create(report->output, columns, 0);
	vec_for_each(event, &profile->events) {
		heading_event(report, table, event);
		vec_for_each(function, &functions)
			put_function(report, table, event, *function);
	}
	note_missing_chains(report);
	return NULL;
}

VIEW(callers, .argument = "SYM", .help = "who calls a function, and what it calls", .rank = 50,
     .check = check_callers, .run = run_callers);
