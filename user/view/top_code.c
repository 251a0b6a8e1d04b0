// SPDX-License-Identifier: GPL-2.0
/* One function, as --annotate shows it, or by offset where its code is not to be had. */
#include "view/top.h"

struct spot {
	u64 offset;
	struct weight weight;
};

static void figures_add(struct figures *figures, const struct location_counts *counts)
{
	weight_add(&figures->self, counts->self);
	weight_add(&figures->total, counts->function);
}

static void weigh(const struct top *top, struct listing *listing)
{
	for (u32 id = 0; id < top->sum.by_location.len; id++) {
		const struct location_counts *counts = &top->sum.by_location.at[id];
		struct listing_row *row = listing->rows.at;

		if (tally_function(&top->tally, id) != listing->function)
			continue;
		row += listing_row_of(listing, tally_site(&top->tally, id)) - listing->rows.at;
		figures_add(&row->figures, counts);
		figures_add(&listing->block_figures[row->block], counts);
		figures_add(&listing->figures, counts);
	}
}

/* The samples that a line of annotate_text() has in its margin. */
static u64 margin_samples(const char *line)
{
	enum style style;
	u64 samples = 0;

	line = output_skip_paint(line, &style);
	line += strspn(line, "* ");
	for (; *line == ',' || (*line >= '0' && *line <= '9'); line++)
		if (*line != ',')
			samples = 10 * samples + (*line - '0');
	return samples;
}

/* All up to the titles, which follow the blank line, stands still. */
static void write_listing(struct top *top, struct top_text *text, struct listing *listing)
{
	struct report report = { .output = text->body.output, .filter = top->report->filter };
	struct buffer *body = &report.output->pending;
	const u8 *gap, *titles_end;

	weigh(top, listing);
	heading_listing(&report, "", listing);
	annotate_text(&report, listing);
	gap = memmem(body->at, body->len, "\n\n", 2);
	titles_end = rawmemchr(gap + 2, '\n');
	/* The first line has the function's name, as the top of the screen has. */
	for (const u8 *at = (u8 *)rawmemchr(body->at, '\n') + 1; at <= titles_end; at++)
		if (at != gap)
			output_put(text->head.output, at, 1);
	vec_splice(body, 0, titles_end + 1 - body->at, 0);
}

static int compare_spots(const void *left, const void *right)
{
	const struct spot *a = left, *b = right;

	return COMPARE(a->offset, b->offset);
}

static void write_offsets(struct top *top, struct top_text *text, const char *why)
{
	const struct function *function = top_function(top);
	AUTO_VEC(struct spot) spots = {};
	struct weight whole = {};

	output_line(text->head.output, STYLE_NOTE, "%s", why);
	page_put(&text->head, STYLE_STRONG, "%11s %7s  %s", "Samples", "Share",
		 function->binary ? "Offset" : "Address");
	page_end_line(&text->head);
	for (u32 id = 0; id < top->sum.by_location.len; id++) {
		struct weight self = top->sum.by_location.at[id].self;
		const struct site *site = tally_site(&top->tally, id);

		if (!self.samples || tally_function(&top->tally, id) != function)
			continue;
		vec_push(&spots, (struct spot){ site_distance(top->tally.profile, site), self });
		weight_add(&whole, self);
	}
	vec_sort(&spots, compare_spots);
	vec_for_each(spot, &spots) {
		/* Each load of a module has locations of its own. */
		if (spot < vec_last(&spots) && spot[1].offset == spot->offset) {
			weight_add(&spot[1].weight, spot->weight);
			continue;
		}
		page_put(&text->body,
			 listing_heat(&(struct listing){ .figures.self = whole }, spot->weight),
			 "%11s %7s  %s0x%llx", figure_count(spot->weight.samples).text,
			 figure_percent(spot->weight.period, whole.period).text,
			 function->binary ? "+" : "", spot->offset);
		page_end_line(&text->body);
	}
}

static void write_figures(const struct top *top, struct page *page)
{
	struct figures figures = {};

	for (u32 id = 0; id < top->sum.by_location.len; id++)
		if (tally_function(&top->tally, id) == top_function(top))
			figures_add(&figures, &top->sum.by_location.at[id]);
	page_put(page, STYLE_PLAIN, "%s (%s of all) in itself, %s with what it calls",
		 figure_things(figures.self.samples, "sample").text,
		 figure_percent(figures.self.period, top->sum.whole.period).text,
		 figure_percent(figures.total.period, top->sum.whole.period).text);
	page_end_line(page);
}

size_t top_code_write(struct top *top, struct top_text *text)
{
	const struct profile *profile = top->tally.profile;
	struct lister *lister = lister_create(profile, top->report->sources);
	const struct buffer *body = &text->body.output->pending;
	CLEANUP(error_free_p) struct error *error = NULL;
	struct listing *listing = NULL;
	size_t hottest = 0;
	u64 most = 0;

	write_figures(top, &text->head);
	error = listing_create(lister, top_function(top) - profile->functions.at, &listing);
	if (error)
		write_offsets(top, text, error->message);
	else
		write_listing(top, text, listing);
	listing_destroy_p(&listing);
	lister_destroy(lister);

	top->lines = top->sampled_lines.len = 0;
	for (size_t at = 0; at < body->len; top->lines++) {
		u64 samples = margin_samples((const char *)body->at + at);

		if (samples)
			vec_push(&top->sampled_lines, top->lines);
		if (samples > most) {
			most = samples;
			hottest = top->lines;
		}
		at = (u8 *)rawmemchr(body->at + at, '\n') + 1 - body->at;
	}
	return hottest;
}
