// SPDX-License-Identifier: GPL-2.0
#include "view/annotate_text.h"

#include <ctype.h>

#include "base/text.h"
#include "symbols/demangle.h"

#define MNEMONIC_WIDTH 7
#define INSTRUCTION_WIDTH 38 /* remarks start after it */
#define HOTTEST_SHOWN 3
#define LANES_MAX 4

size_t page_width(const struct page *page)
{
	return page->output->width ? page->output->width - 1 : SIZE_MAX;
}

void page_put(struct page *page, enum style style, const char *format, ...)
{
	size_t width = page_width(page), size = 0;
	AUTO_FREE char *text = formatted(format);
	AUTO_BUFFER plain = {};

	text_escape(&plain, text);
	for (; size < plain.len; size++) {
		bool starts_character = (plain.at[size] & 0xc0) != 0x80;

		if (starts_character && page->column >= width)
			break;
		page->column += starts_character;
	}
	output_paint(page->output, &page->output->pending, style, plain.at, size);
	/* Without it, part of a number would pass for the whole. */
	if (page->column == width && size + strspn((char *)plain.at + size, " ") < plain.len) {
		output_puts(page->output, page->output->unicode ? "\u2026" : ">");
		page->column++;
	}
}

/* Gives up padding, so that @length more columns fit. */
static void page_make_room(struct page *page, size_t length)
{
	struct buffer *line = &page->output->pending;

	for (; page->column + length > page_width(page) && line->len && *vec_last(line) == ' ';
	     line->len--)
		page->column--;
}

void page_pad(struct page *page, size_t column)
{
	if (page->column < column)
		page_put(page, STYLE_PLAIN, "%*s", (int)(column - page->column), "");
}

void page_end_line(struct page *page)
{
	struct buffer *line = &page->output->pending;

	while (line->len && *vec_last(line) == ' ')
		line->len--;
	output_puts(page->output, "\n");
	page->column = 0;
}

int page_vma_width(const struct listing *listing)
{
	return snprintf(NULL, 0, "0x%llx", vec_last(&listing->rows)->vma);
}

void page_instruction(struct page *page, enum style style, const struct listing_row *row)
{
	int mnemonic = strcspn(row->text, " ");
	size_t end = page->column + INSTRUCTION_WIDTH;

	page_put(page, row->shape || style ? style : STYLE_FAINT, "%-*.*s%s",
		 row->text[mnemonic] ? MNEMONIC_WIDTH : 0, mnemonic, row->text,
		 row->text + mnemonic);
	page_pad(page, end);
}

static bool is_new_line(const struct source_frame *frame, const struct source_frame *shown)
{
	return frame && frame->file && frame->line && frame != shown;
}

const struct source_frame *page_next_source(struct page *page, const struct listing *listing,
					    const struct listing_row *row)
{
	const struct source_frame *outer = frame_outermost(row->frame);

	/* From inlined code back to the line that called it. */
	if (outer == row->frame && page->inner != outer)
		page->outer = NULL;
	if (is_new_line(outer, page->outer) && listing_source_text(listing, outer))
		return page->inner = page->outer = outer;
	if (is_new_line(row->frame, page->inner) && outer == page->outer &&
	    listing_source_text(listing, row->frame))
		return page->inner = row->frame;
	return NULL;
}

static void put_place(struct page *page, const struct source_frame *frame)
{
	AUTO_FREE char *readable = frame->function ? symbol_demangle(frame->function, false) : NULL;

	page_put(page, STYLE_FAINT, "%s:%u", basename(frame->file), frame->line);
	if (frame->caller && frame->function)
		page_put(page, STYLE_FAINT, " in %s", readable ?: frame->function);
}

void page_source(struct page *page, const struct listing *listing, const struct source_frame *frame)
{
	AUTO_FREE char *text = xstrdup(listing_source_text(listing, frame));
	char *to = text;

	/* Indentation means little among instructions. */
	for (const char *from = text; *from; from++)
		if (!isspace((u8)*from))
			*to++ = *from;
		else if (to > text && to[-1] != ' ')
			*to++ = ' ';
	*to = '\0';
	page_put(page, STYLE_PLAIN, "%s", frame->caller ? "  " : "");
	put_place(page, frame);
	page_put(page, frame->caller ? STYLE_PLAIN : STYLE_STRONG, "  %s", text);
}

void page_location(struct page *page, const struct listing_row *row)
{
	const struct source_frame *outer = frame_outermost(row->frame);

	if (!is_new_line(row->frame, page->inner))
		return;
	if (is_new_line(outer, NULL) && outer != row->frame && outer != page->outer) {
		page_put(page, STYLE_PLAIN, "  ");
		put_place(page, outer);
		page_put(page, STYLE_FAINT, ",");
	}
	page_put(page, STYLE_PLAIN, "%s", outer != row->frame && outer != page->outer ? " " : "  ");
	put_place(page, row->frame);
	page->outer = outer;
	page->inner = row->frame;
}

/* The backward jumps of a loop to one place, drawn as a bracket. */
struct arrow {
	u32 top, bottom; /* rows */
};

enum stroke {
	STROKE_NONE,
	STROKE_DOWN,
	STROKE_TOP,
	STROKE_SIDE,
	STROKE_BOTTOM,
	STROKE_ACROSS,
	STROKE_TIP
};

struct annotation {
	struct page page;
	const struct listing *listing;
	u8 (*lanes)[LANES_MAX]; /* by row: the strokes, from the innermost lane outwards */
	int lane_count, samples_width, vma_width;
};

/* Inner loops get the inner lanes. */
static int arrow_compare(const void *left, const void *right)
{
	const struct arrow *a = left, *b = right;

	return COMPARE(a->bottom - a->top, b->bottom - b->top) ?: COMPARE(a->top, b->top);
}

static u32 jump_row(const struct listing *listing, u32 block)
{
	u32 row = listing->blocks.at[block].first;

	while (listing->rows.at[row].insn->branch.flow != FLOW_JUMP)
		row++;
	return row;
}

static bool jumps_back_in_loop(const struct listing *listing, u32 index)
{
	const struct block *block = &listing->blocks.at[index];

	return block->taken <= index && block->loop_depth &&
	       listing->blocks.at[block->taken].loop_depth;
}

static void arrow_draw(struct annotation *text, const struct arrow *arrow)
{
	const struct listing *listing = text->listing;
	u32 target = listing->rows.at[arrow->top].block;
	int lane = 0;

	for (u32 row = arrow->top; row <= arrow->bottom && lane < LANES_MAX;)
		if (text->lanes[row++][lane])
			lane++, row = arrow->top;
	if (lane == LANES_MAX)
		return;
	text->lane_count = max(text->lane_count, lane + 1);
	for (u32 row = arrow->top; row <= arrow->bottom; row++)
		text->lanes[row][lane] = STROKE_DOWN;
	vec_for_each(source, &listing->blocks.at[target].sources)
		if (listing->blocks.at[*source].taken == target &&
		    jumps_back_in_loop(listing, *source))
			text->lanes[jump_row(listing, *source)][lane] = STROKE_SIDE;
	text->lanes[arrow->bottom][lane] = STROKE_BOTTOM;
	text->lanes[arrow->top][lane] = arrow->top == arrow->bottom ? STROKE_ACROSS : STROKE_TOP;
}

static void arrows_draw(struct annotation *text)
{
	const struct listing *listing = text->listing;
	AUTO_VEC(struct arrow) arrows = {};

	vec_for_each(block, &listing->blocks) {
		struct arrow arrow = { block->first };
		bool found = false;

		vec_for_each(source, &block->sources) {
			if (listing->blocks.at[*source].taken != block - listing->blocks.at ||
			    !jumps_back_in_loop(listing, *source))
				continue;
			arrow.bottom = max(arrow.bottom, jump_row(listing, *source));
			found = true;
		}
		if (found)
			vec_push(&arrows, arrow);
	}
	vec_sort(&arrows, arrow_compare);
	vec_for_each(arrow, &arrows)
		arrow_draw(text, arrow);
}

static void put_stroke(struct page *page, enum stroke stroke)
{
	static const char *const strokes[][7] = {
		{ " ", "|", ",", "+", "`", "-", ">" },
		{ " ", "\u2502", "\u250c", "\u251c", "\u2514", "\u2500", ">" },
	};

	page_put(page, stroke ? STYLE_KERNEL : STYLE_PLAIN, "%s",
		 strokes[page->output->unicode][stroke]);
}

/* The lanes beside @row, or else beside a line just above it. */
static void put_lanes(struct annotation *text, const struct listing_row *row, bool above)
{
	const struct listing *listing = text->listing;
	const struct block *block = &listing->blocks.at[row->block];
	size_t index = row - listing->rows.at;
	enum stroke fill = STROKE_NONE;

	for (int lane = text->lane_count; lane--;) {
		enum stroke stroke = text->lanes[index][lane];

		if (above)
			stroke = stroke && stroke != STROKE_TOP && stroke != STROKE_ACROSS;
		put_stroke(&text->page, stroke ?: fill);
		if (stroke > STROKE_DOWN)
			fill = STROKE_ACROSS;
	}
	if (!above && index == block->first)
		vec_for_each(source, &block->sources)
			if (listing->blocks.at[*source].taken == row->block)
				fill = STROKE_TIP;
	put_stroke(&text->page, fill);
	page_put(&text->page, STYLE_PLAIN, " ");
}

static void put_margin(struct annotation *text, const char *mark, enum style style,
		       const char *samples, const char *share, const char *vma)
{
	page_put(&text->page, style, "%1s %*s %7s  ", mark, text->samples_width, samples, share);
	page_put(&text->page, style ?: STYLE_FAINT, "%*s ", text->vma_width, vma);
}

static void put_line_above(struct annotation *text, const struct listing_row *row)
{
	put_margin(text, "", STYLE_PLAIN, "", "", "");
	put_lanes(text, row, true);
}

static void put_samples_below(struct page *page, const struct listing_row *row, u64 samples)
{
	bool calls = row->insn->branch.flow == FLOW_CALL || insn_is_system_call(row->insn);
	AUTO_FREE char *remark = xasprintf("  [%s %s]", figure_things(samples, "sample").text,
					   calls ? "inside" : "in interrupts and faults");

	page_make_room(page, strlen(remark));
	page_put(page, STYLE_NOTE, "%s", remark);
}

static void put_row(struct annotation *text, const struct listing_row *row)
{
	const struct listing *listing = text->listing;
	struct weight self = row->figures.self, below = row->figures.total;
	enum style heat = listing_heat(listing, self);
	struct figure share = figure_percent(self.period, listing->figures.self.period);
	AUTO_FREE char *vma = xasprintf("0x%llx", row->vma);
	struct page *page = &text->page;
	const struct source_frame *frame;

	while (row->shape && (frame = page_next_source(page, listing, row))) {
		put_line_above(text, row);
		page_source(page, listing, frame);
		page_end_line(page);
	}
	put_margin(text, heat == STYLE_HOT ? "*" : "", heat,
		   self.samples ? figure_count(self.samples).text : "",
		   self.samples ? share.text : "", vma);
	put_lanes(text, row, false);
	page_put(page, STYLE_PLAIN, "  ");
	page_instruction(page, heat, row);
	weight_subtract(&below, self);
	if (below.samples)
		put_samples_below(page, row, below.samples);
	if (row->shape)
		page_location(page, row);
	page_end_line(page);
}

static void put_hottest(struct annotation *text)
{
	const struct listing *listing = text->listing;
	const struct listing_row *shown[HOTTEST_SHOWN] = {};

	vec_for_each(row, &listing->rows) {
		const struct listing_row *moving = row;

		if (listing_heat(listing, row->figures.self) == STYLE_PLAIN)
			continue;
		array_for_each(place, shown) {
			const struct listing_row *old = *place;

			if (!moving ||
			    (old && weight_compare(old->figures.self, moving->figures.self) <= 0))
				continue;
			*place = moving;
			moving = old;
		}
	}
	for (size_t i = 0; i < HOTTEST_SHOWN && shown[i]; i++)
		page_put(&text->page, STYLE_PLAIN, "%s%s at 0x%llx", i ? ", " : "Hottest: ",
			 figure_percent(shown[i]->figures.self.period, listing->figures.self.period)
				 .text,
			 shown[i]->vma);
	if (shown[0])
		page_end_line(&text->page);
}

/* Returns the last block of those from @first on that --percent-limit leaves out. */
static u32 put_fold(struct report *report, struct annotation *text, u32 first)
{
	const struct listing *listing = text->listing;
	u64 rows = 0, samples = 0;
	u32 block = first;

	for (; block < listing->blocks.len && !listing_shows(report, listing, block); block++) {
		rows += listing->blocks.at[block].count;
		samples += listing->block_figures[block].self.samples;
	}
	put_line_above(text, listing_block_rows(listing, first));
	page_put(&text->page, STYLE_FAINT, "  ... %s with %s",
		 figure_things(rows, "instruction").text, figure_things(samples, "sample").text);
	page_end_line(&text->page);
	text->page.outer = text->page.inner = NULL;
	return block - 1;
}

void annotate_text(struct report *report, const struct listing *listing)
{
	AUTO_FREE void *lanes = xcalloc(listing->rows.len, LANES_MAX);
	struct annotation text = {
		.page.output = report->output,
		.listing = listing,
		.lanes = lanes,
		.samples_width = max(strlen("Samples"),
				     strlen(figure_count(listing->figures.self.samples).text)),
		.vma_width = page_vma_width(listing),
	};

	arrows_draw(&text);
	put_hottest(&text);
	output_gap(report->output);
	put_margin(&text, "", STYLE_STRONG, "Samples", "Share", "vma");
	page_end_line(&text.page);
	for (u32 block = 0; block < listing->blocks.len && !report->output->failure; block++) {
		if (!listing_shows(report, listing, block))
			block = put_fold(report, &text, block);
		else
			block_for_each_row(row, listing, block)
				put_row(&text, row);
	}
}
