/* SPDX-License-Identifier: GPL-2.0 */
/* Puts inputs in time order, names each sample by what was there at its time, and writes it. */
#ifndef INGEST_INGEST_H
#define INGEST_INGEST_H

#include "arch/arch.h"
#include "capture/writer.h"
#include "ingest/input.h"
#include "ingest/kernel_source.h"

/* All that it points to must outlive the ingest. */
struct ingest_options {
	const struct arch *arch;
	const char *kernel_release;
	struct kernel_source *kernel;
	bool live; /* the inputs are of this machine, now: its /proc speaks of the same tasks */
	bool user_callers; /* user chains were asked for, and not the first address alone */
	char *const *debug_dirs; /* ends with NULL */
	const char *perf_cache; /* perf's directory of files by build ID, or NULL */
	char *const *command; /* the workload, whose arguments may name a .ko; ends with NULL */
};

struct ingest;

struct error *ingest_create(const struct ingest_options *options, struct writer *writer,
			    struct ingest **result);
void ingest_destroy(struct ingest *ingest);
DEFINE_CLEANUP(struct ingest *, ingest_destroy)

/*
 * Takes the inputs out of @batch. The caller vouches that nothing older than @watermark_ns is still
 * to come: inputs before it are applied, and the rest wait. ~0 ends the stream.
 */
void ingest_batch(struct ingest *ingest, struct batch *batch, u64 watermark_ns);

/* The writer has begun another capture at @time_ns: what that needs is defined anew. */
void ingest_restart(struct ingest *ingest, u64 time_ns);

/* Samples that were taken and will not be in the capture. */
u64 ingest_lost_samples(const struct ingest *ingest);

#endif
