/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of kprofx-report's command line. */
#ifndef CLI_REPORT_CALL_H
#define CLI_REPORT_CALL_H

#include "view/view.h"

#define DEFAULT_INPUT "kprofx.data"

struct view_call {
	const struct view *view;
	struct arguments arguments;
};

struct call {
	struct report report;
	struct output output;
	VEC(struct view_call) views; /* in the order in which they were first named */
	bool piped; /* an input is standard input */
	bool no_pager;
	bool help;
	bool version;
};

/* An option that is no view's. */
struct common_option {
	struct view_option option;
	bool is_filter;
	struct error *(*take)(struct call *call, const char *value);
	const char *aliases[3]; /* what perf calls it */
};

extern const struct common_option common_options[]; /* ends with an empty one */

/* Any error is one of usage. */
struct error *call_parse(struct call *call, int argc, char **argv);
void call_free(struct call *call);

void help_print(void);

/* Gives @output a width, colour and a pager if it goes to a terminal. */
void terminal_prepare(struct output *output, bool may_page);

struct error *input_open(const struct report *report, const char *path, struct capture **capture);

#endif
