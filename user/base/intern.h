/* SPDX-License-Identifier: GPL-2.0 */
/* Gives each distinct byte string a number, counting from 1. All zeroes is an empty table. */
#ifndef BASE_INTERN_H
#define BASE_INTERN_H

#include "base/map.h"
#include "base/vec.h"

struct interned {
	const char *data; /* followed by a NUL; stays in place until intern_free() */
	size_t size;
};

struct intern {
	struct map by_hash;
	VEC(struct interned) items;
	struct arena arena;
};

u32 intern_bytes(struct intern *intern, const void *data, size_t size);
void intern_free(struct intern *intern);

static inline u32 intern_string(struct intern *intern, const char *text)
{
	return intern_bytes(intern, text, strlen(text));
}

static inline const char *intern_data(const struct intern *intern, u32 number)
{
	return intern->items.at[number - 1].data;
}

#endif
