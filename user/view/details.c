// SPDX-License-Identifier: GPL-2.0
#include "profile/instructions.h"
#include "profile/source.h"
#include "view/cells.h"

static const struct table_column columns[] = {
	{ "vma", "vma", COLUMN_RIGHT },
	WEIGHT_COLUMNS("self", "Self"),
	{ NULL, "Samples", COLUMN_RIGHT },
	{ "object", "Object", COLUMN_SHRINKS },
	{ "section", "Section", COLUMN_SHRINKS },
	{ "symbol", "Function", COLUMN_SHRINKS },
	{ "symbol_vma" },
	{ "offset" },
	{ "build_id" },
	{ "event" },
	{},
};

/* Only text has it: a script that adds up the rows must not count everything twice. */
static void put_function(struct table *table, const struct profile *profile,
			 const struct profile_event *event, const struct instruction *first)
{
	const struct function *function = &profile->functions.at[first->site->function];

	table_skip_line(table);
	table_row_style(table, STYLE_STRONG);
	cell_function_vma(table, profile, function);
	cells_weight(table, event, first->function_weight);
	cell_count(table, first->function_weight.samples);
	cell_function_object(table, profile, function);
	cell_name(table, function->section);
	cell_symbol(table, function);
	table_end_row(table);
}

static void put_instruction(struct table *table, const struct profile *profile,
			    const struct profile_event *event,
			    const struct instruction *instruction)
{
	const struct site *site = instruction->site;
	const struct function *function = &profile->functions.at[site->function];
	const struct binary *binary = function_binary(profile, function);

	cell_vma(table, profile, function, site->offset);
	cells_weight(table, event, instruction->weight);
	cell_count(table, instruction->weight.samples);
	if (table_is_text(table)) {
		cell_blank(table);
		cell_blank(table);
		cell_printf(table, "  %s0x%llx", function->binary ? "+" : "",
			    site_distance(profile, site));
		table_end_row(table);
		return;
	}
	cell_object(table, binary);
	cell_name(table, function->section);
	cell_symbol(table, function);
	cell_function_vma(table, profile, function);
	cell_hex(table, site_distance(profile, site));
	cell_name(table, binary->build_id);
	cell_name(table, event->name);
}

static void put_event(struct report *report, struct table *table, const struct profile_event *event)
{
	CLEANUP(vec_free) struct instruction_list instructions;
	u32 function = 0;
	size_t hidden = 0;

	instructions_list(report->profile, event, &instructions);
	heading_event(report, table, event);
	vec_for_each(instruction, &instructions) {
		if (!report_shows(report, event, instruction->function_weight)) {
			hidden++;
			continue;
		}
		if (table_is_text(table) && instruction->site->function != function)
			put_function(table, report->profile, event, instruction);
		function = instruction->site->function;
		put_instruction(table, report->profile, event, instruction);
	}
	footing_hidden(report, table, hidden);
}

static struct error *run_details(struct report *report, const struct arguments *arguments)
{
	AUTO_TABLE table = table_create(report->output, columns, 0);

	sources_fill_kernel_vma(report->sources, report->profile);
	vec_for_each(event, &report->profile->events)
		put_event(report, table, event);
	footing_vma(report);
	return NULL;
}

VIEW(details, .help = "each function's sampled instructions, with their vma", .rank = 80,
     .run = run_details);
