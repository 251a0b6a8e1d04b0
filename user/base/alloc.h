/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Allocation and scope cleanup. Sizes that come from input are checked against limits before they
 * get here, so running out of memory is not an error to hand upwards: it aborts.
 */
#ifndef BASE_ALLOC_H
#define BASE_ALLOC_H

#include <stdarg.h>
#include <stdlib.h>

#include "base/core.h"

#define NEVER_NULL __attribute__((returns_nonnull))

__attribute__((noreturn)) void out_of_memory(void);

NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *old, size_t count, size_t size);
NEVER_NULL void *xmemdup(const void *data, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xstrndup(const char *text, size_t limit);
NEVER_NULL PRINTF(1, 2) char *xasprintf(const char *format, ...);
NEVER_NULL PRINTF(1, 0) char *xvasprintf(const char *format, va_list args);

/* The text of the calling function's own format and arguments, to be freed. */
#define formatted(format)                          \
	({                                         \
		va_list args_;                     \
		char *text_;                       \
		va_start(args_, format);           \
		text_ = xvasprintf(format, args_); \
		va_end(args_);                     \
		text_;                             \
	})

#define CLEANUP(function) __attribute__((cleanup(function)))

/* Defines destroy_p(), so that CLEANUP(destroy_p) calls destroy() on a pointer that is not NULL. */
#define DEFINE_CLEANUP(type, destroy)                 \
	static inline void destroy##_p(type *pointer) \
	{                                             \
		if (*pointer)                         \
			destroy(*pointer);            \
	}

static inline void free_p(void *pointer)
{
	free(*(void **)pointer);
}

#define AUTO_FREE CLEANUP(free_p)

/* Takes a pointer out of its variable, and so out of the reach of its cleanup. */
#define steal(variable)                           \
	({                                        \
		__auto_type stolen_ = (variable); \
		(variable) = NULL;                \
		stolen_;                          \
	})

/* Many small allocations that end together. All zeroes is an empty arena. */
struct arena {
	struct arena_block *blocks;
	size_t left;
};

NEVER_NULL void *arena_alloc(struct arena *arena, size_t size); /* zeroed, 8-byte aligned */
NEVER_NULL void *arena_memdup(struct arena *arena, const void *data, size_t size); /* adds a NUL */
NEVER_NULL char *arena_strdup(struct arena *arena, const char *text);
void arena_free(struct arena *arena);

#endif
