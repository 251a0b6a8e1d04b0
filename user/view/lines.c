// SPDX-License-Identifier: GPL-2.0
#include "profile/groups.h"
#include "profile/names.h"
#include "view/source_cells.h"

static const struct table_column columns[] = {
	WEIGHT_COLUMNS("self", "Self"),
	WEIGHT_COLUMNS("total", "Total"),
	{ "object", "Object", COLUMN_SHRINKS },
	{ NULL, "Function", COLUMN_SHRINKS },
	{ NULL, "Line", COLUMN_SHRINKS },
	{ "symbol" },
	SOURCE_COLUMNS,
	{ "text", "Source", COLUMN_SHRINKS | COLUMN_SPARE },
	{ "build_id" },
	{ "section" },
	{ "event" },
	{},
};

/* Before "Function": the figures and the object. */
#define LEADING_CELLS 7

/* A line of a function, reached through one chain of inlined calls. */
struct row {
	const struct site *site;
	const struct source_frame *frame; /* NULL for the function's code without lines */
	struct figures figures;
};

struct rows {
	VEC(struct row) list; /* entry 0 takes the code that gets no row */
	u32 *row_of; /* by frame of the profile */
};

static void rows_free(struct rows *rows)
{
	vec_free(&rows->list);
	free(rows->row_of);
}

static void rows_build(struct report *report, struct rows *rows)
{
	const struct profile *profile = report->profile;
	AUTO_FREE u32 *row_of_site = xcalloc(profile->sites.len, sizeof(*row_of_site));
	CLEANUP(intern_free) struct intern keys = {};

	vec_extend(&rows->list, 1);
	for (size_t i = 1; i < profile->sites.len; i++) {
		const struct site *site = &profile->sites.at[i];
		struct code_place place = site_place(profile, site);
		struct row row = { site };

		if (!site_function(profile, i)->selected)
			continue;
		row.frame = source_at(report->sources, &place);
		row_of_site[i] = intern_bytes(
			&keys, (u64[]){ site->function, (uintptr_t)row.frame }, 2 * sizeof(u64));
		if (row_of_site[i] == rows->list.len)
			vec_push(&rows->list, row);
	}
	rows->row_of = xcalloc(profile->frames.len, sizeof(*rows->row_of));
	for (size_t i = 0; i < profile->frames.len; i++)
		rows->row_of[i] = row_of_site[profile->frames.at[i].site];
}

static int compare_frames(const struct source_frame *a, const struct source_frame *b)
{
	if (!a || !b)
		return COMPARE(!a, !b);
	return text_compare(a->file, b->file)		      ?:
		       COMPARE(a->line, b->line)	      ?:
		       text_compare(a->function, b->function) ?:
								compare_frames(a->caller, b->caller);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct profile *profile = context;
	const struct row *a = left, *b = right;
	int order = weight_compare(a->figures.self, b->figures.self) ?:
			    weight_compare(a->figures.total, b->figures.total);

	if (!order)
		order = function_compare(profile, &profile->functions.at[a->site->function],
					 &profile->functions.at[b->site->function]);
	return order ?: compare_frames(a->frame, b->frame);
}

static void put_frame(struct report *report, struct table *table, const struct row *row,
		      const struct source_frame *frame)
{
	struct profile *profile = report->profile;
	const struct function *function = &profile->functions.at[row->site->function];
	struct code_place place = site_place(profile, row->site);
	const char *text = source_text(report->sources, &place, frame);
	const char *name = function->label;
	bool is_text = table_is_text(table);

	if (frame && (frame->caller || (frame->function && !function->symbol)))
		name = source_frame_function(profile, frame) ?: "[inlined]";
	cell_printf(table, "%s%s", frame == row->frame ? "" : "  in ", name);
	if (frame && frame->file)
		cell_printf(table, "%s:%u", source_short_path(place.capture, frame->file),
			    frame->line);
	else
		cell_null(table);
	cell_symbol(table, function);
	cells_source(table, profile, is_text ? NULL : frame);
	cell_source_text(table, text);
	cell_name(table, function_binary(profile, function)->build_id);
	cell_name(table, function->section);
}

static void put_row(struct report *report, struct table *table, const struct profile_event *event,
		    const struct row *row)
{
	const struct profile *profile = report->profile;

	cells_weight(table, event, row->figures.self);
	cells_weight(table, event, row->figures.total);
	cell_function_object(table, profile, &profile->functions.at[row->site->function]);
	put_frame(report, table, row, row->frame);
	cell_name(table, event->name);
	if (!row->frame || !table_is_text(table))
		return;
	for (const struct source_frame *call = row->frame->caller; call; call = call->caller) {
		table_row_style(table, STYLE_FAINT);
		for (int i = 0; i < LEADING_CELLS; i++)
			cell_blank(table);
		put_frame(report, table, row, call);
		table_end_row(table);
	}
}

static void put_event(struct report *report, struct table *table, const struct profile_event *event,
		      const struct rows *rows)
{
	struct profile *profile = report->profile;
	AUTO_FREE struct figures *figures = xcalloc(rows->list.len, sizeof(*figures));
	AUTO_VEC(struct row) shown = {};
	size_t hidden = 0;

	frames_sum(profile->frames.at, event->self, rows->row_of, profile->frames.len, figures,
		   rows->list.len);
	for (size_t i = 1; i < rows->list.len; i++) {
		struct row row = rows->list.at[i];
		bool marker = profile->functions.at[row.site->function].marker;

		row.figures = figures[i];
		if (!(marker ? row.figures.self : row.figures.total).samples)
			continue;
		if (report_shows(report, event, row.figures.total))
			vec_push(&shown, row);
		else
			hidden++;
	}
	if (shown.len)
		qsort_r(shown.at, shown.len, sizeof(*shown.at), compare_rows, profile);
	heading_event(report, table, event);
	vec_for_each(row, &shown)
		put_row(report, table, event, row);
	footing_hidden(report, table, hidden);
}

static struct error *run_lines(struct report *report, const struct arguments *arguments)
{
	AUTO_TABLE table = table_create(report->output, columns, 0);
	CLEANUP(rows_free) struct rows rows = {};

	rows_build(report, &rows);
	report_note_missing_lines(report, report->profile);
	vec_for_each(event, &report->profile->events)
		put_event(report, table, event, &rows);
	return NULL;
}

VIEW(lines, .help = "figures per source line, with the calls at which it was inlined", .rank = 70,
     .run = run_lines);
