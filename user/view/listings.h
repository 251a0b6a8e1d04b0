/* SPDX-License-Identifier: GPL-2.0 */
/* What the views of one function's code have in common. */
#ifndef VIEW_LISTINGS_H
#define VIEW_LISTINGS_H

#include "profile/listing.h"
#include "view/source_cells.h"

typedef void listing_printer(struct report *report, struct table *table,
			     const struct listing *listing, const struct profile_event *event);

/* The .check of a view whose arguments name functions. */
struct error *check_function_names(const struct report *report, const struct arguments *arguments);

/* Prints each function that @arguments name for each event; nothing unless all have their code. */
struct error *listings_print(struct report *report, const struct arguments *arguments,
			     const struct table_column *columns, listing_printer *print);

/* In text: the function, where it is, and where its code was taken from. */
void heading_listing(struct report *report, const char *prefix, const struct listing *listing);

/* Notes why it has no source lines, if it has none. */
void listing_note_lines(struct report *report, const struct listing *listing);

/* These two begin and end a row in JSON and CSV. */
/* clang-format off */
#define LISTING_COLUMNS { "object" }, { "symbol" }, { "section" }
#define LISTING_END_COLUMNS { "build_id" }, { "event" }
/* clang-format on */
void cells_listing(struct table *table, const struct listing *listing);
void cells_listing_end(struct table *table, const struct listing *listing,
		       const struct profile_event *event);

void cell_listing_vma(struct table *table, const struct listing *listing, u64 vma);

/* "file.c:12" or "file.c:12-15", to be freed. */
char *source_span_text(const char *file, u32 first_line, u32 last_line);

/* By the share that a part has of its function's own samples. */
enum style listing_heat(const struct listing *listing, struct weight part);

/* Whether a block passes --percent-limit, which here counts within its function. */
bool listing_shows(const struct report *report, const struct listing *listing, u32 block);

#endif
