/* SPDX-License-Identifier: GPL-2.0 */
/* Where a recording's inputs end up: in one capture, or in a series of them. */
#ifndef RECORD_SINK_H
#define RECORD_SINK_H

#include "record/output.h"
#include "record/session.h"

/* All zeroes is a closed one. */
struct sink {
	const struct session_options *options;
	struct sampler *sampler;
	struct output output;
	char *path;
	u64 number; /* in the series */

	struct recording recording;
	struct arena strings;
	VEC(struct event) counted; /* by the captures before this one */
	u64 watermark_ns, rotate_at_ns;

	struct writer *writer;
	struct ingest *ingest;
	struct pipeline *pipeline;
};

/* Finds out whether the output can be written, and leaves an earlier capture alone. */
struct error *sink_open(struct sink *sink, const struct session_options *options);
struct error *sink_begin(struct sink *sink, struct sampler *sampler, u64 start_ns);
struct error *sink_publish(struct sink *sink);

void sink_push(struct sink *sink, struct batch *batch, u64 watermark_ns);
struct error *sink_rotate_if_due(struct sink *sink);

struct error *sink_end(struct sink *sink, u64 end_ns, struct totals *totals);
/* Without sink_end(), the capture keeps what it has got, and is cut short. */
void sink_close(struct sink *sink);

#endif
