// SPDX-License-Identifier: GPL-2.0
#include "view/annotate_diff.h"

#include <errno.h>

#include "profile/block_match.h"
#include "profile/names.h"
#include "view/annotate_text.h"
#include "view/diff.h"

/* clang-format off */
#define SIDE_COLUMNS(side) \
	{ side "_block" }, { side "_vma" }, { side "_text" }, { side "_self" }, \
	{ side "_self_period" }, { side "_file" }, { side "_line" }
/* clang-format on */

static const struct table_column columns[] = {
	{ "object" },	     { "symbol" }, { "match" }, SIDE_COLUMNS("base"),
	SIDE_COLUMNS("new"), { "event" },  {},
};

struct both {
	struct listing *listing[SIDES]; /* NULL on a side that never ran the function */
	struct block_match match;
};

struct all {
	struct lister *lister[SIDES];
	VEC(struct both) list;
};

struct sheet {
	struct report *report;
	const struct both *both;
	const struct diff_event *event;
	struct page page[SIDES]; /* each side keeps its own place in its source */
	int figure_width, vma_width;
};

static void all_free(struct all *all)
{
	vec_for_each(both, &all->list) {
		for_each_side(side)
			listing_destroy_p(&both->listing[side]);
		block_match_free(&both->match);
	}
	vec_free(&all->list);
	for_each_side(side)
		lister_destroy(all->lister[side]);
}

/* The name may be that of either side. */
static struct error *find_functions(const struct matching *matching, const char *word,
				    u32 functions[SIDES])
{
	struct error *error =
		names_find_function(matching->profile[SIDE_NEW], word, &functions[SIDE_NEW]);
	struct error *base_error;

	if (!error) {
		functions[SIDE_BASE] =
			matching_counterpart(matching, SIDE_NEW, functions[SIDE_NEW]);
		return NULL;
	}
	if (error->code != ENOENT)
		return error;
	base_error = names_find_function(matching->profile[SIDE_BASE], word, &functions[SIDE_BASE]);
	if (base_error && base_error->code == ENOENT) {
		error_free(base_error);
		return error;
	}
	error_free(error);
	TRY(base_error);
	functions[SIDE_NEW] = matching_counterpart(matching, SIDE_BASE, functions[SIDE_BASE]);
	return NULL;
}

static struct error *both_open(struct all *all, const struct matching *matching, const char *word)
{
	struct both *both = vec_extend(&all->list, 1);
	u32 functions[SIDES] = {};

	TRY(find_functions(matching, word, functions));
	for_each_side(side)
		if (functions[side])
			TRY(error_context(listing_create(all->lister[side], functions[side],
							 &both->listing[side]),
					  side == SIDE_BASE ? "base" : "new"));
	block_match_find(both->listing[SIDE_BASE], both->listing[SIDE_NEW], &both->match);
	return NULL;
}

static const struct listing *either(const struct both *both)
{
	return both->listing[SIDE_NEW] ?: both->listing[SIDE_BASE];
}

static u64 per_run(const struct sheet *sheet, enum side side, struct weight weight)
{
	return scale(weight.period, 1,
		     sheet->report->comparison->matching->profile[side]->inputs.len);
}

static struct weight block_weight(const struct sheet *sheet, enum side side, u32 block)
{
	if (block == BLOCK_NONE)
		return (struct weight){};
	return sheet->both->listing[side]->block_figures[block].self;
}

static struct figure side_figure(const struct sheet *sheet, enum side side, struct weight weight)
{
	return figure_period(sheet->event->event[SIDE_NEW], per_run(sheet, side, weight));
}

static void cells_side(struct table *table, const struct sheet *sheet, enum side side,
		       const struct listing_row *row)
{
	const struct source_frame *frame = row ? row->frame : NULL;

	if (!row) {
		for (size_t i = 0; i < ARRAY_SIZE(((struct table_column[]){ SIDE_COLUMNS("") }));
		     i++)
			cell_blank(table);
		return;
	}
	cell_number(table, row->block);
	cell_listing_vma(table, sheet->both->listing[side], row->vma);
	cell_text(table, row->text);
	cell_count(table, row->figures.self.samples);
	cell_number(table, per_run(sheet, side, row->figures.self));
	cell_text(table, frame ? frame->file : NULL);
	cell_fact(table, frame ? frame->line : 0);
}

static void put_cells(struct table *table, const struct sheet *sheet, const struct block_pair *pair,
		      const struct row_pair *rows)
{
	const struct listing *listing = either(sheet->both);

	cell_object(table, function_binary(listing->profile, listing->function));
	cell_symbol(table, listing->function);
	cell_text(table, match_kind_name(pair->kind));
	for_each_side(side)
		cells_side(table, sheet, side, rows->row[side]);
	cell_name(table, sheet->event->event[SIDE_NEW]->name);
}

static size_t margin_width(const struct sheet *sheet)
{
	return 2 * (sheet->figure_width + 2 + sheet->vma_width + 2);
}

static void put_block_title(struct sheet *sheet, const struct block_pair *pair)
{
	static const char *const kinds[] = {
		[MATCH_SAME] = "the same",
		[MATCH_SIMILAR] = "changed",
		[MATCH_LINES] = "changed, matched by its source",
		[MATCH_PLACE] = "changed, matched by its place",
	};
	enum side shown = pair->block[SIDE_NEW] == BLOCK_NONE ? SIDE_BASE : SIDE_NEW;
	const struct block *block = &sheet->both->listing[shown]->blocks.at[pair->block[shown]];
	struct page *page = &sheet->page[SIDE_NEW];
	u64 periods[SIDES];

	page_end_line(page);
	for_each_side(side) {
		struct weight weight = block_weight(sheet, side, pair->block[side]);

		periods[side] = per_run(sheet, side, weight);
		page_put(page, STYLE_STRONG, "%*s  ", sheet->figure_width,
			 weight.samples ? side_figure(sheet, side, weight).text : "");
	}
	if (pair->kind == MATCH_NONE)
		page_put(page, STYLE_STRONG, "block %u of the %s: unmatched", pair->block[shown],
			 shown == SIDE_BASE ? "base" : "new build");
	else
		page_put(page, STYLE_STRONG, "block %u -> %u: %s", pair->block[SIDE_BASE],
			 pair->block[SIDE_NEW], kinds[pair->kind]);
	if (block->loop_depth)
		page_put(page, STYLE_STRONG, ", in a loop");
	if (periods[SIDE_NEW] != periods[SIDE_BASE]) {
		bool slower = periods[SIDE_NEW] > periods[SIDE_BASE];

		page_put(page, slower ? STYLE_HOT : STYLE_WARM, "  %c%s", slower ? '+' : '-',
			 figure_period(sheet->event->event[SIDE_NEW],
				       periods[slower] - periods[!slower])
				 .text);
	}
	page_end_line(page);
}

static bool has_samples(const struct listing_row *row)
{
	return row && row->figures.self.samples;
}

static void put_source(struct sheet *sheet, enum side side, const struct listing_row *row)
{
	const struct listing *listing = sheet->both->listing[side];
	struct page *page = &sheet->page[side];
	const struct source_frame *frame;

	while (row->shape && (frame = page_next_source(page, listing, row))) {
		page_pad(page, margin_width(sheet));
		page_put(page, STYLE_HOT, "%s", side == SIDE_BASE ? "(base) " : "");
		page_source(page, listing, frame);
		page_end_line(page);
	}
}

static void put_line(struct sheet *sheet, const struct row_pair *rows, bool located)
{
	enum side shown = rows->row[SIDE_NEW] ? SIDE_NEW : SIDE_BASE;
	const struct listing_row *row = rows->row[shown];
	bool alone = !rows->row[side_other(shown)] && row->shape;
	enum style style = !alone ? STYLE_PLAIN : shown == SIDE_NEW ? STYLE_WARM : STYLE_HOT;
	struct page *page = &sheet->page[shown];

	for_each_side(side)
		page_put(page, STYLE_PLAIN, "%*s  ", sheet->figure_width,
			 has_samples(rows->row[side]) ?
				 side_figure(sheet, side, rows->row[side]->figures.self).text :
				 "");
	for_each_side(side) {
		size_t end = page->column + sheet->vma_width + 2;

		if (rows->row[side])
			page_put(page, STYLE_FAINT, "%#*llx", sheet->vma_width,
				 rows->row[side]->vma);
		page_pad(page, end);
	}
	page_put(page, style, "%c ", alone ? "-+"[shown] : ' ');
	page_instruction(page, style, row);
	if (located && row->shape)
		page_location(page, row);
	page_end_line(page);
}

/* The source is the new build's, but for a block that is gone. */
static void put_rows(struct sheet *sheet, const struct block_pair *pair,
		     const struct row_pair *rows)
{
	const struct listing_row *base = rows->row[SIDE_BASE], *new = rows->row[SIDE_NEW];
	enum side side = pair->block[SIDE_NEW] == BLOCK_NONE ? SIDE_BASE : SIDE_NEW;

	if (!(new ?: base)->shape && !has_samples(base) && !has_samples(new))
		return;
	if (rows->row[side])
		put_source(sheet, side, rows->row[side]);
	if (base && new && base->shape != new->shape) {
		put_line(sheet, &(struct row_pair){ { base, NULL } }, false);
		put_line(sheet, &(struct row_pair){ { NULL, new } }, true);
	} else {
		put_line(sheet, rows, rows->row[side]);
	}
}

static void put_heading(struct sheet *sheet)
{
	static const char *const titles[] = { "Base: ", "New: " };
	struct page *page = &sheet->page[SIDE_NEW];
	struct output *output = page->output;

	sheet->figure_width = strlen("Base");
	sheet->vma_width = strlen("base vma");
	output_gap(output);
	for_each_side(side) {
		const struct listing *listing = sheet->both->listing[side];
		struct figure self;

		if (!listing) {
			output_line(output, STYLE_STRONG, "%sno samples, so no code to compare",
				    titles[side]);
			continue;
		}
		self = side_figure(sheet, side, listing->figures.self);
		heading_listing(sheet->report, titles[side], listing);
		output_line(output, STYLE_PLAIN, "%s in itself, from %s", self.text,
			    figure_things(listing->figures.self.samples, "sample").text);
		sheet->figure_width = max(sheet->figure_width, (int)strlen(self.text));
		sheet->vma_width = max(sheet->vma_width, page_vma_width(listing));
	}
	output_gap(output);
	page_put(page, STYLE_STRONG, "%*s  %*s  %*s  %*s", sheet->figure_width, "Base",
		 sheet->figure_width, "New", sheet->vma_width, "base vma", sheet->vma_width,
		 "new vma");
	page_end_line(page);
}

static bool pair_shows(const struct sheet *sheet, const struct block_pair *pair)
{
	for_each_side(side)
		if (pair->block[side] != BLOCK_NONE &&
		    listing_shows(sheet->report, sheet->both->listing[side], pair->block[side]))
			return true;
	return false;
}

static void put_both(struct report *report, struct table *table, const struct both *both,
		     const struct diff_event *event)
{
	struct sheet sheet = { report, both, event, { { report->output }, { report->output } } };
	CLEANUP(vec_free) struct row_pairs rows = {};
	size_t hidden = 0;

	for_each_side(side)
		if (both->listing[side])
			listing_weigh(both->listing[side], event->event[side]);
	if (table_is_text(table))
		put_heading(&sheet);
	vec_for_each(pair, &both->match.pairs) {
		if (!pair_shows(&sheet, pair)) {
			hidden++;
			continue;
		}
		block_pair_align(both->listing[SIDE_BASE], both->listing[SIDE_NEW], pair, &rows);
		if (table_is_text(table))
			put_block_title(&sheet, pair);
		vec_for_each(row, &rows)
			if (table_is_text(table))
				put_rows(&sheet, pair, row);
			else
				put_cells(table, &sheet, pair, row);
	}
	if (hidden)
		output_line(report->output, STYLE_FAINT, "(%s below %s left out)",
			    figure_things(hidden, "block").text,
			    figure_limit(report->filter.limit).text);
}

struct error *annotate_diff(struct report *report, const struct arguments *arguments)
{
	const struct matching *matching = report->comparison->matching;
	CLEANUP(word_list_free) struct word_list words = {};
	CLEANUP(all_free) struct all all = {};
	AUTO_TABLE table = NULL;

	for_each_side(side)
		all.lister[side] = lister_create(matching->profile[side], report->sources);
	TRY(arguments_split(arguments, &words));
	vec_for_each(word, &words)
		if (profile_recorded(report->profile) || profile_recorded(report->comparison->base))
			TRY(both_open(&all, matching, *word));
	table = table_create(report->output, columns, 0);
	vec_for_each(event, &report->comparison->events) {
		comparison_heading(report, event);
		vec_for_each(both, &all.list)
			put_both(report, table, both, event);
	}
	if (table_is_text(table))
		output_gap(report->output);
	vec_for_each(both, &all.list)
		for_each_side(side)
			if (both->listing[side])
				listing_note_lines(report, both->listing[side]);
	return NULL;
}
