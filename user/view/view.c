// SPDX-License-Identifier: GPL-2.0
#include "view/view.h"

#include "profile/source.h"
#include "view/diff.h"

#include <errno.h>

#define EVENTS_MAX 256 /* each has a table of its own */

/* The linker defines them around the section that VIEW() fills. */
extern const struct view *views_start[] __asm__("__start_kprofx_views");
extern const struct view *views_stop[] __asm__("__stop_kprofx_views");

static int compare_views(const void *left, const void *right)
{
	const struct view *a = *(const struct view *const *)left;
	const struct view *b = *(const struct view *const *)right;

	return COMPARE(a->rank, b->rank) ?: strcmp(a->name, b->name);
}

struct view_list views_all(void)
{
	struct view_list views = { views_start, views_stop - views_start };

	vec_sort(&views, compare_views);
	return views;
}

struct error *arguments_split(const struct arguments *arguments, struct word_list *words)
{
	vec_for_each(argument, arguments)
		TRY(word_list_add(words, *argument));
	return NULL;
}

const char *report_option(const struct report *report, const char *name)
{
	for (size_t i = report->options.len; i--;)
		if (!strcmp(report->options.at[i].name, name))
			return report->options.at[i].value;
	return NULL;
}

struct error *report_load(struct report *report, const struct arguments *paths,
			  struct profile **profile)
{
	size_t first = report->captures.len;

	vec_for_each(path, paths) {
		struct capture *capture;

		TRY(report->open(report, *path, &capture));
		vec_push(&report->captures, capture);
		TRY(capture_read_all(capture));
		if (capture->events.len - 1 > EVENTS_MAX)
			return error_new(E2BIG,
					 "%s has more than %d events; record fewer at a time",
					 capture->name, EVENTS_MAX);
	}
	*profile = profile_create(&report->captures.at[first], paths->len, &report->filter);
	return NULL;
}

void report_free(struct report *report)
{
	comparison_destroy_p(&report->comparison);
	profile_destroy_p(&report->profile);
	sources_destroy_p(&report->sources);
	vec_for_each(capture, &report->captures)
		capture_close(*capture);
	vec_free(&report->captures);
	vec_free(&report->inputs);
	vec_free(&report->bases);
	vec_free(&report->debug_dirs);
	vec_free(&report->options);
	word_list_free(&report->notes);
	filter_free(&report->filter);
}

void report_note(struct report *report, const char *format, ...)
{
	AUTO_FREE char *text = formatted(format);

	if (report->notes_inline)
		output_line(report->output, STYLE_NOTE, "Note: %s.", text);
	else
		vec_push(&report->notes, steal(text));
}
