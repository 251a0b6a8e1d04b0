/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs ingest on a thread of its own, so that the rings are drained while a file is being parsed
 * or the output blocks. The writer and the ingest are that thread's until it is finished.
 */
#ifndef RECORD_PIPELINE_H
#define RECORD_PIPELINE_H

#include "ingest/ingest.h"

struct totals {
	u64 samples, lost, bytes;
};

struct totals totals_of(const struct ingest *ingest, const struct writer *writer);

struct pipeline;

/* Whatever has been named is written out at least every @flush_ns of the samples' time. */
struct error *pipeline_start(struct ingest *ingest, struct writer *writer, u64 flush_ns,
			     struct pipeline **result);

/* Takes the inputs out of @batch. Waits while the backlog is at its cap. */
void pipeline_push(struct pipeline *pipeline, struct batch *batch, u64 watermark_ns);

/* False once writing has failed. */
bool pipeline_progress(struct pipeline *pipeline, struct totals *totals);

/* Whether finishing would take no time. */
bool pipeline_is_idle(struct pipeline *pipeline);

/* Works off the backlog, and frees the pipeline. */
void pipeline_finish(struct pipeline *pipeline);

#endif
