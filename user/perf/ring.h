/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the ring that the kernel writes a perf event's records to. */
#ifndef PERF_RING_H
#define PERF_RING_H

#include "base/buffer.h"
#include "perf/record.h"

/* All zeroes is a ring that is not mapped. */
struct perf_ring {
	struct perf_event_mmap_page *page;
	u64 head, position; /* of the pass in progress */
	struct buffer unwrapped; /* a record that went round the end */
};

/* A descriptor, or -1 with errno set. @tid and @cpu may each be -1 for any. */
int perf_event_open(const struct perf_event_attr *attr, int tid, int cpu);

/* @size is a power of two and a page at least. False with errno set. */
bool perf_ring_map(struct perf_ring *ring, int fd, u64 size);
void perf_ring_unmap(struct perf_ring *ring);

/* A pass goes over the records that were there when it began. */
void perf_ring_begin(struct perf_ring *ring);
bool perf_ring_next(struct perf_ring *ring, struct perf_event_header *header, struct cursor *body);

/* Had a record of @largest bytes always had room, up to where the pass is now? */
bool perf_ring_had_room(const struct perf_ring *ring, u64 largest);

/* Frees the space. Says whether such a record had room at all times since the last pass ended. */
bool perf_ring_end(struct perf_ring *ring, u64 largest);

#endif
