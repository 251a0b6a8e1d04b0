// SPDX-License-Identifier: GPL-2.0
#include "profile/groups.h"
#include "view/source_cells.h"

/* The table's features are the keys, and these. */
#define SHOW_VMA BIT(16)
#define SHOW_SECTION BIT(17)
#define SHOW_FILE BIT(18)

static const struct table_column columns[] = {
	WEIGHT_COLUMNS("self", "Self"),
	WEIGHT_COLUMNS("total", "Total"),
	{ NULL, "Samples", COLUMN_RIGHT | COLUMN_SPARE },
	{ "cpu", "CPU", COLUMN_RIGHT, KEY_CPU },
	{ "pid", "PID", COLUMN_RIGHT, KEY_PID },
	{ "tid", "TID", COLUMN_RIGHT, KEY_TID },
	{ "comm", "Command", 0, KEY_COMM },
	{ "object", "Object", COLUMN_SHRINKS, KEY_OBJECT },
	{ "section", "Section", COLUMN_SHRINKS, KEY_SECTION, SHOW_SECTION },
	{ "vma", "vma", COLUMN_RIGHT, KEY_SYMBOL, SHOW_VMA },
	{ "symbol", "Function", COLUMN_SHRINKS, KEY_SYMBOL },
	{ "file", "File", COLUMN_SHRINKS, KEY_SYMBOL | KEY_FILE, SHOW_FILE },
	{ "line", "Line", COLUMN_RIGHT, KEY_LINE },
	{ "build_id", .when = KEY_OBJECT },
	{ "event" },
	{},
};

static struct error *parse_keys(const struct report *report, u32 *keys)
{
	*keys = 0;
	vec_for_each(option, &report->options)
		if (!strcmp(option->name, "sort"))
			TRY(group_keys_parse(option->value, keys));
	if (!*keys || report_option(report, "vma"))
		TRY(group_keys_parse("symbol", keys));
	return NULL;
}

static u32 features_of(const struct report *report, u32 keys)
{
	const char *typed = report_option(report, "sort") ?: "";
	u32 features = keys;

	if (report_option(report, "vma"))
		features |= SHOW_VMA | SHOW_SECTION;
	if (strcasestr(typed, "section") || !(keys & KEY_SYMBOL))
		features |= SHOW_SECTION;
	return keys & KEY_FILE ? features | SHOW_FILE : features;
}

static void put_figures(struct table *table, const struct profile_event *event,
			const struct figures *figures)
{
	cells_weight(table, event, figures->self);
	cells_weight(table, event, figures->total);
	cell_count(table, figures->self.samples);
}

/* Only text has it: a script that adds up the rows must not count everything twice. */
static void put_total_row(struct table *table, const struct profile_event *event,
			  const struct figures *figures, u32 keys)
{
	static const u32 key_columns[] = {
		KEY_CPU, KEY_PID, KEY_TID, KEY_COMM, KEY_OBJECT, 0, 0, KEY_SYMBOL, KEY_FILE,
	};
	u32 named = keys & KEY_SYMBOL ? KEY_SYMBOL : keys;

	table_row_style(table, STYLE_STRONG);
	put_figures(table, event, figures);
	for (size_t i = 0; !(key_columns[i] & named); i++)
		cell_blank(table);
	cell_text(table, "<Total>");
	table_end_row(table);
}

static void put_row(struct table *table, const struct profile *profile,
		    const struct profile_event *event, const struct group *group, u32 keys)
{
	const struct function *function = &profile->functions.at[group->site->function];
	const struct binary *binary = function_binary(profile, function);

	put_figures(table, event, &group->figures);
	cell_id(table, group->cpu);
	cell_id(table, group->thread->pid);
	cell_id(table, group->thread->tid);
	cell_name(table, group->thread->comm);
	cell_object(table, binary);
	cell_name(table, function->section);
	cell_function_vma(table, profile, function);
	cell_symbol(table, function);
	cell_name(table, keys & KEY_FILE ? group->site->file : function->file);
	if (group->site->line)
		cell_number(table, group->site->line);
	else
		cell_null(table);
	cell_name(table, binary->build_id);
	cell_name(table, event->name);
}

static void put_event(struct report *report, struct table *table, const struct profile_event *event,
		      u32 keys)
{
	CLEANUP(groups_free) struct groups groups;
	size_t hidden = 0;

	groups_build(report->profile, event, keys, &groups);
	heading_event(report, table, event);
	if (table_is_text(table) && groups.list.len)
		put_total_row(table, event, &groups.all, keys);
	vec_for_each(group, &groups.list)
		if (report_shows(report, event, group->figures.total))
			put_row(table, report->profile, event, group, keys);
		else
			hidden++;
	footing_hidden(report, table, hidden);
}

static struct error *check_functions(const struct report *report, const struct arguments *arguments)
{
	u32 keys;

	return parse_keys(report, &keys);
}

static struct error *run_functions(struct report *report, const struct arguments *arguments)
{
	AUTO_TABLE table = NULL;
	u32 keys;

	TRY(parse_keys(report, &keys));
	if (report_option(report, "vma"))
		sources_fill_kernel_vma(report->sources, report->profile);
	if (keys & KEYS_OF_SOURCE) {
		sources_fill_sites(report->sources, report->profile);
		report_note_missing_lines(report, report->profile);
	}
	table = table_create(report->output, columns, features_of(report, keys));
	vec_for_each(event, &report->profile->events)
		put_event(report, table, event, keys);
	if (report_option(report, "vma"))
		footing_vma(report);
	return NULL;
}

VIEW(functions, .help = "exclusive and inclusive figures per function (the default)", .rank = 10,
     .options =
	     VIEW_OPTIONS({ "sort", 's', "KEYS",
			    "group by object, section, symbol, file, line, comm, pid, tid, cpu" },
			  { "vma", 'w', NULL, "add each function's address in its binary file" }),
     .check = check_functions, .run = run_functions);
