/* SPDX-License-Identifier: GPL-2.0 */
/* What --diff gives the views that compare: report->comparison. */
#ifndef VIEW_DIFF_H
#define VIEW_DIFF_H

#include "profile/diff.h"
#include "view/view.h"

struct comparison {
	struct profile *base; /* the new side is report->profile */
	struct matching *matching;
	struct diff_events events;
};

/* Reads report->bases. A name in a filter need only be known to one side. */
struct error *comparison_open(struct report *report);
void comparison_destroy(struct comparison *comparison);
DEFINE_CLEANUP(struct comparison *, comparison_destroy)

/* Notes the caveats of both sides, and what was left out or paired across names. */
void comparison_note_caveats(struct report *report);

/* In text: a line for each side, which names its captures. */
void comparison_heading(struct report *report, const struct diff_event *event);

#endif
