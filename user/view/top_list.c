// SPDX-License-Identifier: GPL-2.0
/* The lists of objects and of functions. */
#include <ctype.h>

#include "base/text.h"
#include "view/cells.h"
#include "view/top.h"

#define OBJECT_WIDTH_MIN 8
#define FIGURES_WIDTH 29

static const char *object_label(const struct binary *binary)
{
	return binary->label ?: "[unknown]";
}

static const char *row_label(const struct top_row *row)
{
	return row->function ? row->function->label : object_label(row->binary);
}

static char fold(char character)
{
	return character == '-' ? '_' : tolower((u8)character);
}

static bool has_word(const char *name, const char *word, size_t length)
{
	for (; *name; name++) {
		size_t equal = 0;

		while (equal < length && fold(name[equal]) == fold(word[equal]))
			equal++;
		if (equal == length)
			return true;
	}
	return false;
}

/* Each word must be in the function's name or the object's, so "xfs:read" finds what it should. */
static bool row_matches(const struct top_row *row, const char *search)
{
	static const char separators[] = " :[]*";

	while (*(search += strspn(search, separators))) {
		size_t length = strcspn(search, separators);

		if (!has_word(row_label(row), search, length) &&
		    !has_word(object_label(row->binary), search, length))
			return false;
		search += length;
	}
	return true;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct top_row *a = left, *b = right;
	const enum top_order *order = context;
	int by_self = weight_compare(a->figures.self, b->figures.self);
	int by_total = weight_compare(a->figures.total, b->figures.total);

	if (*order != TOP_BY_NAME && (by_self || by_total))
		return *order == TOP_BY_SELF ? by_self ?: by_total : by_total ?: by_self;
	if (*order != TOP_BY_NAME && a->load && b->load && a->load->since_ns != b->load->since_ns)
		return COMPARE(b->load->since_ns, a->load->since_ns);
	return strcmp(row_label(a), row_label(b)) ?:
		       strcmp(object_label(a->binary), object_label(b->binary));
}

/* Makes a row for each binary, at its index. */
static void add_objects(struct top *top)
{
	const struct profile *profile = top->tally.profile;
	const struct input *input = tally_input(&top->tally);

	vec_for_each(binary, &profile->binaries)
		vec_push(&top->rows, (struct top_row){ .binary = binary });
	for (u32 id = 1; id < input->capture->objects.len; id++) {
		const struct object *object = &input->capture->objects.at[id];
		struct top_row *row = &top->rows.at[input->binary_of[id]];

		row->id = id;
		if (object->kind == OBJECT_MODULE) {
			row->load = object;
			row->loads++;
		}
	}
	for (u32 id = 0; id < top->sum.by_location.len; id++) {
		const struct function *function = tally_function(&top->tally, id);
		struct figures *figures = &top->rows.at[function->binary].figures;

		if (function->selected && !function->marker)
			weight_add(&figures->self, top->sum.by_location.at[id].self);
		weight_add(&figures->total, top->sum.by_location.at[id].object);
	}
}

/* The same for functions. */
static void add_functions(struct top *top)
{
	const struct profile *profile = top->tally.profile;

	vec_for_each(function, &profile->functions)
		vec_push(&top->rows, (struct top_row){ .binary = function_binary(profile, function),
						       .function = function });
	for (u32 id = 0; id < top->sum.by_location.len; id++) {
		const struct location_counts *counts = &top->sum.by_location.at[id];
		struct top_row *row = &top->rows.at[tally_site(&top->tally, id)->function];

		row->id = id;
		weight_add(&row->figures.self, counts->self);
		weight_add(&row->figures.total, counts->function);
	}
}

static bool is_new_module(const struct top *top, const struct top_row *row)
{
	return row->load && !filter_picks_code(&top->report->filter) &&
	       (!(row->load->flags & OBJECT_FOUND_LOADED) || row->load->until_ns);
}

static bool is_chosen(struct top *top, const struct top_row *row)
{
	if (!top_place(top)->moved)
		return false;
	if (row->function)
		return row->function == top_function(top);
	return row->binary == &top->tally.profile->binaries.at[top_binary(top)];
}

static bool row_is_shown(struct top *top, const struct top_row *row)
{
	if (row->function && top->in_object && row->function->binary != top_binary(top))
		return false;
	/* The row under the cursor must not vanish when its samples grow old. */
	if (!is_chosen(top, row) && !is_new_module(top, row) &&
	    !(row->figures.total.samples &&
	      weight_reaches(row->figures.total, top->sum.whole, top->report->filter.limit)))
		return false;
	return row_matches(row, top_place(top)->search);
}

void top_list(struct top *top)
{
	struct top_place *place = top_place(top);
	size_t kept = 0;

	top->rows.len = 0;
	if (top->level == TOP_OBJECTS)
		add_objects(top);
	else
		add_functions(top);
	vec_for_each(row, &top->rows)
		if (row_is_shown(top, row))
			top->rows.at[kept++] = *row;
	top->lines = top->rows.len = kept;
	qsort_r(top->rows.at, kept, sizeof(*top->rows.at), compare_rows, &top->order);

	place->cursor = 0;
	vec_for_each(row, &top->rows)
		if (is_chosen(top, row))
			place->cursor = row - top->rows.at;
}

const char *top_load_state(const struct object *module, u64 *when_ns)
{
	bool found = module->flags & OBJECT_FOUND_LOADED;

	*when_ns = module->until_ns ?: found ? 0 : module->since_ns;
	if (module->flags & OBJECT_INIT_FAILED)
		return "failed its init";
	if (module->until_ns)
		return module->flags & OBJECT_LOST_SIGHT ? "last seen" : "unloaded";
	return found || module->live_ns ? "loaded" : "in its init";
}

static void put_load(const struct top *top, struct page *page, const struct top_row *row)
{
	u64 when_ns;
	const char *state = top_load_state(row->load, &when_ns);

	page_put(page, row->load->until_ns || !when_ns ? STYLE_FAINT : STYLE_PLAIN, "%s%s%s", state,
		 when_ns ? " at " : "", when_ns ? top_moment(top, when_ns).text : "");
	if (row->loads > 1)
		page_put(page, STYLE_PLAIN, ", %s", figure_things(row->loads, "load").text);
}

/* The start of the character that has the byte at @offset. */
static size_t character_start(const char *text, size_t offset)
{
	while (offset && (text[offset] & 0xc0) == 0x80)
		offset--;
	return offset;
}

/* Keeps the end of a name that is too long: that is where namesakes differ. */
static void put_name(struct page *page, enum style style, const char *name, size_t width)
{
	size_t end = page->column + width, length, tail = width / 3;
	AUTO_BUFFER plain = {};
	const char *text;

	text_escape(&plain, name);
	text = (const char *)plain.at;
	length = plain.len;
	if (length <= width || width < OBJECT_WIDTH_MIN)
		page_put(page, style, "%s", text);
	else
		page_put(page, style, "%.*s..%s", (int)character_start(text, width - tail - 2),
			 text, text + character_start(text, length - tail));
	page_pad(page, end + 2);
}

static void put_share(const struct top *top, struct page *page, struct weight weight)
{
	page_put(page, weight_style(weight, top->sum.whole), "%8s",
		 figure_percent(weight.period, top->sum.whole.period).text);
}

static void put_title(const struct top *top, struct page *page, const char *title, int width,
		      enum top_order order)
{
	AUTO_FREE char *text = xasprintf("%s%s", top->order == order ? "*" : "", title);

	page_put(page, STYLE_STRONG, "%*s", width, text);
}

static void put_titles(const struct top *top, struct page *page, int object_width)
{
	put_title(top, page, "Self", 8, TOP_BY_SELF);
	put_title(top, page, "Total", 8, TOP_BY_TOTAL);
	page_put(page, STYLE_STRONG, "%11s  ", "Samples");
	if (top->level == TOP_OBJECTS) {
		put_title(top, page, "Object", -object_width - 2, TOP_BY_NAME);
		page_put(page, STYLE_STRONG, "Module");
	} else {
		if (!top->in_object)
			page_put(page, STYLE_STRONG, "%-*s  ", object_width, "Object");
		put_title(top, page, "Function", -1, TOP_BY_NAME);
	}
	page_end_line(page);
}

static void put_row(const struct top *top, struct page *page, const struct top_row *row,
		    size_t object_width)
{
	size_t width = page_width(page);

	put_share(top, page, row->figures.self);
	put_share(top, page, row->figures.total);
	page_put(page, row->figures.self.samples ? STYLE_PLAIN : STYLE_FAINT, "%11s  ",
		 figure_count(row->figures.self.samples).text);
	if (!row->function || !top->in_object)
		put_name(page, binary_style(row->binary), object_label(row->binary), object_width);
	if (row->function)
		put_name(page, row->function->symbol ? STYLE_PLAIN : STYLE_FAINT,
			 row->function->label, width - min(width, page->column));
	else if (row->load)
		put_load(top, page, row);
	page_end_line(page);
}

static const char *why_empty(struct top *top)
{
	if (*top_place(top)->search)
		return "Nothing matches the filter. Esc clears it.";
	if (!top->tally.samples)
		return top->feed.ended ? "No samples." : "Waiting for samples.";
	return top->all ? "No samples here." : "No recent samples here. 'a' shows all.";
}

void top_list_write(struct top *top, struct top_text *text)
{
	size_t width = text->body.output->width, object_width = OBJECT_WIDTH_MIN;
	size_t room =
		(width - min(width, (size_t)FIGURES_WIDTH)) / (top->level == TOP_OBJECTS ? 2 : 3);
	size_t first = top_place(top)->first;

	/* Over all rows, so that scrolling moves no column. */
	vec_for_each(row, &top->rows)
		object_width = max(object_width, min(room, strlen(object_label(row->binary))));
	put_titles(top, &text->head, object_width);
	for (size_t i = first; i < min(top->rows.len, first + top->lines_shown); i++)
		put_row(top, &text->body, &top->rows.at[i], object_width);
	if (!top->rows.len) {
		page_put(&text->body, STYLE_FAINT, "  %s", why_empty(top));
		page_end_line(&text->body);
	}
}
