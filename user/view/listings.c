// SPDX-License-Identifier: GPL-2.0
#include "view/listings.h"

#include "profile/names.h"

#define HOT_SHARE (10 * PARTS_PER_PERCENT)
#define WARM_SHARE (2 * PARTS_PER_PERCENT)

struct listings {
	struct lister *lister;
	VEC(struct listing *) list;
};

static void listings_free(struct listings *listings)
{
	vec_for_each(listing, &listings->list)
		listing_destroy(*listing);
	vec_free(&listings->list);
	lister_destroy(listings->lister);
}

void heading_listing(struct report *report, const char *prefix, const struct listing *listing)
{
	const struct function *function = listing->function;
	const struct binary *binary = function_binary(listing->profile, function);
	u64 start = listing->rows.at[0].vma;
	const char *origin = "as its file has it";

	if (listing->loaded)
		origin = "as it was loaded";
	else if (listing_in_kernel(listing))
		origin = "as its file has it, before the kernel patched it";
	output_line(report->output, STYLE_STRONG, "%s%s in %s", prefix, function->label,
		    binary->label);
	output_line(report->output, STYLE_PLAIN, "%s 0x%llx-0x%llx: %s in %s, %s",
		    function->section ?: "offset", start, start + function->size,
		    figure_things(listing->rows.len, "instruction").text,
		    figure_things(listing->blocks.len, "block").text, origin);
}

static void heading_figures(struct report *report, const struct listing *listing,
			    const struct profile_event *event)
{
	const struct figures *figures = &listing->figures;
	u64 below = figures->total.samples - figures->self.samples;
	AUTO_FREE char *calls = xasprintf(
		", and %s (%s) in what it calls", figure_count(below).text,
		figure_percent(figures->total.period - figures->self.period, event->whole.period)
			.text);

	output_line(report->output, STYLE_PLAIN, "%s (%s of all) in itself%s",
		    figure_things(figures->self.samples, "sample").text,
		    figure_percent(figures->self.period, event->whole.period).text,
		    below ? calls : "");
}

void listing_note_lines(struct report *report, const struct listing *listing)
{
	const char *complaint = source_complaint(report->sources, &listing->place);

	/* The loader's stubs have no source. */
	if (complaint && listing->has_vma)
		report_note(report, "%s", complaint);
}

static void listing_print(struct report *report, struct table *table, struct listing *listing,
			  const struct profile_event *event, listing_printer *print)
{
	listing_weigh(listing, event);
	if (table_is_text(table)) {
		output_gap(report->output);
		heading_listing(report, "", listing);
		heading_figures(report, listing, event);
	}
	print(report, table, listing, event);
	if (listing->misplaced)
		report_note(report, "%s of %s ran other instructions than these, and %s",
			    figure_things(listing->misplaced, "sample").text,
			    listing->function->label, "count for those that cover their addresses");
}

struct error *check_function_names(const struct report *report, const struct arguments *arguments)
{
	CLEANUP(word_list_free) struct word_list words = {};

	return arguments_split(arguments, &words);
}

struct error *listings_print(struct report *report, const struct arguments *arguments,
			     const struct table_column *columns, listing_printer *print)
{
	const struct profile *profile = report->profile;
	CLEANUP(listings_free)
	struct listings listings = { lister_create(profile, report->sources) };
	CLEANUP(word_list_free) struct word_list words = {};
	AUTO_TABLE table = NULL;

	TRY(arguments_split(arguments, &words));
	vec_for_each(word, &words) {
		struct listing *listing;
		u32 function;

		if (!profile_recorded(profile))
			break;
		TRY(names_find_function(profile, *word, &function));
		TRY(listing_create(listings.lister, function, &listing));
		vec_push(&listings.list, listing);
	}
	table = table_create(report->output, columns, 0);
	vec_for_each(event, &profile->events) {
		heading_event(report, table, event);
		vec_for_each(listing, &listings.list)
			listing_print(report, table, *listing, event, print);
	}
	if (table_is_text(table))
		output_gap(report->output);
	vec_for_each(listing, &listings.list)
		listing_note_lines(report, *listing);
	return NULL;
}

void cells_listing(struct table *table, const struct listing *listing)
{
	cell_object(table, function_binary(listing->profile, listing->function));
	cell_symbol(table, listing->function);
	cell_name(table, listing->function->section);
}

void cells_listing_end(struct table *table, const struct listing *listing,
		       const struct profile_event *event)
{
	cell_name(table, function_binary(listing->profile, listing->function)->build_id);
	cell_name(table, event->name);
}

void cell_listing_vma(struct table *table, const struct listing *listing, u64 vma)
{
	if (listing->has_vma || table_is_text(table))
		cell_hex(table, vma);
	else
		cell_blank(table);
}

char *source_span_text(const char *file, u32 first_line, u32 last_line)
{
	if (first_line == last_line)
		return xasprintf("%s:%u", basename(file), first_line);
	return xasprintf("%s:%u-%u", basename(file), first_line, last_line);
}

enum style listing_heat(const struct listing *listing, struct weight part)
{
	if (!part.samples || !weight_reaches(part, listing->figures.self, WARM_SHARE))
		return STYLE_PLAIN;
	return weight_reaches(part, listing->figures.self, HOT_SHARE) ? STYLE_HOT : STYLE_WARM;
}

bool listing_shows(const struct report *report, const struct listing *listing, u32 block)
{
	const struct figures *part = &listing->block_figures[block], *whole = &listing->figures;
	u64 limit = report->filter.limit;

	return !limit || (part->self.samples && weight_reaches(part->self, whole->self, limit)) ||
	       (part->total.samples && weight_reaches(part->total, whole->total, limit));
}
