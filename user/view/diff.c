// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <float.h>
#include <math.h>

#include "view/diff_table.h"
#include "view/source_cells.h"

#define EXIT_SLOWER 3
#define NOISY_ROWS_SHOWN 15

struct request {
	u32 features;
	double fail_above; /* percent; infinite if not given */
};

static struct error *parse_key(const char *word, u32 *features)
{
	static const struct {
		const char *name;
		u32 features;
	} keys[] = {
		{ "object", 0 },
		{ "dso", 0 },
		{ "module", 0 },
		{ "symbol", DIFF_SYMBOL },
		{ "sym", DIFF_SYMBOL },
		{ "function", DIFF_SYMBOL },
		{ "line", DIFF_SYMBOL | DIFF_LINE },
		{ "srcline", DIFF_SYMBOL | DIFF_LINE },
		{ "block", DIFF_SYMBOL | DIFF_BLOCK },
	};

	array_for_each(key, keys) {
		size_t length = strlen(key->name);

		if (!strncasecmp(word, key->name, length) &&
		    (!word[length] || !strcasecmp(word + length, "s"))) {
			*features |= key->features;
			return NULL;
		}
	}
	return error_new(EINVAL, "--diff cannot compare by '%s'; use -s %s", word,
			 "object, symbol, line or block");
}

static struct error *parse_request(const struct report *report, struct request *request)
{
	const char *threshold = report_option(report, "fail-above");
	CLEANUP(word_list_free) struct word_list keys = {};

	vec_for_each(option, &report->options)
		if (!strcmp(option->name, "sort"))
			TRY(error_context(word_list_add(&keys, option->value), "--sort"));
	*request = (struct request){ keys.len ? 0 : DIFF_SYMBOL, INFINITY };
	vec_for_each(key, &keys)
		TRY(parse_key(*key, &request->features));
	if (request->features & DIFF_LINE && request->features & DIFF_BLOCK)
		return error_new(EINVAL,
				 "--diff compares by line or by block; give -s one of them");
	request->features |= report_option(report, "shares") ? DIFF_SHARES : 0;
	request->features |= report_option(report, "ratios") ? DIFF_RATIOS : DIFF_CHANGES;
	if (!threshold)
		return NULL;
	return error_context(parse_percent(threshold, DBL_MAX, &request->fail_above),
			     "--fail-above");
}

static struct error *find_items(struct report *report, u32 features, struct diff_items *items)
{
	const struct matching *matching = report->comparison->matching;

	if (features & DIFF_BLOCK)
		return diff_items_by_block(matching, report->sources, items);
	if (features & DIFF_LINE) {
		diff_items_by_line(matching, report->sources, items);
		for_each_side(side)
			report_note_missing_lines(report, matching->profile[side]);
	} else if (features & DIFF_SYMBOL) {
		diff_items_by_function(matching, items);
	} else {
		diff_items_by_object(matching, items);
	}
	return NULL;
}

static bool row_reaches_limit(const struct report *report, const struct diff *diff,
			      const struct diff_row *row)
{
	for_each_side(side)
		if (row->estimate.samples[side] &&
		    row->estimate.value[side] * PARTS_PER_WHOLE >=
			    diff->whole[side] * (double)report->filter.limit)
			return true;
	return false;
}

static const char *row_noun(u32 features)
{
	if (features & (DIFF_LINE | DIFF_BLOCK))
		return features & DIFF_LINE ? "line" : "block";
	return features & DIFF_SYMBOL ? "function" : "object";
}

struct census {
	size_t rose, fell, noisy; /* of the rows that reach --percent-limit */
	size_t noisy_shown, below_limit;
	bool unsure_pieces, pooled, lacks_code; /* of those shown */
};

static void put_summary(const struct diff_table *sheet, const struct census *census)
{
	struct output *output = sheet->report->output;
	const char *noun = row_noun(sheet->features);

	output_gap(output);
	if (census->rose + census->fell)
		output_line(output, STYLE_STRONG, "%s %s, %s %s, %s within noise.",
			    figure_things(census->rose, noun).text, diff_table_verdict(sheet, true),
			    figure_count(census->fell).text, diff_table_verdict(sheet, false),
			    figure_count(census->noisy).text);
	else if (sheet->diff->total.significant)
		output_line(output, STYLE_STRONG, "The total is %s, but no single %s stands out.",
			    diff_table_verdict(sheet, sheet->diff->total.change > 0), noun);
	else
		output_line(output, STYLE_STRONG, "No significant change in %s.",
			    figure_things(census->noisy, noun).text);
	if (census->noisy_shown < census->noisy)
		output_line(output, STYLE_FAINT, "(%s within noise left out; %s)",
			    figure_things(census->noisy - census->noisy_shown, "row").text,
			    "--percent-limit 0 shows all");
}

static void note_doubts(struct report *report, const struct census *census, u32 features)
{
	if (census->pooled)
		report_note(
			report, "%s; %s",
			"an unsure row (?) adds up functions of one name that cannot be told apart",
			"record with their symbol files at hand");
	if (census->unsure_pieces)
		report_note(report, "an unsure row (?) may pair different code: %s",
			    features & DIFF_BLOCK ?
				    "its blocks have only their place in common" :
				    "its text is repeated, or not known for both builds");
	if (census->lacks_code)
		report_note(report, "a function whose code is not at hand has one row; %s",
			    "--debug-dir names where its file is");
}

static void put_rows(const struct diff_table *sheet, struct census *census)
{
	const struct report *report = sheet->report;
	bool brief = table_is_text(sheet->table) && !report->filter.limited;

	if (table_is_text(sheet->table) && sheet->diff->rows.len)
		diff_table_put_total(sheet);
	vec_for_each(row, &sheet->diff->rows) {
		const struct diff_item *item = row->item;

		if (!row_reaches_limit(report, sheet->diff, row)) {
			census->below_limit++;
			continue;
		}
		if (row->estimate.significant)
			++*(row->estimate.change > 0 ? &census->rose : &census->fell);
		else if (++census->noisy > NOISY_ROWS_SHOWN && brief)
			continue;
		census->noisy_shown += !row->estimate.significant;
		census->pooled |= item->unsure && item->match->pooled;
		census->unsure_pieces |= item->unsure && !item->match->pooled;
		census->lacks_code |= sheet->features & DIFF_BLOCK && !item->pairing &&
				      item->match->name && !item->match->pooled;
		diff_table_put_row(sheet, row);
	}
}

static void put_event(struct report *report, struct table *table, u32 features,
		      const struct diff_items *items, const struct diff_event *event)
{
	CLEANUP(diff_free) struct diff diff;
	struct diff_table sheet = { report, table, features, event->event[SIDE_NEW], &diff };
	struct census census = {};

	diff_compute(report->comparison->matching, items, event, features & DIFF_SHARES, &diff);
	if (table_is_text(table)) {
		output_gap(report->output);
		comparison_heading(report, event);
	}
	put_rows(&sheet, &census);
	if (table_is_text(table)) {
		footing_hidden(report, table, census.below_limit);
		put_summary(&sheet, &census);
	}
	note_doubts(report, &census, features);
}

static void note_method(struct report *report)
{
	size_t bases = report->bases.len, news = report->inputs.len;

	if (bases + news == SIDES)
		report_note(report, "the %d%% intervals cover sampling noise only; %s",
			    NOISE_CONFIDENCE_PERCENT,
			    "repeat --diff and -i with more runs to cover the noise between runs");
	else
		report_note(report, "figures are means per run; the %d%% intervals cover %s%s",
			    NOISE_CONFIDENCE_PERCENT,
			    "sampling noise and the variance between runs",
			    min(bases, news) == 1 ? ", taken from the side that has several" :
			    min(bases, news) == 2 ? "; a third run a side narrows them much" :
						    "");
}

/* Significantly, and by more than @percent of what it was. */
static bool rose_above(const struct estimate *estimate, double percent)
{
	return estimate->significant &&
	       100 * estimate->change > percent * estimate->value[SIDE_BASE];
}

static void note_failure(struct report *report, const char *what, const struct estimate *estimate,
			 const struct diff_event *event, double percent)
{
	const char *name = event->event[SIDE_NEW]->name;

	report->status = EXIT_SLOWER;
	if (estimate->value[SIDE_BASE] > 0)
		report_note(report, "failed: %s has %.1f%% more %s, above the limit of %g%%", what,
			    100 * estimate->change / estimate->value[SIDE_BASE], name, percent);
	else
		report_note(report, "failed: %s had no %s before, and has a significant amount",
			    what, name);
}

static void judge_event(struct report *report, const struct request *request,
			const struct diff_items *items, const struct diff_event *event)
{
	const struct matching *matching = report->comparison->matching;
	CLEANUP(diff_free) struct diff diff;

	diff_compute(matching, items, event, request->features & DIFF_SHARES, &diff);
	vec_for_each(row, &diff.rows) {
		const struct match *match = row->item->match;
		const struct binary *binary = match_binary(matching, match);
		bool by_object = !(request->features & DIFF_SYMBOL) && binary && binary->name;

		if (rose_above(&row->estimate, request->fail_above) &&
		    row_reaches_limit(report, &diff, row)) {
			note_failure(report, by_object ? binary->name : match->label,
				     &row->estimate, event, request->fail_above);
			return;
		}
	}
	if (rose_above(&diff.total, request->fail_above))
		note_failure(report, "the total", &diff.total, event, request->fail_above);
}

/* Time that only moved between the lines or blocks of a function is no slowdown. */
static struct error *judge(struct report *report, const struct request *request)
{
	CLEANUP(diff_items_free) struct diff_items items = {};

	TRY(find_items(report, request->features & DIFF_SYMBOL, &items));
	vec_for_each(event, &report->comparison->events)
		judge_event(report, request, &items, event);
	return NULL;
}

static struct error *check_diff(const struct report *report, const struct arguments *arguments)
{
	struct request request;

	return parse_request(report, &request);
}

static struct error *run_diff(struct report *report, const struct arguments *arguments)
{
	CLEANUP(diff_items_free) struct diff_items items = {};
	AUTO_TABLE table = NULL;
	struct request request;

	TRY(parse_request(report, &request));
	TRY(find_items(report, request.features, &items));
	table = table_create(report->output, diff_columns, request.features);
	vec_for_each(event, &report->comparison->events)
		put_event(report, table, request.features, &items, event);
	note_method(report);
	return isfinite(request.fail_above) ? judge(report, &request) : NULL;
}

VIEW(diff, .argument = "BASE", .help = "what changed since BASE; repeat it and -i for several runs",
     .rank = 130, .flags = VIEW_COMPARES,
     .options = VIEW_OPTIONS({ "sort", 's', "KEY", "compare by object, symbol, line or block" },
			     { "shares", 0, NULL,
			       "compare shares of the whole, not time or events" },
			     { "ratios", 0, NULL, "show new over base in place of the difference" },
			     { "fail-above", 0, "PERCENT",
			       "exit with 3 if something is significantly slower by more" }),
     .check = check_diff, .run = run_diff);
