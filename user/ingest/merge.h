/* SPDX-License-Identifier: GPL-2.0 */
/* Walks batches in time order. Each ring adds its inputs nearly sorted, so this merges runs. */
#ifndef INGEST_MERGE_H
#define INGEST_MERGE_H

#include "ingest/input.h"

struct merge_run {
	const struct input *next, *end;
	size_t rank; /* at equal times, the run that was added first goes first */
};

/* A heap. All zeroes is an empty one; vec_free() ends it. */
struct merge {
	struct merge_run *at;
	size_t len, room;
};

/* Add all batches before taking the first input, and leave them alone until the last. */
void merge_add(struct merge *merge, const struct batch *batch);

/* NULL at the end. */
const struct input *merge_next(struct merge *merge);

#endif
