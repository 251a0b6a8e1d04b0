// SPDX-License-Identifier: GPL-2.0
/* Checks and caches what the inspector's child says of symbols, frame rules and lines. */
#include "ingest/inspector_file.h"

/*
 * A few hundred functions an answer: a compiler's whole table would be megabytes, most of it never
 * sampled, and a question for each function would wait for the scheduler each time.
 */
#define SYMBOL_WINDOW (64 << 10)
#define RULE_BLOCK 512
#define INLINED_MAX 1024

struct symbol_run {
	u64 start;
	struct table_symbol *symbol;
};

struct symbol_window {
	struct symbol_run *at;
	size_t len;
};

struct rule_list {
	const struct rule_list *next;
	struct cursor rules;
};

static const struct rule no_rule;

static const char *take_optional_string(struct cursor *answer)
{
	const char *text = cursor_string(answer);

	return *text ? text : NULL;
}

/* A symbol that spans several runs is kept once, since it carries its ID. */
static struct table_symbol *take_symbol(struct symbol_cache *cache, struct cursor *answer)
{
	struct table_symbol symbol = { .name = take_optional_string(answer) };
	struct map_entry *entry;

	if (!symbol.name)
		return NULL;
	symbol.file = take_optional_string(answer);
	symbol.address = cursor_varint(answer);
	symbol.size = cursor_varint(answer);
	symbol.size_exact = cursor_varint(answer);
	symbol.binding = cursor_varint(answer);
	symbol.type = cursor_varint(answer);
	symbol.limit = symbol.address + symbol.size;

	entry = map_insert(&cache->symbols, symbol.address);
	if (!entry->pointer) {
		symbol.name = arena_strdup(&cache->arena, symbol.name);
		if (symbol.file)
			symbol.file = arena_strdup(&cache->arena, symbol.file);
		entry->pointer = arena_memdup(&cache->arena, &symbol, sizeof(symbol));
		cache->bytes += sizeof(symbol);
	}
	return entry->pointer;
}

static struct symbol_window *fetch_window(struct file_state *state, u64 start)
{
	struct symbol_cache *cache = &state->symbols;
	AUTO_VEC(struct symbol_run) runs = {};
	struct symbol_window *window;
	struct cursor answer;

	if (cache->bytes > INSPECTOR_CACHE_MAX ||
	    !file_state_ask(state, ASK_SYMBOLS, start, SYMBOL_WINDOW, &answer))
		return NULL;
	cache->bytes += answer.left;
	for (u64 done = 0, size; done < SYMBOL_WINDOW; done += size) {
		struct table_symbol *symbol;

		size = cursor_varint(&answer);
		symbol = take_symbol(cache, &answer);
		if (answer.failed || !size || size > SYMBOL_WINDOW - done ||
		    (symbol && (!range_contains(symbol->address, symbol->size, start + done) ||
				size > symbol->limit - (start + done)))) {
			file_state_distrust(state);
			return NULL;
		}
		vec_push(&runs, (struct symbol_run){ start + done, symbol });
	}
	window = arena_alloc(&cache->arena, sizeof(*window));
	window->at = arena_memdup(&cache->arena, runs.at, runs.len * sizeof(*runs.at));
	window->len = runs.len;
	cache->bytes += sizeof(*window) + runs.len * sizeof(*runs.at);
	map_insert(&cache->windows, start / SYMBOL_WINDOW)->pointer = window;
	return window;
}

static struct symbol_window *window_at(struct file_state *state, u64 address)
{
	return map_get_pointer(&state->symbols.windows, address / SYMBOL_WINDOW) ?:
		       fetch_window(state, address - address % SYMBOL_WINDOW);
}

struct table_symbol *inspector_symbol(struct inspected_file *file, u64 address)
{
	const struct symbol_window *window = window_at(file_state_of(file), address);

	return window ? window->at[vec_upper_bound(window, start, address) - 1].symbol : NULL;
}

struct table_symbol *inspector_next_symbol(struct inspected_file *file, u64 address, u64 end)
{
	for (u64 number = address / SYMBOL_WINDOW;
	     address < end && number <= (end - 1) / SYMBOL_WINDOW; number++) {
		const struct symbol_window *window =
			window_at(file_state_of(file), number * SYMBOL_WINDOW);

		if (!window)
			break;
		for (size_t i = (vec_upper_bound(window, start, address) ?: 1) - 1; i < window->len;
		     i++) {
			struct table_symbol *symbol = window->at[i].symbol;

			if (symbol && symbol->address >= address)
				return symbol->address < end ? symbol : NULL;
		}
	}
	return NULL;
}

static void rule_cache_free(struct rule_cache *cache)
{
	map_free(&cache->addresses);
	map_free(&cache->blocks);
	arena_free(&cache->arena);
	*cache = (struct rule_cache){};
}

static const struct rule *find_rule(const struct rule_list *list, u64 address)
{
	for (; list; list = list->next) {
		struct cursor rules = list->rules;
		const struct rule *rule;

		while ((rule = rule_take(&rules)))
			if (range_contains(rule->start, rule->size, address))
				return rule;
	}
	return NULL;
}

static const struct rule *fetch_rule(struct file_state *state, u64 address)
{
	struct rule_cache *cache = &state->rules;
	struct map_entry *block;
	struct rule_list *list;
	struct cursor answer;

	if (!file_state_ask(state, ASK_RULES, address, 0, &answer) || !answer.left)
		return NULL;
	answer.at = arena_memdup(&cache->arena, answer.at, answer.left);
	cache->bytes += sizeof(*list) + answer.left;
	list = arena_alloc(&cache->arena, sizeof(*list));
	block = map_insert(&cache->blocks, address / RULE_BLOCK);
	*list = (struct rule_list){ .next = block->pointer, .rules = answer };
	block->pointer = list;
	return find_rule(list, address);
}

const struct rule *inspector_frame_rule(struct inspected_file *file, u64 address)
{
	struct file_state *state = file_state_of(file);
	struct rule_cache *cache = &state->rules;
	const struct rule *rule = map_get_pointer(&cache->addresses, address);

	if (unlikely(!rule)) {
		if (cache->bytes + cache->addresses.room * sizeof(struct map_entry) >
		    INSPECTOR_CACHE_MAX)
			rule_cache_free(cache);
		rule = find_rule(map_get_pointer(&cache->blocks, address / RULE_BLOCK), address);
		if (!rule)
			rule = fetch_rule(state, address) ?: &no_rule;
		map_insert(&cache->addresses, address)->pointer = (void *)rule;
	}
	return rule == &no_rule ? NULL : rule;
}

static const struct source_frame *take_frames(struct file_state *state, struct cursor *answer)
{
	const struct source_frame *innermost = NULL;
	u64 count = cursor_varint(answer);

	answer->failed |= count > INLINED_MAX;
	while (count-- && !answer->failed) {
		struct source_frame frame = { .caller = innermost };
		size_t known = state->frames.items.len;

		frame.function = take_optional_string(answer);
		frame.file = take_optional_string(answer);
		frame.line = cursor_varint(answer);
		innermost = source_frame_intern(&state->frames, &frame);
		for (; known < state->frames.items.len; known++)
			state->frame_bytes += state->frames.items.at[known].size;
	}
	return innermost;
}

void inspector_lines(struct inspected_file *file, u64 address, u64 size, struct line_runs *runs)
{
	struct file_state *state = file_state_of(file);
	size_t first = runs->len;
	struct cursor answer;

	if (state->frame_bytes > INSPECTOR_CACHE_MAX ||
	    !file_state_ask(state, ASK_LINES, address, size, &answer) || !answer.left)
		return;
	while (size) {
		struct line_run run = { .size = cursor_varint(&answer) };

		run.frame = take_frames(state, &answer);
		if (answer.failed || !run.size || run.size > size) {
			file_state_distrust(state);
			runs->len = first;
			return;
		}
		vec_push(runs, run);
		size -= run.size;
	}
}

void file_state_free_caches(struct file_state *state)
{
	map_free(&state->symbols.windows);
	map_free(&state->symbols.symbols);
	arena_free(&state->symbols.arena);
	rule_cache_free(&state->rules);
	intern_free(&state->frames);
}
