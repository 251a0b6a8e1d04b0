// SPDX-License-Identifier: GPL-2.0
#include "view/listings.h"

static const struct table_column columns[] = {
	LISTING_COLUMNS,
	{ "block", "Block", COLUMN_RIGHT },
	{ "vma", "From", COLUMN_RIGHT },
	{ "end", "To", COLUMN_RIGHT },
	{ "instructions", "Insns", COLUMN_RIGHT | COLUMN_SPARE },
	{ "self", "Samples", COLUMN_RIGHT },
	{ "self_period" },
	{ "share", "Share", COLUMN_RIGHT },
	{ "total" },
	{ "total_period" },
	{ NULL, "In calls", COLUMN_RIGHT | COLUMN_SPARE },
	{ NULL, "Loop", COLUMN_SPARE },
	{ NULL, "Goes to" },
	{ NULL, "Lines", COLUMN_SHRINKS },
	{ "offset" },
	{ "size" },
	{ "loop_depth" },
	{ "loop_head" },
	{ "next" },
	{ "taken" },
	{ "exit" },
	{ "exit_target" },
	{ "file" },
	{ "first_line" },
	{ "last_line" },
	LISTING_END_COLUMNS,
	{},
};

static const char *exit_target(const struct listing *listing, u32 block)
{
	block_for_each_row(row, listing, block)
		if (row->insn->branch.flow == FLOW_JUMP &&
		    listing->blocks.at[block].exit == EXIT_LEAVE)
			return row->target;
	return NULL;
}

static void cell_edges(struct table *table, const struct listing *listing, u32 index)
{
	const struct block *block = &listing->blocks.at[index];
	const char *exit = exit_target(listing, index) ?: block_exit_name(block->exit);
	struct figure taken = figure_fixed(block->taken, 0);

	if (block->taken != BLOCK_NONE)
		exit = taken.text;
	if (block->next == BLOCK_NONE)
		cell_text(table, exit ?: "");
	else
		cell_printf(table, "%u%s%s", block->next, exit ? ", " : "", exit ?: "");
}

static void cells_for_reading(struct table *table, const struct listing *listing, u32 index,
			      const struct block_span *span)
{
	const struct figures *figures = &listing->block_figures[index];
	const struct block *block = &listing->blocks.at[index];
	AUTO_FREE char *lines =
		span->file ? source_span_text(span->file, span->first_line, span->last_line) : NULL;

	if (figures->total.samples > figures->self.samples)
		cell_count(table, figures->total.samples - figures->self.samples);
	else
		cell_blank(table);
	if (block->loop_depth)
		cell_printf(table, "%u%s", block->loop_depth, block->loop_head ? " head" : "");
	else
		cell_blank(table);
	cell_edges(table, listing, index);
	cell_text(table, lines ?: "");
}

static void cell_block(struct table *table, u32 block)
{
	if (block == BLOCK_NONE)
		cell_blank(table);
	else
		cell_number(table, block);
}

static void put_block(struct table *table, const struct listing *listing,
		      const struct profile_event *event, u32 index)
{
	const struct figures *figures = &listing->block_figures[index];
	struct block_span span = listing_block_span(listing, index);
	const struct block *block = &listing->blocks.at[index];

	table_row_style(table, figures->total.samples ? listing_heat(listing, figures->self) :
							STYLE_FAINT);
	cells_listing(table, listing);
	cell_number(table, index);
	cell_listing_vma(table, listing, span.vma);
	cell_listing_vma(table, listing, span.vma + span.size);
	cell_number(table, block->count);
	cell_count(table, figures->self.samples);
	cell_number(table, figures->self.period);
	cell_figure(table, figure_percent(figures->self.period, listing->figures.self.period).text);
	cell_count(table, figures->total.samples);
	cell_number(table, figures->total.period);
	cells_for_reading(table, listing, index, &span);
	cell_hex(table, listing_block_rows(listing, index)->insn->offset);
	cell_number(table, span.size);
	cell_number(table, block->loop_depth);
	cell_bool(table, block->loop_head);
	cell_block(table, block->next);
	cell_block(table, block->taken);
	cell_text(table, block_exit_name(block->exit));
	cell_text(table, exit_target(listing, index));
	cell_text(table, span.file);
	cell_fact(table, span.first_line);
	cell_fact(table, span.last_line);
	cells_listing_end(table, listing, event);
}

static void put_blocks(struct report *report, struct table *table, const struct listing *listing,
		       const struct profile_event *event)
{
	size_t hidden = 0;

	for (u32 block = 0; block < listing->blocks.len; block++)
		if (listing_shows(report, listing, block))
			put_block(table, listing, event, block);
		else
			hidden++;
	footing_hidden(report, table, hidden);
}

static struct error *run_blocks(struct report *report, const struct arguments *arguments)
{
	return listings_print(report, arguments, columns, put_blocks);
}

VIEW(blocks, .argument = "SYM", .help = "a function's basic blocks and loops, with their samples",
     .rank = 95, .check = check_function_names, .run = run_blocks);
