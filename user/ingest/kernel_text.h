/* SPDX-License-Identifier: GPL-2.0 */
/* What owns a span of the kernel's address space: a module's load, or generated code. */
#ifndef INGEST_KERNEL_TEXT_H
#define INGEST_KERNEL_TEXT_H

#include "ingest/context.h"
#include "timeline/space.h"

struct kernel_text {
	struct location_cache locations;
	/* Adds the location of an address that the cache does not have. */
	u32 (*locate)(struct kernel_text *text, u64 address, u32 flags);
	/* As kernel_define_function(). It may be NULL. */
	const struct table_symbol *(*define_function)(struct kernel_text *text, u64 address);
};

#endif
