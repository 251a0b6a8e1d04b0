// SPDX-License-Identifier: GPL-2.0
#include "view/diff_table.h"

#include <math.h>

#include "base/text.h"
#include "view/listings.h"
#include "view/source_cells.h"

#define DIFF_PIECE (DIFF_LINE | DIFF_BLOCK)
#define EXACT_DECIMALS 9
#define FIGURE_MAX 1e18 /* keeps the digits of any capture's figures within a struct figure */

const struct table_column diff_columns[] = {
	{ "base", "Base", COLUMN_RIGHT },
	{ "new", "New", COLUMN_RIGHT },
	{ "change", "Change", COLUMN_RIGHT, .title_when = DIFF_CHANGES },
	{ "change_percent", "", COLUMN_RIGHT, .title_when = DIFF_CHANGES },
	{ "ratio", "Ratio", COLUMN_RIGHT, .title_when = DIFF_RATIOS },
	{ NULL, "Interval", COLUMN_RIGHT | COLUMN_SPARE },
	{ NULL, "Verdict" },
	{ "significant" },
	{ "object", "Object", COLUMN_SHRINKS | COLUMN_SPARE },
	{ "symbol", "Function", COLUMN_SHRINKS, DIFF_SYMBOL },
	{ "file", .when = DIFF_SYMBOL },
	/* Of a line. */
	{ "line", "Line", COLUMN_SHRINKS, DIFF_LINE },
	{ "base_line", "Was", COLUMN_RIGHT | COLUMN_SPARE, DIFF_LINE },
	{ "function", .when = DIFF_LINE },
	{ "inlined_at", .when = DIFF_LINE },
	{ "text", "Source", COLUMN_SHRINKS, DIFF_LINE },
	/* Of a block. */
	{ "block", "Block", COLUMN_RIGHT, DIFF_BLOCK },
	{ "base_block", "Was", COLUMN_RIGHT | COLUMN_SPARE, DIFF_BLOCK },
	{ "vma", "vma", COLUMN_RIGHT | COLUMN_SPARE, DIFF_BLOCK },
	{ "base_vma", .when = DIFF_BLOCK },
	{ "size", .when = DIFF_BLOCK },
	{ "clone", .when = DIFF_BLOCK },
	{ "first_line", "Lines", COLUMN_SHRINKS, DIFF_BLOCK },
	{ "last_line", .when = DIFF_BLOCK },
	{ "match", "Match", COLUMN_SPARE, DIFF_PIECE, DIFF_BLOCK },
	{ "status" },
	{ "unsure" },
	{ "low" },
	{ "high" },
	{ "ratio_low" },
	{ "ratio_high" },
	{ "base_samples" },
	{ "new_samples" },
	{ "unit" },
	{ "event" },
	{},
};

static PRINTF(1, 2) struct figure figure_printf(const char *format, ...)
{
	struct figure figure;
	va_list args;

	va_start(args, format);
	vsnprintf(figure.text, sizeof(figure.text), format, args);
	va_end(args);
	return figure;
}

static const char *sign_of(double value)
{
	return value > 0 ? "+" : value < 0 ? "-" : "";
}

/* For reading: without a sign, and with as many decimals as one sample needs. */
static struct figure figure_amount(const struct diff_table *sheet, double value)
{
	int decimals = 3;

	value = fmin(fabs(value), FIGURE_MAX);
	if (sheet->features & DIFF_SHARES)
		return figure_printf("%.2f", value);
	if (!sheet->event->is_time)
		return figure_count(llround(value));
	while (decimals < 6 && sheet->diff->step < pow(10, -decimals) / 2)
		decimals++;
	return figure_printf("%.*f", decimals, value);
}

static const char *unit_suffix(const struct diff_table *sheet)
{
	return sheet->features & DIFF_SHARES ? "%" : sheet->event->is_time ? " s" : "";
}

/* For scripts. What has no finite value is null. */
static void cell_exact(struct table *table, double value)
{
	struct figure figure;
	char *end;

	if (table_is_text(table) || !(fabs(value) < FIGURE_MAX)) {
		cell_blank(table);
		return;
	}
	figure = figure_printf("%.*f", EXACT_DECIMALS, value);
	end = strchr(figure.text, '\0');
	while (end[-1] == '0')
		end--;
	*(end - (end[-1] == '.')) = '\0';
	cell_figure(table, strcmp(figure.text, "-0") ? figure.text : "0");
}

static struct figure figure_ratio(double ratio)
{
	return ratio < FIGURE_MAX ? figure_printf("%.2f", ratio) : figure_printf("inf");
}

const char *diff_table_verdict(const struct diff_table *sheet, bool rose)
{
	bool is_time = sheet->event->is_time || text_has_prefix(sheet->event->name, "cycles") ||
		       text_has_prefix(sheet->event->name, "cpu-cycles");

	if (is_time && !(sheet->features & DIFF_SHARES))
		return rose ? "slower" : "faster";
	return rose ? "up" : "down";
}

static enum style verdict_style(const struct estimate *estimate)
{
	if (!estimate->significant)
		return STYLE_FAINT;
	return estimate->change > 0 ? STYLE_HOT : STYLE_WARM;
}

/* "new", "gone", or NULL if both sides have it. */
static const char *item_status(const struct diff_item *item)
{
	if (item->place[SIDE_BASE].exists == item->place[SIDE_NEW].exists)
		return NULL;
	return item->place[SIDE_NEW].exists ? "new" : "gone";
}

/* A function with few samples may just have escaped the other side's, so text does not claim it. */
static const char *shown_status(const struct diff_row *row)
{
	const struct match *match = row->item->match;
	bool proven =
		row->estimate.significant || (match->exists[SIDE_BASE] && match->exists[SIDE_NEW]);

	return proven ? item_status(row->item) : NULL;
}

static void put_readable_figures(const struct diff_table *sheet, const struct estimate *estimate,
				 const char *status)
{
	double base = estimate->value[SIDE_BASE], new = estimate->value[SIDE_NEW];
	struct table *table = sheet->table;
	const char *unit = unit_suffix(sheet);

	for_each_side(side)
		cell_printf(table, "%s%s", figure_amount(sheet, estimate->value[side]).text, unit);
	table_style(table, verdict_style(estimate));
	cell_printf(table, "%s%s%s", sign_of(estimate->change),
		    figure_amount(sheet, estimate->change).text, unit);
	table_style(table, verdict_style(estimate));
	if (status || base <= 0)
		cell_text(table, status ?: "");
	else
		cell_printf(table, "%s%.1f%%", sign_of(estimate->change),
			    fabs(100 * estimate->change / base));
	table_style(table, verdict_style(estimate));
	cell_text(table, status ?: base > 0 ? figure_ratio(new / base).text : "");
	if (sheet->features & DIFF_RATIOS)
		cell_printf(table, "%s..%s", figure_ratio(estimate->ratio_low).text,
			    figure_ratio(estimate->ratio_high).text);
	else
		cell_printf(table, "%s%s..%s%s", sign_of(estimate->low),
			    figure_amount(sheet, estimate->low).text, sign_of(estimate->high),
			    figure_amount(sheet, estimate->high).text);
}

static void put_figures(const struct diff_table *sheet, const struct estimate *estimate,
			const char *status, bool unsure)
{
	double base = estimate->value[SIDE_BASE], new = estimate->value[SIDE_NEW];
	struct table *table = sheet->table;

	if (table_is_text(table)) {
		put_readable_figures(sheet, estimate, status);
	} else {
		cell_exact(table, base);
		cell_exact(table, new);
		cell_exact(table, estimate->change);
		cell_exact(table, base > 0 ? 100 * estimate->change / base : INFINITY);
		cell_exact(table, base > 0 ? new / base : INFINITY);
		cell_blank(table);
	}
	table_style(table, verdict_style(estimate));
	cell_printf(table, "%s%s",
		    estimate->significant ? diff_table_verdict(sheet, estimate->change > 0) :
					    "noise",
		    unsure ? "?" : "");
	cell_bool(table, estimate->significant);
}

void diff_table_put_total(const struct diff_table *sheet)
{
	table_row_style(sheet->table, STYLE_STRONG);
	put_figures(sheet, &sheet->diff->total, NULL, false);
	if (sheet->features & DIFF_SYMBOL)
		cell_blank(sheet->table);
	cell_text(sheet->table, "<Total>");
	table_end_row(sheet->table);
}

/* Where an item is now, or where it was. */
static const struct diff_place *shown_place(const struct diff_item *item)
{
	return &item->place[item->place[SIDE_NEW].exists ? SIDE_NEW : SIDE_BASE];
}

static void cell_optional(struct table *table, bool present, u64 number)
{
	if (present)
		cell_number(table, number);
	else
		cell_blank(table);
}

static void put_names(const struct diff_table *sheet, const struct diff_item *item)
{
	const struct match *match = item->match;
	const struct binary *binary = match_binary(sheet->report->comparison->matching, match);
	const struct diff_place *place = shown_place(item);
	struct table *table = sheet->table;
	const char *file = match->file;

	if (binary)
		table_style(table, binary_style(binary));
	cell_name(table, binary ? binary->name : NULL);
	if (!table_is_text(table))
		cell_name(table, match->name);
	else if (place->function && strcmp(place->function->name, match->name) != 0)
		cell_name(table, place->function->label);
	else
		cell_name(table, match->label);
	if (sheet->features & DIFF_LINE)
		file = place->frame ? place->frame->file : NULL;
	cell_name(table, sheet->features & DIFF_BLOCK ? place->span.file : file);
}

/* The line in the function itself comes first: that is the one its author knows. */
static void cell_readable_line(struct table *table, const struct source_frame *frame)
{
	const struct source_frame *outer = frame_outermost(frame);

	if (!frame || !frame->file)
		cell_null(table);
	else if (outer == frame || !outer->file)
		cell_printf(table, "%s:%u", basename(frame->file), frame->line);
	else
		cell_printf(table, "%s:%u > %s:%u", basename(outer->file), outer->line,
			    basename(frame->file), frame->line);
}

static void put_line(const struct diff_table *sheet, const struct diff_item *item)
{
	const struct source_frame *was = item->place[SIDE_BASE].frame;
	const struct diff_place *place = shown_place(item);
	const struct source_frame *frame = place->frame;
	struct profile *profile = sheet->report->profile;
	struct table *table = sheet->table;
	const char *text = source_text(sheet->report->sources, &place->code, frame);
	bool is_text = table_is_text(table);

	if (is_text) {
		const struct source_frame *outer = frame_outermost(frame);

		cell_readable_line(table, frame);
		was = frame_outermost(was);
		cell_optional(table, was && outer && was->line != outer->line, was ? was->line : 0);
	} else {
		cell_fact(table, frame ? frame->line : 0);
		cell_fact(table, was ? was->line : 0);
	}
	cell_name(table, frame && !is_text ? source_frame_function(profile, frame) : NULL);
	cell_inlined_at(table, profile, is_text ? NULL : frame);
	cell_source_text(table, text);
}

static void cell_block_vma(struct table *table, const struct diff_place *place)
{
	if (place->function)
		cell_hex(table, place->span.vma);
	else
		cell_blank(table);
}

static void put_block(struct table *table, const struct diff_item *item)
{
	const struct diff_place *place = shown_place(item), *was = &item->place[SIDE_BASE];
	const struct block_span *span = &place->span;

	cell_optional(table, place->function, place->block);
	cell_optional(table, was->function && !(table_is_text(table) && was->block == place->block),
		      was->block);
	cell_block_vma(table, place);
	cell_block_vma(table, was);
	cell_optional(table, place->function, span->size);
	cell_name(table, place->function ? place->function->name : NULL);
	if (table_is_text(table) && span->file) {
		AUTO_FREE char *lines =
			source_span_text(span->file, span->first_line, span->last_line);

		cell_text(table, lines);
	} else {
		cell_optional(table, span->file, span->first_line);
	}
	cell_optional(table, span->file, span->last_line);
}

static const char *unit_name(const struct diff_table *sheet)
{
	return sheet->features & DIFF_SHARES ? "percent" :
	       sheet->event->is_time	     ? "seconds" :
					       "events";
}

void diff_table_put_row(const struct diff_table *sheet, const struct diff_row *row)
{
	const struct estimate *estimate = &row->estimate;
	const struct diff_item *item = row->item;
	struct table *table = sheet->table;
	bool lacks_code = sheet->features & DIFF_BLOCK && !shown_place(item)->function;

	if (!estimate->significant)
		table_row_style(table, STYLE_FAINT);
	put_figures(sheet, estimate, shown_status(row), item->unsure);
	put_names(sheet, item);
	put_line(sheet, item);
	put_block(table, item);
	cell_name(table, lacks_code ? "no code" : item->pairing);
	cell_name(table, item_status(item) ?: "both");
	cell_bool(table, item->unsure);
	cell_exact(table, estimate->low);
	cell_exact(table, estimate->high);
	cell_exact(table, estimate->ratio_low);
	cell_exact(table, estimate->ratio_high);
	for_each_side(side)
		cell_number(table, estimate->samples[side]);
	cell_name(table, unit_name(sheet));
	cell_name(table, sheet->event->name);
}
