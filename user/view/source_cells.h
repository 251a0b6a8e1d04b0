/* SPDX-License-Identifier: GPL-2.0 */
/* What the views that show source lines have in common. */
#ifndef VIEW_SOURCE_CELLS_H
#define VIEW_SOURCE_CELLS_H

#include "profile/source.h"
#include "view/cells.h"

/* For JSON and CSV: the innermost frame, and the calls at which it was inlined, inner first. */
/* clang-format off */
#define SOURCE_COLUMNS { "function" }, { "file" }, { "line" }, { "inlined_at" }
/* clang-format on */
void cells_source(struct table *table, struct profile *profile, const struct source_frame *frame);
void cell_inlined_at(struct table *table, struct profile *profile,
		     const struct source_frame *frame); /* the last of those alone */

/* A line's text, or NULL. In text it loses its indentation. */
void cell_source_text(struct table *table, const char *text);

/* Demangled, or NULL. */
const char *source_frame_function(struct profile *profile, const struct source_frame *frame);

/* The end of @path, which is enough to recognise it in a column. */
const char *source_short_path(const struct capture *capture, const char *path);

/* Notes the objects that lacked lines, those with the most samples first. Ask for the lines first. */
void report_note_missing_lines(struct report *report, const struct profile *profile);

#endif
