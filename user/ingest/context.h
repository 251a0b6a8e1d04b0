/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of ingest have in common. */
#ifndef INGEST_CONTEXT_H
#define INGEST_CONTEXT_H

#include "ingest/frames.h"
#include "ingest/ingest.h"

struct ingest_context {
	struct ingest_options options;
	struct writer *writer;
	struct inspector *inspector;
	struct kernel *kernel;
	struct unknown_locations unknown;
};

static inline u32 context_unknown(struct ingest_context *context, u64 address, u32 flags)
{
	return unknown_location(&context->unknown, context->writer, address, flags);
}

#endif
