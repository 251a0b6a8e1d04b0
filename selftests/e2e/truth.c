// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdio.h>

#include "truth.h"

/* Cuts the next word out of a line, which is kept for good. */
static char *word(char **line)
{
	char *text = strsep(line, " \t\n");

	if (!text)
		errx(2, "a line of the truth is cut short");
	return text;
}

static u64 number(char **line)
{
	return strtoull(word(line), NULL, 16);
}

static void file_parse(const char *path, struct truth *truth,
		       void (*parse_line)(struct truth *truth, char *line))
{
	FILE *file = fopen(path, "r");
	char *text = NULL;
	size_t room;

	if (!file)
		err(2, "%s", path);
	if (getdelim(&text, &room, '\0', file) > 0) {
		for (char *end; (end = strchr(text, '\n')); text = end + 1) {
			*end = '\0';
			parse_line(truth, text);
		}
	}
	fclose(file);
}

/* Labels that assemblers make for themselves. */
static bool is_no_name(const char *name)
{
	return name[0] == '$' || !strncmp(name, ".L", 2) || !strncmp(name, "L0", 2);
}

static struct load *load_latest(struct truth *truth, const char *name)
{
	for (size_t i = truth->loads.len; i--;) {
		if (!strcmp(truth->loads.at[i].name, name))
			return &truth->loads.at[i];
	}
	return NULL;
}

static void witness_parse_symbol(struct load *load, char *line)
{
	struct symbol symbol = { .object = load->name };

	symbol.address = number(&line);
	symbol.size = number(&line);
	symbol.init = number(&line);
	symbol.name = word(&line);
	if (!is_no_name(symbol.name))
		vec_push(&load->symbols, symbol);
}

static void witness_parse_spin(struct spin *spin, char *line)
{
	spin->from = number(&line);
	spin->to = number(&line);
	spin->key = word(&line);
	spin->object = word(&line);
	spin->symbol = word(&line);
	spin->section = word(&line);
	spin->callers = word(&line);
	spin->origin = number(&line);
	spin->start = number(&line);
	spin->end = number(&line);
}

static void witness_parse(struct truth *truth, char *line)
{
	const char *kind = word(&line);
	struct load *load;
	u64 time;

	if (!strcmp(kind, "symbol"))
		return witness_parse_symbol(vec_last(&truth->loads), line);
	if (!strcmp(kind, "spin"))
		return witness_parse_spin(vec_extend(&truth->spins, 1), line);

	time = number(&line);
	if (!strcmp(kind, "mark"))
		truth->kallsyms_time = time;
	else if (!strcmp(kind, "load"))
		vec_push(&truth->loads, (struct load){ word(&line), time, FOREVER, FOREVER });
	else if ((load = load_latest(truth, word(&line))))
		*(strcmp(kind, "live") ? &load->gone : &load->live) = time;
}

static void kallsyms_parse(struct truth *truth, char *line)
{
	struct symbol symbol = { .address = number(&line), .object = "vmlinux" };
	char type = *word(&line);

	symbol.name = word(&line);
	if (line) {
		line++;
		symbol.object = strsep(&line, "]");
	}
	if (!strcmp(symbol.name, "_stext"))
		truth->text_start = symbol.address;
	if (!strcmp(symbol.name, "_etext"))
		truth->text_end = symbol.address;
	if (strchr("tTwW", type) && !is_no_name(symbol.name))
		vec_push(&truth->kallsyms, symbol);
}

/* Of aliases, the largest comes last. */
static int symbol_compare(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return COMPARE(a->address, b->address) ?: COMPARE(a->size, b->size);
}

void truth_read(struct truth *truth, const char *witness_path, const char *kallsyms_path)
{
	file_parse(witness_path, truth, witness_parse);
	file_parse(kallsyms_path, truth, kallsyms_parse);
	if (truth->text_start >= truth->text_end)
		errx(2, "%s does not show the kernel's text", kallsyms_path);
	vec_sort(&truth->kallsyms, symbol_compare);
	vec_for_each(load, &truth->loads)
		vec_sort(&load->symbols, symbol_compare);
}

const struct spin *truth_spin(const struct truth *truth, u64 time, u64 address)
{
	size_t count = vec_upper_bound(&truth->spins, from, time);
	const struct spin *spin = count ? &truth->spins.at[count - 1] : NULL;

	return spin && time <= spin->to && address >= spin->start && address < spin->end ? spin :
											   NULL;
}

const struct symbol *symbol_before(const symbol_table *table, u64 address)
{
	size_t count = vec_upper_bound(table, address, address);

	return count ? &table->at[count - 1] : NULL;
}

const struct symbol *symbol_covering(const symbol_table *table, u64 address)
{
	const struct symbol *symbol = symbol_before(table, address);

	while (symbol && !symbol->size)
		symbol = symbol > table->at ? symbol - 1 : NULL;
	return symbol && range_contains(symbol->address, symbol->size, address) ? symbol : NULL;
}

bool symbol_is_called(const symbol_table *table, const struct symbol *symbol, const char *name)
{
	for (size_t i = symbol - table->at + 1; i-- && table->at[i].address == symbol->address;) {
		if (!strcmp(table->at[i].name, name))
			return true;
	}
	return false;
}
