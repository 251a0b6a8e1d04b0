/* SPDX-License-Identifier: GPL-2.0 */
/* The text side of view/table.h: keeps cells until it can align them. */
#ifndef VIEW_GRID_H
#define VIEW_GRID_H

#include "view/table.h"

struct grid_cell {
	size_t start; /* in the grid's text */
	u32 size;
	u32 width;
	enum style style;
};

struct grid_column {
	const char *title;
	u32 flags;
	size_t width;
	bool dropped;
};

struct grid {
	VEC(struct grid_column) columns;
	VEC(struct grid_cell) cells; /* row by row */
	struct buffer text;
	unsigned int indent;
};

/* @text is escaped already. */
void grid_add(struct grid *grid, const void *text, size_t size, enum style style);

/* Puts out the titles and rows, and forgets the rows. Without rows, nothing is put out. */
void grid_print(struct grid *grid, struct output *output);
void grid_free(struct grid *grid);

#endif
