/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_ANNOTATE_DIFF_H
#define VIEW_ANNOTATE_DIFF_H

#include "view/view.h"

/* --annotate with --diff: both builds of each function, block by block. */
struct error *annotate_diff(struct report *report, const struct arguments *arguments);

#endif
