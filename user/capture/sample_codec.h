/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples to columns and back. Those of one event on one CPU form a lane, and each is stored as its
 * difference from the one before it there. Lanes start afresh in every chunk.
 */
#ifndef CAPTURE_SAMPLE_CODEC_H
#define CAPTURE_SAMPLE_CODEC_H

#include "base/map.h"
#include "capture/chunk.h"
#include "capture/model.h"

struct lane {
	struct sample last;
	u64 interval_ns; /* the usual time from one sample to the next */
};

/* All zeroes is the state at the start of a chunk. */
struct sample_encoder {
	VEC(struct lane) lanes;
	struct map lane_numbers;
};

void sample_encode(struct sample_encoder *encoder, struct column *columns,
		   const struct sample *sample, u64 interval_ns);
void sample_encoder_reset(struct sample_encoder *encoder);

/* Fills as many @samples as the chunk's header counts. IDs are not checked. */
bool samples_decode(struct chunk *chunk, struct sample *samples);

#endif
