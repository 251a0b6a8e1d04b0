// SPDX-License-Identifier: GPL-2.0
#include "symbols/table.h"

#include <ctype.h>
#include <elf.h>

#include "base/text.h"

/* They mark the padding before a function, so they end the function before that. */
static bool is_padding(const char *name)
{
	return text_has_prefix(name, "__pfx_") || text_has_prefix(name, "__cfi_");
}

static bool is_noise(const char *name)
{
	bool local_label = text_has_prefix(name, ".L") ||
			   (text_has_prefix(name, "L0") && !isalnum((u8)name[2]) && name[2] != '_');

	return !*name || *name == '$' || local_label || text_has_prefix(name, "__kcfi_typeid_");
}

bool symbol_names_function(const char *name)
{
	return !is_noise(name) && !is_padding(name);
}

void symbol_table_add(struct symbol_table *table, const struct table_symbol *symbol)
{
	const struct table_symbol *previous = table->symbols.len ? vec_last(&table->symbols) : NULL;
	struct table_symbol copy = *symbol;

	if (is_noise(symbol->name))
		return;
	copy.name = arena_strdup(&table->names, symbol->name);
	if (symbol->file && previous && previous->file && !strcmp(previous->file, symbol->file))
		copy.file = previous->file;
	else if (symbol->file)
		copy.file = arena_strdup(&table->names, symbol->file);
	vec_push(&table->symbols, copy);
}

/* Among the names of one address, the lowest rank is the one that the source uses. */
static u32 alias_rank(const struct table_symbol *symbol)
{
	const char *name = symbol->name;
	const bool drawbacks[] = {
		is_padding(name),
		!symbol->size,
		symbol->type == STT_NOTYPE,
		!strcmp(name, "init_module") || !strcmp(name, "cleanup_module"),
		text_has_suffix(name, ".localalias"),
		/* A weak name without underscores is the public one, as "write" is for "__write". */
		name[0] == '_' && name[1] != 'Z',
		symbol->binding == STB_LOCAL,
		symbol->binding == STB_WEAK,
	};
	u32 rank = 0;

	array_for_each(drawback, drawbacks)
		rank = rank << 1 | *drawback;
	return rank;
}

static int symbol_compare(const void *left, const void *right)
{
	const struct table_symbol *a = left, *b = right;

	if (a->address != b->address)
		return COMPARE(a->address, b->address);
	return COMPARE(alias_rank(a), alias_rank(b))		 ?:
		       COMPARE(strlen(a->name), strlen(b->name)) ?:
								   strcmp(a->name, b->name);
}

static u64 symbol_end(const struct table_symbol *symbol)
{
	return symbol->address + symbol->size;
}

/* Keeps the best name of each address, and drops labels inside functions. */
static void drop_redundant(struct symbol_table *table)
{
	struct table_symbol *symbols = table->symbols.at;
	u64 covered_until = 0;
	size_t kept = 0;

	vec_for_each(symbol, &table->symbols) {
		if (kept && symbols[kept - 1].address == symbol->address)
			continue;
		if (!symbol->size && symbol->address < covered_until)
			continue;
		if (symbol->limit && symbol->address >= symbol->limit)
			continue;
		covered_until = max(covered_until, symbol_end(symbol));
		symbols[kept++] = *symbol;
	}
	table->symbols.len = kept;
}

void symbol_table_seal(struct symbol_table *table)
{
	struct table_symbol *symbols = table->symbols.at;

	vec_sort(&table->symbols, symbol_compare);
	drop_redundant(table);
	for (size_t i = 0; i < table->symbols.len; i++) {
		struct table_symbol *symbol = &symbols[i];
		u64 next = i + 1 < table->symbols.len ? symbol[1].address : symbol->address;
		u64 end = symbol->size ? symbol_end(symbol) : next;

		if (symbol->limit && (end > symbol->limit || end <= symbol->address))
			end = symbol->limit;
		symbol->size_exact = symbol->size && end == symbol_end(symbol);
		symbol->size = end > symbol->address ? end - symbol->address : 0;

		symbol->outer = i;
		while (symbol->outer && symbol_end(&symbols[symbol->outer - 1]) <= symbol->address)
			symbol->outer = symbols[symbol->outer - 1].outer;
	}
}

struct table_symbol *symbol_table_find(const struct symbol_table *table, u64 address)
{
	for (size_t number = vec_upper_bound(&table->symbols, address, address); number;) {
		struct table_symbol *symbol = &table->symbols.at[number - 1];

		if (range_contains(symbol->address, symbol->size, address))
			return is_padding(symbol->name) ? NULL : symbol;
		number = symbol->outer;
	}
	return NULL;
}

void symbol_table_free(struct symbol_table *table)
{
	vec_free(&table->symbols);
	arena_free(&table->names);
}
