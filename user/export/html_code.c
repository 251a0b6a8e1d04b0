// SPDX-License-Identifier: GPL-2.0
/* The instructions and source lines of the hottest functions. The script adds the figures. */
#include <errno.h>

#include "export/html_data.h"
#include "export/names.h"
#include "profile/listing.h"
#include "symbols/demangle.h"

/* For each event: the hottest in modules by own and by inclusive time, and the hottest of all. */
#define FUNCTIONS_EACH 20
#define FUNCTION_SIZE_MAX (32 << 10)

struct coder {
	struct page *page;
	struct lister *lister;
	bool *tried; /* by function */
	bool unable;
};

/* A page cannot show a tab as \x09, as names have it. */
static json_object *json_source_text(const char *text)
{
	AUTO_BUFFER spaced = {};

	if (!text)
		return NULL;
	for (text += strspn(text, " \t"); *text; text++)
		vec_push(&spaced, *text == '\t' ? ' ' : *text);
	vec_push(&spaced, '\0');
	return json_text((char *)spaced.at);
}

/* The number of @frame in @lines, counting from 1; 0 for none. */
static u32 add_line(const struct listing *listing, const struct source_frame *frame,
		    json_object *lines, struct map *numbers)
{
	AUTO_FREE char *readable = NULL;
	json_object *line;

	if (!frame || !frame->file)
		return 0;
	if (!map_get(numbers, (uintptr_t)frame)) {
		line = json_push_object(lines);
		json_set_text(line, "file", basename(frame->file));
		json_set_number(line, "number", frame->line);
		json_object_object_add(line, "text",
				       json_source_text(listing_source_text(listing, frame)));
		if (frame->caller && frame->function) {
			readable = symbol_demangle(frame->function, false);
			json_set_text(line, "inlined", readable ?: frame->function);
		}
		map_insert(numbers, (uintptr_t)frame)->value = json_object_array_length(lines);
	}
	return map_get(numbers, (uintptr_t)frame);
}

static void add_listing(json_object *function, const struct listing *listing)
{
	json_object *code = json_object_new_object();
	json_object *lines = json_add_array(code, "lines"), *rows = json_add_array(code, "rows");
	enum code_kind kind = code_kind_of(function_binary(listing->profile, listing->function));
	CLEANUP(map_free) struct map numbers = {};

	json_object_object_add(function, "code", code);
	/* Without KASLR, the kernel's own vma is where it runs. */
	json_set_number(code, "vma", kind == CODE_KERNEL ? 0 : listing->rows.at[0].vma);
	vec_for_each(row, &listing->rows) {
		u32 line = add_line(listing, frame_outermost(row->frame), lines, &numbers);
		u32 inner = add_line(listing, row->frame, lines, &numbers);
		json_object *entry = json_object_new_array();

		json_object_array_add(rows, entry);
		json_object_array_add(entry, json_object_new_uint64(row->insn->offset));
		json_object_array_add(entry, json_text(row->shared_text));
		json_object_array_add(entry, json_object_new_uint64(line));
		json_object_array_add(entry, json_object_new_uint64(inner));
	}
}

static void add_function(struct coder *coder, u32 index)
{
	struct page *page = coder->page;
	const struct function *function = &page->profile->functions.at[index];
	CLEANUP(listing_destroy_p) struct listing *listing = NULL;
	CLEANUP(error_free_p) struct error *error = NULL;
	json_object *entry;

	if (coder->unable || coder->tried[index] || !export_has_offsets(page->profile, function))
		return;
	coder->tried[index] = true;
	entry = json_object_array_get_idx(page->functions, page_function(page, index));
	if (function->size > FUNCTION_SIZE_MAX)
		return;
	error = listing_create(coder->lister, index, &listing);
	if (!error) {
		add_listing(entry, listing);
	} else if (error->code == ENODATA) {
		json_set_flag(entry, "codeMissing", true);
	} else {
		report_note(page->report, "the page has no annotated code: %s", error->message);
		coder->unable = true;
	}
}

static void add_first(struct coder *coder, const struct groups *groups, bool modules_only)
{
	const struct profile *profile = coder->page->profile;
	size_t count = 0;

	vec_for_each(group, &groups->list) {
		const struct function *function = &profile->functions.at[group->site->function];

		if (!function->symbol ||
		    (modules_only &&
		     code_kind_of(function_binary(profile, function)) != CODE_MODULE))
			continue;
		if (count++ == FUNCTIONS_EACH)
			return;
		add_function(coder, group->site->function);
	}
}

static int compare_totals(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return weight_compare(a->figures.total, b->figures.total) ?:
		       COMPARE(a->site->function, b->site->function);
}

void page_add_code(struct page *page)
{
	const struct profile *profile = page->profile;
	CLEANUP(lister_destroy_p)
	struct lister *lister = lister_create(profile, page->report->sources);
	AUTO_FREE bool *tried = xcalloc(profile->functions.len, sizeof(*tried));
	struct coder coder = { page, lister, tried };

	vec_for_each(event, &profile->events) {
		CLEANUP(groups_free) struct groups groups = {};

		groups_build(profile, event, KEY_OBJECT | KEY_SECTION | KEY_SYMBOL, &groups);
		add_first(&coder, &groups, false);
		add_first(&coder, &groups, true);
		vec_sort(&groups.list, compare_totals);
		add_first(&coder, &groups, true);
	}
}
