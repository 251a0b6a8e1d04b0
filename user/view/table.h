/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rows as aligned text, JSON Lines or CSV, from one description.
 *
 * A view lists its columns and then gives one cell for each of them in turn, row after row, whether
 * or not the column is present in this format. The table escapes whatever it is given.
 */
#ifndef VIEW_TABLE_H
#define VIEW_TABLE_H

#include "view/output.h"

enum column_flags {
	COLUMN_RIGHT = BIT(0), /* aligned to the right */
	COLUMN_SHRINKS = BIT(1), /* loses its middle if the terminal is too narrow */
	COLUMN_SPARE = BIT(2), /* left out if that is not enough; the last such goes first */
};

/* A list of them ends with an empty one. */
struct table_column {
	const char *key; /* in JSON and CSV; NULL for a column that only text has */
	const char *title; /* in text; NULL for one that only they have */
	u32 flags;
	u32 when; /* if not 0, it is present only in a table that has one of these features */
	u32 title_when; /* the same, for text alone */
};

struct table;

/* The meaning of the bits in @features is the view's own. */
struct table *table_create(struct output *output, const struct table_column *columns, u32 features);
void table_destroy(struct table *table); /* flushes */
DEFINE_CLEANUP(struct table *, table_destroy)
#define AUTO_TABLE CLEANUP(table_destroy_p) struct table *

/* Text waits here to be aligned. This puts it out; later rows get titles of their own. */
void table_flush(struct table *table);
void table_flush_apart(struct table *table); /* after a blank line, if it has rows */

bool table_is_text(const struct table *table);

/* These four affect only text. */
void table_indent(struct table *table, unsigned int spaces);
void table_style(struct table *table, enum style style); /* of the next cell */
void table_row_style(struct table *table, enum style style); /* of the row's other cells */
void table_skip_line(struct table *table); /* between two rows */

void table_end_row(struct table *table); /* leaves the rest of a row that has begun blank */

void cell_null(struct table *table); /* not known: "unknown" in text */
void cell_blank(struct table *table); /* does not apply: null, and nothing in text */
void cell_text(struct table *table, const char *text); /* NULL is not known */
/* The same for a string that comes up often and outlasts the table. It is escaped only once. */
void cell_name(struct table *table, const char *name);
PRINTF(2, 3) void cell_printf(struct table *table, const char *format, ...);
void cell_bool(struct table *table, bool value);
void cell_count(struct table *table, u64 count); /* in text, with commas */
void cell_number(struct table *table, u64 number);
void cell_fact(struct table *table, u64 number); /* 0 is not known */
void cell_hex(struct table *table, u64 value); /* a string that starts with 0x */
void cell_address(struct table *table, u64 address); /* 0 is not known */
/* A number that is written already, such as "-1.50". Text shows a unit after it; the others don't. */
void cell_figure(struct table *table, const char *figure);

/*
 * A cell that is a list: the cells up to cell_list_end() make its items, by @columns, or are the
 * items themselves if that is NULL. CSV has them in one field, with ';' between items and a space
 * between their parts. Text has no lists, and lists hold none.
 */
void cell_list_begin(struct table *table, const struct table_column *columns);
void cell_list_end(struct table *table);

#endif
