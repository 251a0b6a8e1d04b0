// SPDX-License-Identifier: GPL-2.0
#include "view/table.h"

#include "base/map.h"
#include "base/text.h"
#include "view/figure.h"
#include "view/grid.h"

/* A row, or an item of a list, as far as it has got. */
struct record {
	const struct table_column *columns, *next;
	bool begun; /* a cell of it has been written */
};

struct escaped {
	size_t size;
	char text[];
};

struct table {
	struct output *output;
	enum format format;
	u32 features;
	struct record row;

	bool in_list, list_present, list_begun;
	struct record item;
	struct buffer list; /* CSV: the field so far */

	struct grid grid;
	enum style style, row_style;

	struct buffer plain, quoted;
	struct map names; /* by address; the lowest bit of the key says "in a list" */
	struct arena arena;
};

static bool column_ends(const struct table_column *column)
{
	return !column->key && !column->title;
}

static bool column_present(const struct table *table, const struct table_column *column)
{
	if (column->when && !(column->when & table->features))
		return false;
	if (table->format != FORMAT_TEXT)
		return column->key;
	return column->title && (!column->title_when || column->title_when & table->features);
}

static void put_text(struct buffer *out, const char *text)
{
	buffer_put(out, text, strlen(text));
}

static void quote_json(struct buffer *out, const struct buffer *plain)
{
	vec_push(out, '"');
	vec_for_each(byte, plain) {
		if (*byte == '"' || *byte == '\\')
			vec_push(out, '\\');
		vec_push(out, *byte);
	}
	vec_push(out, '"');
}

static void quote_csv(struct buffer *out, const struct buffer *plain)
{
	size_t spaces = 0;
	bool quotes;

	if (!plain->len)
		return;
	quotes = memchr(plain->at, ',', plain->len) || memchr(plain->at, '"', plain->len) ||
		 memchr(plain->at, ';', plain->len);
	if (quotes)
		vec_push(out, '"');
	/* A spreadsheet would run it as a formula. */
	while (spaces + 1 < plain->len && plain->at[spaces] == ' ')
		spaces++;
	if (strchr("=+-@", plain->at[spaces]))
		vec_push(out, '\'');
	vec_for_each(byte, plain) {
		if (*byte == '"')
			vec_push(out, '"');
		vec_push(out, *byte);
	}
	if (quotes)
		vec_push(out, '"');
}

static void quote_csv_part(struct buffer *out, const struct buffer *plain)
{
	vec_for_each(byte, plain)
		if (*byte == ';')
			put_text(out, "\\x3b");
		else
			vec_push(out, *byte);
}

/* @text as it must be written where the table now is. Good until the next call. */
static const struct buffer *escape(struct table *table, const char *text)
{
	table->plain.len = table->quoted.len = 0;
	text_escape(&table->plain, text);
	if (table->format == FORMAT_TEXT)
		return &table->plain;
	if (table->format == FORMAT_JSON)
		quote_json(&table->quoted, &table->plain);
	else
		(table->in_list ? quote_csv_part : quote_csv)(&table->quoted, &table->plain);
	return &table->quoted;
}

static bool cell_present(const struct table *table)
{
	if (!table->in_list)
		return column_present(table, table->row.next);
	return table->list_present &&
	       (!table->item.columns || column_present(table, table->item.next));
}

static struct buffer *destination(struct table *table)
{
	return table->in_list && table->format == FORMAT_CSV ? &table->list :
							       &table->output->pending;
}

/* Writes what goes before a value in JSON and CSV. */
static void open_cell(struct table *table)
{
	struct record *record = table->in_list ? &table->item : &table->row;
	struct buffer *out = destination(table);
	bool json = table->format == FORMAT_JSON;
	const char *view = table->output->view;

	if (record->begun) {
		vec_push(out, json || !table->in_list ? ',' : ' ');
	} else {
		if (table->in_list && table->list_begun)
			vec_push(out, json ? ',' : ';');
		if (json && record->columns)
			vec_push(out, '{');
		if (view && !table->in_list) {
			put_text(out, json ? "\"view\":\"" : "");
			put_text(out, view);
			put_text(out, json ? "\"," : ",");
		}
	}
	if (json && record->columns) {
		vec_push(out, '"');
		put_text(out, record->next->key);
		buffer_put(out, "\":", 2);
	}
	record->begun = true;
	table->list_begun = table->in_list;
}

static void next_cell(struct table *table)
{
	struct record *record = table->in_list ? &table->item : &table->row;

	table->style = STYLE_PLAIN;
	if (record->columns && !column_ends(++record->next))
		return;
	if (record->begun && record->columns && table->format == FORMAT_JSON)
		vec_push(&table->output->pending, '}');
	*record = (struct record){ record->columns, record->columns };
	if (table->in_list)
		return;
	table->row_style = STYLE_PLAIN;
	if (table->format != FORMAT_TEXT)
		output_puts(table->output, "\n");
}

/* Passes over the next cell if its column is absent. */
static bool skip_absent(struct table *table)
{
	if (cell_present(table))
		return false;
	next_cell(table);
	return true;
}

static void put_cell(struct table *table, const void *value, size_t size)
{
	if (skip_absent(table))
		return;
	if (table->format == FORMAT_TEXT) {
		grid_add(&table->grid, value, size, table->style ?: table->row_style);
	} else {
		open_cell(table);
		buffer_put(destination(table), value, size);
	}
	next_cell(table);
}

static void put_word(struct table *table, const char *word)
{
	put_cell(table, word, strlen(word));
}

struct table *table_create(struct output *output, const struct table_column *columns, u32 features)
{
	struct table *table = xcalloc(1, sizeof(*table));
	const char *separator = output->view ? "view," : "";

	*table = (struct table){ output, output->format, features, { columns, columns } };
	if (table->format == FORMAT_CSV)
		output_gap(output);
	for (const struct table_column *column = columns; !column_ends(column); column++) {
		if (!column_present(table, column))
			continue;
		if (table->format == FORMAT_TEXT) {
			vec_push(&table->grid.columns,
				 (struct grid_column){ column->title, column->flags });
		} else if (table->format == FORMAT_CSV) {
			output_puts(output, separator);
			output_puts(output, column->key);
			separator = ",";
		}
	}
	if (table->format == FORMAT_CSV)
		output_puts(output, "\n");
	return table;
}

void table_destroy(struct table *table)
{
	table_flush(table);
	grid_free(&table->grid);
	vec_free(&table->list);
	vec_free(&table->plain);
	vec_free(&table->quoted);
	map_free(&table->names);
	arena_free(&table->arena);
	free(table);
}

void table_flush(struct table *table)
{
	grid_print(&table->grid, table->output);
}

void table_flush_apart(struct table *table)
{
	if (table->grid.cells.len)
		output_gap(table->output);
	table_flush(table);
}

bool table_is_text(const struct table *table)
{
	return table->format == FORMAT_TEXT;
}

void table_indent(struct table *table, unsigned int spaces)
{
	table->grid.indent = spaces;
}

void table_style(struct table *table, enum style style)
{
	table->style = style;
}

void table_row_style(struct table *table, enum style style)
{
	table->row_style = style;
}

void table_skip_line(struct table *table)
{
	for (size_t i = 0; table->grid.cells.len && i < table->grid.columns.len; i++)
		grid_add(&table->grid, NULL, 0, STYLE_PLAIN);
}

void cell_blank(struct table *table)
{
	if (table->format == FORMAT_JSON)
		put_word(table, "null");
	else
		put_word(table, table->in_list ? "?" : "");
}

void table_end_row(struct table *table)
{
	while (table->row.next != table->row.columns)
		cell_blank(table);
}

void cell_null(struct table *table)
{
	table_style(table, STYLE_FAINT);
	if (table->format == FORMAT_TEXT)
		put_word(table, "unknown");
	else
		cell_blank(table);
}

void cell_text(struct table *table, const char *text)
{
	const struct buffer *escaped;

	if (!text) {
		cell_null(table);
	} else if (!skip_absent(table)) {
		escaped = escape(table, text);
		put_cell(table, escaped->at, escaped->len);
	}
}

void cell_name(struct table *table, const char *name)
{
	struct map_entry *entry;
	struct escaped *kept;

	if (!name) {
		cell_null(table);
		return;
	}
	if (skip_absent(table))
		return;
	entry = map_insert(&table->names, (u64)(uintptr_t)name << 1 | table->in_list);
	kept = entry->pointer;
	if (!kept) {
		const struct buffer *escaped = escape(table, name);

		kept = entry->pointer = arena_alloc(&table->arena, sizeof(*kept) + escaped->len);
		kept->size = escaped->len;
		if (escaped->len)
			memcpy(kept->text, escaped->at, escaped->len);
	}
	put_cell(table, kept->text, kept->size);
}

void cell_printf(struct table *table, const char *format, ...)
{
	AUTO_FREE char *text = NULL;

	if (skip_absent(table))
		return;
	text = formatted(format);
	cell_text(table, text);
}

void cell_bool(struct table *table, bool value)
{
	if (table->format == FORMAT_TEXT)
		put_word(table, value ? "yes" : "no");
	else
		put_word(table, value ? "true" : "false");
}

void cell_number(struct table *table, u64 number)
{
	struct figure digits;

	put_cell(table, digits.text, put_decimal(digits.text, number, 1) - digits.text);
}

void cell_count(struct table *table, u64 count)
{
	if (table->format == FORMAT_TEXT)
		put_word(table, figure_count(count).text);
	else
		cell_number(table, count);
}

void cell_fact(struct table *table, u64 number)
{
	if (number)
		cell_count(table, number);
	else
		cell_null(table);
}

void cell_hex(struct table *table, u64 value)
{
	char text[sizeof("\"0xffffffffffffffff\"")] = "\"0x";
	char *end = put_hex(text + strlen(text), value, 1);

	*end = '"';
	if (table->format == FORMAT_JSON)
		put_cell(table, text, end + 1 - text);
	else
		put_cell(table, text + 1, end - text - 1);
}

void cell_address(struct table *table, u64 address)
{
	if (address)
		cell_hex(table, address);
	else
		cell_null(table);
}

void cell_figure(struct table *table, const char *figure)
{
	const char *number = figure + (*figure == '+');

	if (table->format == FORMAT_TEXT)
		put_word(table, figure);
	else
		put_cell(table, number, strspn(number, "-0123456789."));
}

void cell_list_begin(struct table *table, const struct table_column *columns)
{
	table->list_present = table->format != FORMAT_TEXT && cell_present(table);
	if (table->list_present)
		open_cell(table);
	if (table->list_present && table->format == FORMAT_JSON)
		vec_push(&table->output->pending, '[');
	table->in_list = true;
	table->list_begun = false;
	table->item = (struct record){ columns, columns };
	table->list.len = 0;
}

void cell_list_end(struct table *table)
{
	if (table->list_present && table->format == FORMAT_JSON)
		vec_push(&table->output->pending, ']');
	quote_csv(&table->output->pending, &table->list);
	table->in_list = false;
	next_cell(table);
}
