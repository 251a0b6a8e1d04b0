// SPDX-License-Identifier: GPL-2.0
#include "view/grid.h"

#define GAP 2
#define SHRUNK_WIDTH_MIN 12
#define SHRUNK_WIDTH_EASY 24 /* the last name is cut below this only when spare columns are gone */
#define PADDED_WIDTH_MAX 60 /* one huge name must not push a whole table off the page */

static bool starts_character(u8 byte)
{
	return (byte & 0xc0) != 0x80;
}

void grid_add(struct grid *grid, const void *text, size_t size, enum style style)
{
	struct grid_cell cell = { grid->text.len, size, .style = style };

	for (size_t i = 0; i < size; i++)
		cell.width += starts_character(((const u8 *)text)[i]);
	buffer_put(&grid->text, text, size);
	vec_push(&grid->cells, cell);
}

static void measure_columns(struct grid *grid, bool on_terminal)
{
	size_t count = grid->columns.len;

	vec_for_each(column, &grid->columns) {
		column->width = 0;
		column->dropped = false;
	}
	for (size_t i = 0; i < grid->cells.len; i++) {
		struct grid_column *column = &grid->columns.at[i % count];

		if (on_terminal || grid->cells.at[i].width <= PADDED_WIDTH_MAX)
			column->width = max(column->width, (size_t)grid->cells.at[i].width);
	}
}

static size_t line_width(const struct grid *grid)
{
	size_t width = grid->indent;

	vec_for_each(column, &grid->columns)
		if (!column->dropped)
			width += column->width + GAP;
	return width - GAP;
}

/* The last name of a row is the one that people read, so it may have a higher floor. */
static struct grid_column *widest_name(struct grid *grid, size_t last_floor)
{
	struct grid_column *widest = NULL;
	size_t floor = last_floor, most = 0;

	for (size_t i = grid->columns.len; i--;) {
		struct grid_column *column = &grid->columns.at[i];

		if (!(column->flags & COLUMN_SHRINKS) || column->dropped)
			continue;
		if (column->width > floor + most) {
			widest = column;
			most = column->width - floor;
		}
		floor = SHRUNK_WIDTH_MIN;
	}
	return widest;
}

static void shrink_columns(struct grid *grid, size_t room, size_t last_floor)
{
	struct grid_column *widest;

	while (line_width(grid) > room && (widest = widest_name(grid, last_floor)))
		widest->width--;
}

static void fit_columns(struct grid *grid, size_t room)
{
	shrink_columns(grid, room, SHRUNK_WIDTH_EASY);
	for (size_t i = grid->columns.len; i-- && line_width(grid) > room;)
		grid->columns.at[i].dropped = grid->columns.at[i].flags & COLUMN_SPARE;

	/* Names get back the room that the spare columns left. */
	for (size_t i = 0; i < grid->cells.len; i++) {
		struct grid_column *column = &grid->columns.at[i % grid->columns.len];

		column->width = max(column->width, (size_t)grid->cells.at[i].width);
	}
	shrink_columns(grid, room, SHRUNK_WIDTH_EASY);
	shrink_columns(grid, room, SHRUNK_WIDTH_MIN);
}

static const u8 *skip_characters(const u8 *text, size_t count)
{
	while (count)
		count -= starts_character(*++text);
	return text;
}

/* Both ends stay: the end of a name is what tells it from its namesakes. */
static void put_shortened(const struct output *output, struct buffer *line, const u8 *text,
			  const struct grid_cell *cell, size_t width)
{
	const char *dots = output->unicode ? "\u2026" : "..";
	size_t kept = width - (output->unicode ? 1 : 2), tail = kept / 3;
	const u8 *end = skip_characters(text, cell->width - tail);

	output_paint(output, line, cell->style, text, skip_characters(text, kept - tail) - text);
	output_paint(output, line, STYLE_FAINT, dots, strlen(dots));
	output_paint(output, line, cell->style, end, text + cell->size - end);
}

static void print_row(const struct grid *grid, const struct grid_cell *cell, struct output *output)
{
	struct buffer *line = &output->pending;
	size_t spaces = grid->indent; /* owed, and never paid at the end of the line */

	for (size_t i = 0; i < grid->columns.len; i++, cell++) {
		const struct grid_column *column = &grid->columns.at[i];
		size_t padding = column->width - min(column->width, (size_t)cell->width);
		bool right = column->flags & COLUMN_RIGHT;

		if (column->dropped)
			continue;
		spaces += right ? padding : 0;
		if (cell->size) {
			const u8 *text = grid->text.at + cell->start;

			memset(vec_extend(line, spaces), ' ', spaces);
			spaces = 0;
			if (output->width && cell->width > column->width)
				put_shortened(output, line, text, cell, column->width);
			else
				output_paint(output, line, cell->style, text, cell->size);
		}
		spaces += GAP + (right ? 0 : padding);
	}
	output_puts(output, "\n");
}

void grid_print(struct grid *grid, struct output *output)
{
	size_t count = grid->columns.len, cells = grid->cells.len;
	bool titled = false;

	if (!cells)
		return;
	vec_for_each(column, &grid->columns) {
		grid_add(grid, column->title, strlen(column->title), STYLE_STRONG);
		titled |= *column->title;
	}
	measure_columns(grid, output->width);
	if (output->width)
		fit_columns(grid, output->width);
	if (titled)
		print_row(grid, &grid->cells.at[cells], output);
	for (size_t i = 0; i < cells && !output->failure; i += count)
		print_row(grid, &grid->cells.at[i], output);
	grid->cells.len = 0;
	grid->text.len = 0;
}

void grid_free(struct grid *grid)
{
	vec_free(&grid->columns);
	vec_free(&grid->cells);
	vec_free(&grid->text);
}
