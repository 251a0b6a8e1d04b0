// SPDX-License-Identifier: GPL-2.0
#include "view/annotate_diff.h"
#include "view/annotate_text.h"

static const struct table_column columns[] = {
	LISTING_COLUMNS, { "vma" },	     { "offset" },	  { "size" },
	{ "block" },	 { "self" },	     { "self_period" },	  { "share" },
	{ "total" },	 { "total_period" }, { "text" },	  { "bytes" },
	{ "data" },	 { "flow" },	     { "target" },	  { "target_object" },
	SOURCE_COLUMNS,	 { "source" },	     LISTING_END_COLUMNS, {},
};

static void cell_bytes(struct table *table, const struct listing *listing, const struct insn *insn)
{
	char hex[2 * UINT8_MAX + 1], *end = hex;

	for (size_t i = 0; i < insn->size; i++)
		end = put_hex(end, listing->bytes[insn->offset + i], 2);
	*end = '\0';
	cell_text(table, hex);
}

static void put_row(struct report *report, struct table *table, const struct listing *listing,
		    const struct listing_row *row)
{
	static const char *const flows[] = {
		[FLOW_CALL] = "call",
		[FLOW_JUMP] = "jump",
		[FLOW_RETURN] = "return",
		[FLOW_TRAP] = "trap",
	};

	cells_listing(table, listing);
	cell_listing_vma(table, listing, row->vma);
	cell_hex(table, row->insn->offset);
	cell_number(table, row->insn->size);
	cell_number(table, row->block);
	cell_count(table, row->figures.self.samples);
	cell_number(table, row->figures.self.period);
	cell_figure(table,
		    figure_percent(row->figures.self.period, listing->figures.self.period).text);
	cell_count(table, row->figures.total.samples);
	cell_number(table, row->figures.total.period);
	cell_text(table, row->text);
	cell_bytes(table, listing, row->insn);
	cell_bool(table, row->insn->kind == INSN_DATA);
	cell_text(table, flows[row->insn->branch.flow]);
	cell_text(table, row->target);
	cell_text(table, row->target_object);
	cells_source(table, report->profile, row->frame);
	cell_text(table, listing_source_text(listing, row->frame));
}

static void put_listing(struct report *report, struct table *table, const struct listing *listing,
			const struct profile_event *event)
{
	if (table_is_text(table)) {
		annotate_text(report, listing);
		return;
	}
	vec_for_each(row, &listing->rows) {
		if (!listing_shows(report, listing, row->block))
			continue;
		put_row(report, table, listing, row);
		cells_listing_end(table, listing, event);
	}
}

static struct error *run_annotate(struct report *report, const struct arguments *arguments)
{
	if (report->comparison)
		return annotate_diff(report, arguments);
	return listings_print(report, arguments, columns, put_listing);
}

VIEW(annotate, .argument = "SYM",
     .help = "a function's instructions and source, with their samples", .rank = 90,
     .flags = VIEW_COMPARES, .check = check_function_names, .run = run_annotate);
