// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

#define ARENA_BLOCK_MIN 1024
#define ARENA_BLOCK_MAX (256 << 10)

struct arena_block {
	struct arena_block *next;
	size_t size;
	u8 data[];
};

void out_of_memory(void)
{
	fputs("kprofx: out of memory; free some or raise the limit\n", stderr);
	abort();
}

static void *checked(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ?: 1, size ?: 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count ?: 1, size ?: 1));
}

void *xmemdup(const void *data, size_t size)
{
	void *copy = xreallocarray(NULL, size, 1);

	return size ? memcpy(copy, data, size) : copy;
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xstrndup(const char *text, size_t limit)
{
	return checked(strndup(text, limit));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	return formatted(format);
}

void *arena_alloc(struct arena *arena, size_t size)
{
	size = ALIGN_UP(size, 8);
	if (!arena->blocks || size > arena->left) {
		size_t usual = arena->blocks ? 2 * arena->blocks->size : ARENA_BLOCK_MIN;
		size_t room = max(size, min(usual, (size_t)ARENA_BLOCK_MAX));
		struct arena_block *block = xcalloc(1, sizeof(*block) + room);

		block->next = arena->blocks;
		block->size = room;
		arena->blocks = block;
		arena->left = room;
	}
	arena->left -= size;
	return arena->blocks->data + arena->left;
}

void *arena_memdup(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_alloc(arena, size + 1);

	return size ? memcpy(copy, data, size) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_memdup(arena, text, strlen(text));
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *next = arena->blocks->next;

		free(arena->blocks);
		arena->blocks = next;
	}
	arena->left = 0;
}
