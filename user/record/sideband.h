/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tasks, mappings and the kernel's generated code over time: a perf dummy event on each CPU, and
 * /proc for what is older than that or was lost.
 */
#ifndef RECORD_SIDEBAND_H
#define RECORD_SIDEBAND_H

#include "record/sampler.h"

struct sideband *sideband_create(void);
void sideband_destroy(struct sideband *sideband);

/* Starts listening, then adds to @batch what exists already. @clock stamps what /proc says. */
struct error *sideband_start(struct sideband *sideband, const struct target *target,
			     struct sampler *clock, struct batch *batch);

/* Readable when draining should not wait. */
int sideband_doorbell(const struct sideband *sideband);

/* Adds all that has happened up to the call. */
struct error *sideband_drain(struct sideband *sideband, struct batch *batch);

/*
 * Which generated code held @address at @time_ns, if no INPUT_TEXT_ADD announced it? @seen is what
 * the kernel said was there when it was asked at some time after @seen_ns and before this call, or
 * NULL. Text events since then may confirm, replace or rule out that answer. Any thread may ask.
 */
bool sideband_generated_symbol(struct sideband *sideband, u64 address, u64 time_ns,
			       const struct kernel_symbol *seen, u64 seen_ns,
			       struct kernel_symbol *symbol);

/* What was seen before this time proves nothing. ~0 while generated code is not being watched. */
u64 sideband_generated_since(struct sideband *sideband);

#endif
