// SPDX-License-Identifier: GPL-2.0
#include "symbols/demangle.h"

#include <string.h>

/* libiberty's allocators have our names: keep out their header, and calls that would link them. */
#define LIBIBERTY_H
#include <libiberty/demangle.h>

#include "base/alloc.h"
#include "base/text.h"

/* Where the compiler's or linker's additions begin. Rust's older scheme has dots inside names. */
static size_t mangled_length(const char *name)
{
	const char *hash = strstr(name, "17h");
	const char *tail = name;

	for (; hash; hash = strstr(hash + 1, "17h"))
		if (strspn(hash + 3, "0123456789abcdef") == 16 && hash[19] == 'E')
			tail = hash;
	return tail - name + strcspn(tail, ".@");
}

char *symbol_demangle(const char *name, bool parameters)
{
	int options = parameters ? DMGL_PARAMS | DMGL_ANSI : 0;
	AUTO_FREE char *mangled = NULL;
	AUTO_FREE char *plain = NULL;
	size_t length;

	if (!text_has_prefix(name, "_Z") && !text_has_prefix(name, "_R"))
		return NULL;
	length = mangled_length(name);
	mangled = xstrndup(name, length);
	/* Rust first: its older names are valid C++ too. */
	plain = rust_demangle(mangled, options) ?: cplus_demangle_v3(mangled, options);
	return plain ? xasprintf("%s%s", plain, name + length) : NULL;
}
