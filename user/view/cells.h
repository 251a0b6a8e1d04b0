/* SPDX-License-Identifier: GPL-2.0 */
/* Columns that many views have, each with the function that fills them. */
#ifndef VIEW_CELLS_H
#define VIEW_CELLS_H

#include "view/figure.h"
#include "view/table.h"
#include "view/view.h"

/* KEY has the samples, KEY_period their nanoseconds or events, KEY_percent their share. */
/* clang-format off */
#define WEIGHT_COLUMNS(key, title) \
	{ key }, \
	{ key "_period", title, COLUMN_RIGHT | COLUMN_SPARE }, \
	{ key "_percent", title "%", COLUMN_RIGHT }
/* clang-format on */
void cells_weight(struct table *table, const struct profile_event *event, struct weight weight);

void cell_period(struct table *table, const struct profile_event *event, u64 period);

/* JSON and CSV get plain names, and text the labels that tell namesakes apart. */
void cell_object(struct table *table, const struct binary *binary);
void cell_symbol(struct table *table, const struct function *function);

/* The address in the file of @offset, which is the function's own or a site's. */
void cell_vma(struct table *table, const struct profile *profile, const struct function *function,
	      u64 offset);

/* Both are blank for a function that has none. */
void cell_function_vma(struct table *table, const struct profile *profile,
		       const struct function *function);
void cell_function_object(struct table *table, const struct profile *profile,
			  const struct function *function);

/* All that identifies a function, of which text shows the object and the label. */
/* clang-format off */
#define FUNCTION_COLUMNS \
	{ "object", "Object", COLUMN_SHRINKS }, \
	{ "symbol", "Function", COLUMN_SHRINKS }, \
	{ "build_id" }, { "section" }, { "file" }, { "vma" }
/* clang-format on */
void cells_function(struct table *table, const struct profile *profile,
		    const struct function *function);

void cell_id(struct table *table, u32 id); /* of a task or CPU; PID_NONE and CPU_NONE are unknown */

enum style weight_style(struct weight weight, struct weight whole);
enum style binary_style(const struct binary *binary);

/* In text: flushes @table, and starts the part of the view that is about @event. */
void heading_event(struct report *report, struct table *table, const struct profile_event *event);

/* In text: flushes @table, and says how many rows --percent-limit left out, if any. */
void footing_hidden(struct report *report, struct table *table, size_t rows);

/* In text: says what the vma column means. */
void footing_vma(struct report *report);

/* For views of callers: says so if there are none to show. */
void note_missing_chains(struct report *report);

#endif
