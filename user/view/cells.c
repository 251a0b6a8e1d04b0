// SPDX-License-Identifier: GPL-2.0
#include "view/cells.h"

#define HOT_SHARE (5 * PARTS_PER_PERCENT)
#define WARM_SHARE (PARTS_PER_PERCENT / 2)

void cell_period(struct table *table, const struct profile_event *event, u64 period)
{
	if (table_is_text(table))
		cell_figure(table, figure_period(event, period).text);
	else
		cell_number(table, period);
}

enum style weight_style(struct weight weight, struct weight whole)
{
	if (!weight.samples)
		return STYLE_FAINT;
	if (!weight_reaches(weight, whole, WARM_SHARE))
		return STYLE_PLAIN;
	return weight_reaches(weight, whole, HOT_SHARE) ? STYLE_HOT : STYLE_WARM;
}

void cells_weight(struct table *table, const struct profile_event *event, struct weight weight)
{
	cell_count(table, weight.samples);
	table_style(table, weight.samples ? STYLE_PLAIN : STYLE_FAINT);
	cell_period(table, event, weight.period);
	table_style(table, weight_style(weight, event->whole));
	cell_figure(table, figure_percent(weight.period, event->whole.period).text);
}

enum style binary_style(const struct binary *binary)
{
	switch (binary->object->kind) {
	case OBJECT_KERNEL:
	case OBJECT_GENERATED:
		return STYLE_KERNEL;
	case OBJECT_MODULE:
		return STYLE_MODULE;
	default:
		return STYLE_PLAIN;
	}
}

void cell_object(struct table *table, const struct binary *binary)
{
	table_style(table, binary_style(binary));
	cell_name(table, table_is_text(table) ? binary->label : binary->name);
}

void cell_symbol(struct table *table, const struct function *function)
{
	if (!function->symbol)
		table_style(table, STYLE_FAINT);
	cell_name(table, table_is_text(table) ? function->label : function->name);
}

void cell_vma(struct table *table, const struct profile *profile, const struct function *function,
	      u64 offset)
{
	u64 vma;

	if (function_vma(profile, function, offset, &vma))
		cell_hex(table, vma);
	else
		cell_blank(table);
}

void cell_function_vma(struct table *table, const struct profile *profile,
		       const struct function *function)
{
	if (function->symbol)
		cell_vma(table, profile, function, function->offset);
	else
		cell_blank(table);
}

void cell_function_object(struct table *table, const struct profile *profile,
			  const struct function *function)
{
	if (function->marker)
		cell_blank(table);
	else
		cell_object(table, function_binary(profile, function));
}

void cells_function(struct table *table, const struct profile *profile,
		    const struct function *function)
{
	const struct binary *binary = function_binary(profile, function);

	cell_function_object(table, profile, function);
	cell_symbol(table, function);
	cell_name(table, binary->build_id);
	cell_name(table, function->section);
	cell_name(table, function->file);
	cell_function_vma(table, profile, function);
}

void cell_id(struct table *table, u32 id)
{
	if (id == PID_NONE)
		cell_null(table);
	else
		cell_number(table, id);
}

void heading_event(struct report *report, struct table *table, const struct profile_event *event)
{
	const char *name = event->name ?: "an unknown event";
	struct figure recorded = figure_things(event->recorded, "sample");

	if (!table_is_text(table))
		return;
	table_flush(table);
	output_gap(report->output);
	if (event->whole.samples == event->recorded)
		output_line(report->output, STYLE_STRONG, "%s of %s", recorded.text, name);
	else
		output_line(report->output, STYLE_STRONG,
			    "%s of %s of %s pass the filters, and count as 100%%",
			    figure_count(event->whole.samples).text, recorded.text, name);
}

void footing_hidden(struct report *report, struct table *table, size_t rows)
{
	table_flush_apart(table);
	if (rows)
		output_line(report->output, STYLE_FAINT, "(%s below %s left out)",
			    figure_things(rows, "row").text,
			    figure_limit(report->filter.limit).text);
}

void footing_vma(struct report *report)
{
	bool kernel_unplaced = false;

	if (report->output->format != FORMAT_TEXT || !profile_recorded(report->profile))
		return;
	vec_for_each(binary, &report->profile->binaries)
		kernel_unplaced |= binary->object->kind == OBJECT_KERNEL && !binary->text_vma;
	output_gap(report->output);
	output_line(report->output, STYLE_FAINT,
		    "A vma is an address in the binary file, as objdump and addr2line take it.");
	output_line(report->output, STYLE_FAINT,
		    "In a module it counts from the start of its section.");
	if (kernel_unplaced)
		output_line(
			report->output, STYLE_FAINT,
			"In vmlinux it counts from .text: no debug file gave the link address.");
}

void note_missing_chains(struct report *report)
{
	vec_for_each(input, &report->profile->inputs)
		if (!strcmp(input->capture->recording.call_graph ?: "", "none")) {
			report_note(report, "call chains were not recorded; record with -g");
			return;
		}
}
