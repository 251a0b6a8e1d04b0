/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf's kernel chains run on through interrupts without saying so. The address that was interrupted
 * is no return address: the byte before it may be another function's, or another module's.
 */
#ifndef RECORD_PERF_INTERRUPTS_H
#define RECORD_PERF_INTERRUPTS_H

#include "base/cursor.h"
#include "base/map.h"
#include "ingest/kernel_source.h"

/* Set @kernel, and leave the rest zero. */
struct perf_interrupts {
	struct kernel_source *kernel;
	struct map verdicts; /* by address */
	VEC(u64) chain;
};

/*
 * Leaves in @interrupts->chain the address @ip, then @callers, with CHAIN_INTERRUPTED after each
 * frame of the kernel's entry code.
 */
void perf_interrupts_mark(struct perf_interrupts *interrupts, u64 ip, struct cursor callers);
void perf_interrupts_free(struct perf_interrupts *interrupts);

#endif
