/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A view or export is one file in user/view or user/export that ends with
 *
 *	VIEW(callers, .argument = "SYM", .help = "who calls SYM, and what it calls",
 *	     .rank = 50, .run = run_callers);
 *
 * That gives it the option --callers and its lines in --help. It reads report->profile, which is
 * merged and filtered already (profile/profile.h), and writes rows with view/table.h, which gives
 * it all three formats. view/cells.h has the cells that views share. Losses and the like are
 * stated for it.
 */
#ifndef VIEW_VIEW_H
#define VIEW_VIEW_H

#include "profile/profile.h"
#include "view/output.h"

/* As they were typed, in that order. */
struct arguments {
	const char **at;
	size_t len, room;
};

/* Adds the names in arguments such as "probe, remove" to @words. */
struct error *arguments_split(const struct arguments *arguments, struct word_list *words);

/* Views may share an option: each lists it, with the same letter and its own help. */
struct view_option {
	const char *name;
	char letter; /* or 0 */
	const char *argument; /* as --help shows it; NULL if there is none */
	const char *help;
};

enum view_flags {
	/* Its output is a file, or in a format of its own: notes go to standard error. */
	VIEW_EXPORTS = BIT(0),
	/* It opens the inputs and drives the terminal itself: no profile, notes or pager; runs alone. */
	VIEW_LIVE = BIT(1),
	/* Words on the command line that belong to no option are its arguments. */
	VIEW_TAKES_WORDS = BIT(2),
	/* It calls filter_check() itself, or not at all. */
	VIEW_CHECKS_FILTER = BIT(3),
	/* With --diff it shows report->comparison, in place of that view's table. */
	VIEW_COMPARES = BIT(8),
};

struct report;

struct view {
	const char *name;
	const char *argument; /* as --help shows it; NULL if there is none */
	const char *help;
	unsigned int rank; /* its place in --help */
	u32 flags;
	const struct view_option *options; /* from VIEW_OPTIONS(), or NULL */
	/* May be NULL. Runs before any input is read; its error means a wrong call. */
	struct error *(*check)(const struct report *report, const struct arguments *arguments);
	/* Runs once, with an argument for each time that the view was named. */
	struct error *(*run)(struct report *report, const struct arguments *arguments);
};

#define VIEW_OPTIONS(...) ((const struct view_option[]){ __VA_ARGS__, {} })

#define VIEW(id, ...)                                                                              \
	static const struct view view_##id = { .name = #id, __VA_ARGS__ };                         \
	static const struct view *view_entry_##id __attribute__((used, section("kprofx_views"))) = \
		&view_##id

struct view_list {
	const struct view **at;
	size_t len;
};

/* By rank. */
struct view_list views_all(void);

struct option_value {
	const char *name;
	const char *value;
};

/* One call of kprofx-report. */
struct report {
	struct profile *profile;
	struct output *output; /* standard output */
	struct filter filter;
	struct arguments inputs; /* paths; "-" is standard input */
	struct arguments bases; /* the same, of --diff */
	struct comparison *comparison; /* of them with @profile, or NULL: view/diff.h */
	struct arguments debug_dirs;
	struct sources *sources; /* lines and files, for all profiles: profile/source.h */
	VEC(struct option_value) options; /* the views' own */
	int status; /* to exit with, if nothing fails */

	/* Opens an input of any kind, ready for capture_read_chunk(). */
	struct error *(*open)(const struct report *report, const char *path,
			      struct capture **capture);
	bool shows_progress; /* of that, on a terminal that no view has taken */
	VEC(struct capture *) captures;
	struct word_list notes; /* that wait for standard error */
	bool notes_inline; /* they go with the text instead */
};

/* The last value given for one of the views' options, "" for a switch, or NULL. */
const char *report_option(const struct report *report, const char *name);

/* Reads and merges more inputs under the report's filter. Their captures last as long as @report. */
struct error *report_load(struct report *report, const struct arguments *paths,
			  struct profile **profile);
void report_free(struct report *report);

/* A remark beside the rows: a line of the text, or for other formats one on standard error. */
PRINTF(2, 3) void report_note(struct report *report, const char *format, ...);

/* Notes all that makes @profile less than the whole truth, and why it is empty if it is. */
void report_note_caveats(struct report *report, const struct profile *profile);
/* Its two parts, for a comparison, whose inputs are runs. @which is "" or like "base: ". */
void report_note_merging(struct report *report, const struct profile *profile);
void report_note_side_caveats(struct report *report, const struct profile *profile,
			      const char *which);

/* Whether a row of this weight passes --percent-limit. */
static inline bool report_shows(const struct report *report, const struct profile_event *event,
				struct weight weight)
{
	return weight_reaches(weight, event->whole, report->filter.limit);
}

#endif
