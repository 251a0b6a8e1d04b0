/* SPDX-License-Identifier: GPL-2.0 */
/* Code that the kernel makes as it runs: BPF programs, ftrace trampolines, kprobe slots. */
#ifndef INGEST_GENERATED_H
#define INGEST_GENERATED_H

#include "ingest/kernel_text.h"

struct generated {
	struct ingest_context *context;
	struct space *space;
	struct map by_start;
};

/* @since_ns is 0 for code that is older than the recording. */
void generated_add(struct generated *generated, u64 start, u64 size, const char *name,
		   u64 since_ns);
void generated_remove(struct generated *generated, u64 start, u64 time_ns);

/* After events were lost, none of it is known to be there. */
void generated_forget(struct generated *generated, u64 time_ns);
void generated_restart(struct generated *generated); /* see ingest_restart() */
void generated_free(struct generated *generated);

#endif
