// SPDX-License-Identifier: GPL-2.0
/* The screen: two lines of state, a level's own lines, news and notes, and a line of keys. */
#include "view/cells.h"
#include "view/top.h"
#include "view/top_screen.h"

#define FOOT_LINES_MAX 3 /* of news and notes */
#define NEWS_SHOWN 4
#define LINES_FOR_NOTES 12 /* a lower window has none */

struct figure top_moment(const struct top *top, u64 time_ns)
{
	u64 start_ns = top->feed.capture->recording.start_ns;
	u64 seconds = (max(time_ns, start_ns) - start_ns) / NSEC_PER_SEC;
	struct figure figure;

	if (seconds < 3600)
		snprintf(figure.text, sizeof(figure.text), "%llu:%02llu", seconds / 60,
			 seconds % 60);
	else
		snprintf(figure.text, sizeof(figure.text), "%llu:%02llu:%02llu", seconds / 3600,
			 seconds / 60 % 60, seconds % 60);
	return figure;
}

static const char *feed_state(const struct top *top)
{
	if (top->paused)
		return "PAUSED";
	if (!top->feed.spool)
		return top->feed.ended ? "saved" : "reading";
	return top->feed.ended ? "ended" : "live";
}

static void write_state(const struct top *top, struct page *page)
{
	const struct capture *capture = top->feed.capture;
	u64 lost = input_lost(tally_input(&top->tally));

	page_put(page, STYLE_STRONG, " %s %s", feed_state(top),
		 top_moment(top, capture->ending.end_ns ?: top->now_ns).text);
	page_put(page, STYLE_PLAIN, " | %s", figure_things(top->sum.whole.samples, "sample").text);
	if (top->event)
		page_put(page, STYLE_PLAIN, " of %s", capture->events.at[top->event].name ?: "?");
	if (top->all)
		page_put(page, STYLE_PLAIN, " in all");
	else
		page_put(page, STYLE_PLAIN, " in the last %d s", TALLY_RECENT_SECONDS);
	page_put(page, STYLE_PLAIN, " | ");
	page_put(page, lost ? STYLE_STRONG : STYLE_PLAIN, "%s lost", figure_count(lost).text);
	if (capture->recording.host)
		page_put(page, STYLE_PLAIN, " | %s", capture->recording.host);
	page_end_line(page);
}

static void write_path(struct top *top, struct page *page)
{
	const struct profile *profile = top->tally.profile;
	const char *search = top_place(top)->search;

	if (top->level == TOP_CODE || (top->level == TOP_FUNCTIONS && top->in_object)) {
		const struct binary *binary =
			&profile->binaries.at[top->level == TOP_CODE ? top_function(top)->binary :
								       top_binary(top)];

		page_put(page, STYLE_FAINT, "Objects > ");
		page_put(page, binary_style(binary), "%s", binary->label ?: "[unknown]");
	} else {
		page_put(page, STYLE_STRONG, "%s",
			 top->level == TOP_OBJECTS ? "Objects" :
			 top->level == TOP_HELP	   ? "Help" :
						     "All functions");
	}
	if (top->level == TOP_CODE) {
		page_put(page, STYLE_FAINT, " > ");
		page_put(page, STYLE_STRONG, "%s", top_function(top)->label);
	} else if (top->level != TOP_HELP) {
		page_put(page, STYLE_FAINT, "  (%s)", figure_count(top->lines).text);
	}
	if (*search)
		page_put(page, STYLE_NOTE, "  filter: %s", search);
	page_end_line(page);
}

/* The latest things that happened to modules. */
static void write_news(const struct top *top, struct page *page)
{
	const struct object *latest[NEWS_SHOWN + 1] = {};
	u64 times[NEWS_SHOWN + 1] = {}, when_ns;

	vec_for_each(object, &top->feed.capture->objects) {
		size_t rank = NEWS_SHOWN;

		top_load_state(object, &when_ns);
		if (object->kind != OBJECT_MODULE || !when_ns)
			continue;
		for (; rank && times[rank - 1] <= when_ns; rank--) {
			latest[rank] = latest[rank - 1];
			times[rank] = times[rank - 1];
		}
		latest[rank] = object;
		times[rank] = when_ns;
	}
	for (size_t i = 0; i < NEWS_SHOWN && latest[i]; i++) {
		const char *state = top_load_state(latest[i], &when_ns);
		const char *name = latest[i]->name ?: "[unnamed]";
		struct figure moment = top_moment(top, when_ns);

		if (i && page->column + strlen(moment.text) + strlen(name) + strlen(state) + 5 >
				 page_width(page))
			break;
		page_put(page, STYLE_FAINT, "%s%s ", i ? "   " : "", moment.text);
		page_put(page, STYLE_MODULE, "%s", name);
		page_put(page, STYLE_PLAIN, " %s", state);
	}
	if (latest[0])
		page_end_line(page);
}

static size_t count_lines(const struct buffer *text)
{
	size_t lines = 0;

	vec_for_each(byte, text)
		lines += *byte == '\n';
	return lines;
}

static void write_notes(const struct top *top, struct output *output, size_t lines_max)
{
	struct buffer *text = &output->pending;

	vec_for_each(note, &top->notes) {
		size_t before = text->len;

		output_line(output, STYLE_NOTE, "Note: %s.", *note);
		if (count_lines(text) > lines_max) {
			text->len = before;
			output_line(output, STYLE_NOTE, "Press ? for %s.",
				    figure_things(top->notes.at + top->notes.len - note,
						  note == top->notes.at ? "note" : "more note")
					    .text);
			return;
		}
	}
}

/* Hints that do not fit are left out from the end. */
static void put_hint(struct page *page, const char *key, const char *meaning)
{
	if (page->column + strlen(key) + strlen(meaning) + 2 > page_width(page))
		return;
	page_put(page, STYLE_STRONG, " %s", key);
	page_put(page, STYLE_PLAIN, " %s ", meaning);
}

static void write_level_hints(struct top *top, struct page *page)
{
	put_hint(page, "?", "help");
	put_hint(page, "q", "quit");
	if (top->level == TOP_CODE) {
		put_hint(page, "Esc", "back");
		put_hint(page, "n", "next sampled");
	} else {
		put_hint(page, "Enter", "open");
		put_hint(page, "Tab", top->level == TOP_OBJECTS ? "functions" : "objects");
		put_hint(page, "/", "filter");
		put_hint(page, "s", "sort");
	}
	put_hint(page, "a", top->all ? "recent" : "all");
	if (!top->feed.ended)
		put_hint(page, "p", top->paused ? "go on" : "pause");
	if (top->tally.profile->events.len > 1)
		put_hint(page, "e", "event");
}

static void write_hints(struct top *top, struct page *page)
{
	if (top->searching) {
		page_put(page, STYLE_STRONG, " Filter: %s_  ", top_place(top)->search);
		put_hint(page, "Enter", "keep");
		put_hint(page, "Esc", "clear");
	} else if (top->level == TOP_HELP) {
		put_hint(page, "Esc", "back");
		put_hint(page, "Up Down", "scroll");
	} else {
		write_level_hints(top, page);
	}
	page_end_line(page);
}

static void write_help(struct top *top, struct page *page)
{
	static const char *const keys[][2] = {
		{ "Up Down j k", "move; also PgUp, PgDn, Home and End" },
		{ "Enter Right l", "open an object's functions, or a function's code" },
		{ "Esc Left h", "go back" },
		{ "Tab m", "switch between objects and all functions" },
		{ "/", "filter by parts of names, such as: xfs read" },
		{ "s", "sort by self, total or name; * marks the column" },
		{ "n N", "in code, the next or previous instruction with samples" },
		{ "a", "switch between recent samples and all of them" },
		{ "z", "forget the samples so far" },
		{ "p", "pause the figures; samples are still counted" },
		{ "e", "the next event" },
		{ "Ctrl-L", "redraw" },
		{ "q", "quit" },
	};

	write_notes(top, page->output, SIZE_MAX);
	output_gap(page->output);
	array_for_each(key, keys) {
		page_put(page, STYLE_STRONG, "  %-15s", (*key)[0]);
		page_put(page, STYLE_PLAIN, "%s", (*key)[1]);
		page_end_line(page);
	}
	output_gap(page->output);
	output_line(
		page->output, STYLE_PLAIN, "%s %s",
		"Self is the share of samples in the code itself, and Total takes in what it calls.",
		"Times count from the start of the recording.");
	top->lines = count_lines(&page->output->pending);
}

/* Puts the cursor into the text, and the window around the cursor. */
static void place_window(struct top *top, size_t height)
{
	struct top_place *place = top_place(top);

	top->lines_shown = height;
	place->cursor = min(place->cursor, top->lines - !!top->lines);
	if (top->level == TOP_CODE && !place->moved)
		place->first = place->cursor - min(place->cursor, height / 2);
	if (place->cursor >= place->first + height)
		place->first = place->cursor + 1 - height;
	place->first = min(place->first, place->cursor);
	if (place->first + height > top->lines)
		place->first = top->lines - min(top->lines, height);
	if (top->level == TOP_HELP)
		place->cursor = place->first;
}

/* Shows lines of @text from @first on, from the screen's line @top to just before @end. */
static void show_lines(const struct buffer *text, size_t first, size_t top, size_t end, size_t bar)
{
	const char *at = (const char *)text->at;

	for (size_t line = 0; at && at < (const char *)text->at + text->len; line++) {
		if (line >= first && top + line - first < end)
			screen_put_line(top + line - first, at, line == bar);
		at = (const char *)rawmemchr(at, '\n') + 1;
	}
}

static void draw(struct top *top, size_t height, struct page *state, struct top_text *text,
		 struct page *foot)
{
	const struct buffer *head = &text->head.output->pending;
	bool is_list = top_in_list(top);
	struct top_place *place = top_place(top);
	size_t body_top, foot_top, foot_lines, skipped, hottest;

	if (is_list) {
		top_list(top);
	} else if (top->level == TOP_HELP) {
		write_help(top, &text->body);
	} else {
		hottest = top_code_write(top, text);
		place->cursor = place->moved ? place->cursor : hottest;
	}
	write_state(top, state);
	write_path(top, state);
	if (height >= LINES_FOR_NOTES && top->level != TOP_HELP) {
		write_news(top, foot);
		write_notes(top, foot->output, FOOT_LINES_MAX);
	}
	write_hints(top, foot);

	foot_lines = count_lines(&foot->output->pending);
	foot_top = height - min(height, foot_lines);
	body_top = 2 + (is_list ? 1 : count_lines(head));
	place_window(top, foot_top - min(foot_top, body_top));
	if (is_list)
		top_list_write(top, text);
	skipped = is_list ? place->first : 0;

	screen_erase();
	show_lines(&state->output->pending, 0, 0, foot_top, 0);
	show_lines(head, 0, 2, foot_top, SIZE_MAX);
	show_lines(&text->body.output->pending, place->first - skipped, body_top, foot_top,
		   top->lines && top->level != TOP_HELP ? place->cursor - skipped : SIZE_MAX);
	show_lines(&foot->output->pending, 0, foot_top, height, foot_lines - 1);
	screen_show();
}

void top_draw(struct top *top)
{
	struct screen_size size = screen_size();
	struct output parts[4];

	/* Painted in any case: without colours, bold and faint remain. */
	array_for_each(part, parts)
		*part = (struct output){ .fd = -1,
					 .width = size.columns,
					 .colour = true,
					 .unicode = top->report->output->unicode };
	draw(top, size.lines, &(struct page){ &parts[0] },
	     &(struct top_text){ { &parts[1] }, { &parts[2] } }, &(struct page){ &parts[3] });
	array_for_each(part, parts)
		vec_free(&part->pending);
}
