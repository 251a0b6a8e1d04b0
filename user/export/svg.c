// SPDX-License-Identifier: GPL-2.0
/* A flame graph that is complete without its script, which adds zoom and search. */
#include "base/text.h"
#include "export/embed.h"
#include "export/file.h"
#include "export/flame.h"
#include "view/figure.h"

EMBED(svg_style, PAGE_FILE("svg.css"));
EMBED(svg_script, PAGE_FILE("search.js") PAGE_FILE("svg.js"));

/* In pixels. page/svg.js has the last two as well. */
#define WIDTH 1200
#define MARGIN 12
#define LINE_HEIGHT 18
#define ROW_HEIGHT 17
#define LETTER_WIDTH 6.7
#define PADDING 3

#define NARROWEST 200 /* parts per million: a quarter of a pixel */

#define COLOUR_MORE 0xf2645a
#define COLOUR_LESS 0x5b9cf0
#define COLOUR_SAME 0xe4e4e7

static const struct {
	u32 colour;
	const char *legend;
} kinds[] = {
	[CODE_UNKNOWN] = { 0xc9ccd1, "task or unknown" },
	[CODE_KERNEL] = { 0xf5b967, "kernel" },
	[CODE_MODULE] = { 0xbb9af2, "module" },
	[CODE_GENERATED] = { 0x9bd37f, "BPF, ftrace" },
	[CODE_USER] = { 0x79c4e8, "user space" },
};

struct picture {
	struct report *report;
	const struct profile_event *event;
	struct flame flame;
	struct buffer out;
	u32 depth; /* of the deepest frame that is drawn */
	u32 y; /* of the last line of text */
};

/* @text is valid UTF-8 without control characters. */
static void put_markup(struct buffer *out, const char *text, size_t size)
{
	for (const char *at = text; at < text + size; at++)
		if (strchr("<>&\"", *at))
			buffer_printf(out, "&#%d;", *at);
		else
			vec_push(out, *at);
}

/* At most @room letters, of which the last is an ellipsis if some are missing. */
static void put_fitted(struct buffer *out, const char *text, size_t room)
{
	AUTO_BUFFER plain = {};
	size_t letters = 0, last = 0;

	text_escape(&plain, text);
	for (size_t at = 0; at < plain.len; at++) {
		if ((plain.at[at] & 0xc0) == 0x80)
			continue;
		if (letters++ == room) {
			put_markup(out, (char *)plain.at, last);
			buffer_puts(out, "\u2026");
			return;
		}
		last = at;
	}
	put_markup(out, (char *)plain.at, plain.len);
}

static void put_text(struct buffer *out, const char *text)
{
	put_fitted(out, text, SIZE_MAX);
}

static u32 blend(u32 from, u32 to, u32 percent)
{
	u32 colour = 0;

	for (int shift = 0; shift < 24; shift += 8)
		colour |= ((from >> shift & 0xff) * (100 - percent) +
			   (to >> shift & 0xff) * percent) /
				  100
			  << shift;
	return colour;
}

static u32 colour_of(const struct picture *picture, const struct flame_node *node)
{
	u32 shade = 0;

	if (picture->report->comparison)
		return blend(COLOUR_SAME, node->heat > 0 ? COLOUR_MORE : COLOUR_LESS,
			     abs(node->heat));
	/* By name, so that a function looks the same wherever it is. */
	for (const char *letter = node->name; *letter; letter++)
		shade = (shade * 31 + (u8)*letter) % 41;
	return blend(kinds[node->kind].colour, 0xffffff, shade);
}

static void put_figures(struct picture *picture, const struct flame_node *node)
{
	const struct profile_event *event = picture->event;
	struct weight total = node->figures.total;

	if (picture->report->comparison)
		buffer_printf(&picture->out, "total %s \u2192 %s, self %s \u2192 %s",
			      figure_period(event, node->base.total.period).text,
			      figure_period(event, total.period).text,
			      figure_period(event, node->base.self.period).text,
			      figure_period(event, node->figures.self.period).text);
	else
		buffer_printf(&picture->out, "%s, %s", figure_things(total.samples, "sample").text,
			      figure_percent(total.period, event->whole.period).text);
}

static void put_frame(struct picture *picture, const struct flame_node *node, u64 left)
{
	u64 whole = flame_width(picture->flame.nodes.at), width = flame_width(node);
	double room =
		((double)scale(width, WIDTH - 2 * MARGIN, whole) - 2 * PADDING) / LETTER_WIDTH;
	struct buffer *out = &picture->out;

	buffer_printf(out, "<svg class=\"frame\" x=\"%s%%\" width=\"%s%%\" y=\"%u\" height=\"%u\"",
		      figure_fixed(scale(left, PARTS_PER_WHOLE, whole), 4).text,
		      figure_fixed(scale(width, PARTS_PER_WHOLE, whole), 4).text,
		      (picture->depth - node->depth) * ROW_HEIGHT, ROW_HEIGHT - 1);
	buffer_printf(out, " data-left=\"%llu\" data-width=\"%llu\" data-name=\"", left, width);
	put_text(out, node->name);
	buffer_puts(out, "\" data-object=\"");
	put_text(out, node->object ?: "");
	buffer_puts(out, "\"><title>");
	put_text(out, node->name);
	if (node->object) {
		buffer_puts(out, " [");
		put_text(out, node->object);
		buffer_puts(out, "]");
	}
	buffer_puts(out, ": ");
	put_figures(picture, node);
	buffer_printf(out, "</title><rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>",
		      colour_of(picture, node));
	buffer_printf(out, "<text x=\"%u\" y=\"12\">", PADDING);
	if (room >= 3)
		put_fitted(out, node->name, (size_t)room);
	buffer_puts(out, "</text></svg>\n");
}

static bool is_drawn(const struct picture *picture, const struct flame_node *node)
{
	u64 whole = flame_width(picture->flame.nodes.at);

	return whole && scale(flame_width(node), PARTS_PER_WHOLE, whole) >= NARROWEST &&
	       report_shows(picture->report, picture->event,
			    (struct weight){ .period = max(node->figures.total.period,
							   node->base.total.period) });
}

static void put_frames(struct picture *picture)
{
	const struct flame *flame = &picture->flame;
	AUTO_VEC(u64) lefts = {}; /* by depth: where the next frame begins */
	u32 index = 0;

	buffer_printf(&picture->out, "<svg id=\"frames\" x=\"%u\" y=\"%u\" width=\"%u\">\n", MARGIN,
		      picture->y + MARGIN, WIDTH - 2 * MARGIN);
	vec_extend(&lefts, 1);
	do {
		const struct flame_node *node = &flame->nodes.at[index];
		u64 left = lefts.at[node->depth];

		if (is_drawn(picture, node))
			put_frame(picture, node, left);
		lefts.at[node->depth] += flame_width(node);
		lefts.len = node->depth + 1;
		vec_push(&lefts, left);
	} while ((index = flame_next(flame, index)));
	buffer_puts(&picture->out, "</svg>\n");
}

static void put_line(struct picture *picture, const char *attributes, const char *text)
{
	picture->y += LINE_HEIGHT;
	buffer_printf(&picture->out, "<text %s x=\"%u\" y=\"%u\">", attributes, MARGIN, picture->y);
	put_fitted(&picture->out, text, (size_t)((WIDTH - 2 * MARGIN) / LETTER_WIDTH));
	buffer_puts(&picture->out, "</text>\n");
}

static void put_key(struct picture *picture, u32 *x, u32 colour, const char *text)
{
	buffer_printf(&picture->out,
		      "<rect x=\"%u\" y=\"%u\" width=\"10\" height=\"10\" fill=\"#%06x\"/>"
		      "<text class=\"plain\" x=\"%u\" y=\"%u\">%s</text>\n",
		      *x, picture->y - 9, colour, *x + 14, picture->y, text);
	*x += 30 + (u32)((double)strlen(text) * LETTER_WIDTH);
}

static void put_legend(struct picture *picture)
{
	u32 x = MARGIN;

	picture->y += LINE_HEIGHT;
	if (picture->report->comparison) {
		put_key(picture, &x, COLOUR_MORE, "self rose");
		put_key(picture, &x, COLOUR_LESS, "self fell");
		put_key(picture, &x, COLOUR_SAME, "within noise; widths are the sum of both sides");
	} else {
		array_for_each(kind, kinds)
			put_key(picture, &x, kind->colour, kind->legend);
	}
	buffer_printf(&picture->out, "<text id=\"search\" x=\"%u\" y=\"%u\"/>\n", WIDTH - MARGIN,
		      picture->y);
}

static void put_heading(struct picture *picture)
{
	const struct recording *recording =
		&picture->report->profile->inputs.at[0].capture->recording;
	u64 shown = picture->flame.nodes.at[0].figures.total.samples;
	bool all = shown == picture->event->recorded;
	AUTO_FREE char *facts =
		xasprintf("%s%s%s of %s on Linux %s, %s", all ? "" : figure_count(shown).text,
			  all ? "" : " of ", figure_things(picture->event->recorded, "sample").text,
			  picture->event->name ?: "an unknown event", recording->kernel ?: "?",
			  recording->arch ?: "?");

	put_line(picture, "class=\"heading\"", recording->command ?: "kprofx");
	put_line(picture, "class=\"plain\"", facts);
	vec_for_each(note, &picture->report->notes)
		put_line(picture, "class=\"note\"", *note);
	put_legend(picture);
}

static void put_picture(struct picture *picture, struct buffer *out)
{
	vec_for_each(node, &picture->flame.nodes)
		if (is_drawn(picture, node))
			picture->depth = max(picture->depth, node->depth);
	put_heading(picture);
	put_frames(picture);
	picture->y += MARGIN + (picture->depth + 1) * ROW_HEIGHT;
	put_line(picture, "id=\"status\" class=\"plain\"", "");

	buffer_printf(
		out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\">\n"
		"<style>\n%s</style>\n<rect id=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
		WIDTH, picture->y + MARGIN, svg_style);
	buffer_put(out, picture->out.at, picture->out.len);
	buffer_printf(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", svg_script);
}

static struct error *run_svg(struct report *report, const struct arguments *paths)
{
	struct picture picture = { report };
	AUTO_BUFFER content = {};

	picture.event = flame_of_report(report, "svg", &picture.flame);
	put_picture(&picture, &content);
	flame_free(&picture.flame);
	vec_free(&picture.out);
	return export_write(report, paths, &content);
}

VIEW(svg, .argument = "FILE", .help = "a flame graph that stands alone", .rank = 210,
     .flags = VIEW_EXPORTS | VIEW_COMPARES, .check = export_check, .run = run_svg);
