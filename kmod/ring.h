/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The samples of one event on one CPU. An event always overflows in the same kind of context, so
 * a ring has a single writer that never nests. Its reader holds the recording's lock.
 */
#ifndef KPROFX_RING_H
#define KPROFX_RING_H

#include <linux/atomic.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "uapi/kprofx.h"

/**
 * struct ring - a byte stream of records, and its accounts
 * @data: @size bytes and room for one more record, so that any record can be built in one piece
 * @size: a power of two
 * @max_record: bytes
 * @head: bytes ever written
 * @tail: bytes ever read
 * @writing: odd from before the writer reads the clock until it has published its record
 * @clock_due: when a clock event's timer should next expire, or 0 if that is not known
 * @stats: the accounts
 * @reported: the sum of the accounts that READ reports, when it last did
 */
struct ring {
	void *data;
	u32 size;
	u32 max_record;
	u64 head;
	u64 tail;
	unsigned int writing;
	u64 clock_due;
	struct kprofx_ring_stats stats;
	u64 reported;
};

int ring_alloc(struct ring *ring, u32 size, u32 max_record, int cpu);
void ring_free(struct ring *ring);

u64 ring_settled_head(const struct ring *ring);
void ring_read(struct ring *ring, void *to, u32 size);
void ring_read_stats(const struct ring *ring, struct kprofx_ring_stats *stats);

static inline void ring_count(u64 *counter, u64 amount)
{
	WRITE_ONCE(*counter, *counter + amount);
}

static inline void ring_enter(struct ring *ring)
{
	WRITE_ONCE(ring->writing, ring->writing + 1);
	/* Before the clock is read; pairs with ring_settled_head(). */
	smp_mb();
}

static inline void ring_leave(struct ring *ring)
{
	/* After the new head; pairs with ring_settled_head(). */
	smp_store_release(&ring->writing, ring->writing + 1);
}

/* Room for the largest record, or NULL if this one is lost. */
static inline void *ring_reserve(struct ring *ring)
{
	/* The geometry is set first; pairs with ring_alloc(). */
	void *data = smp_load_acquire(&ring->data);
	/* The reader has finished with what lies before it; pairs with ring_read(). */
	u64 tail = smp_load_acquire(&ring->tail);

	ring_count(&ring->stats.produced, 1);
	if (unlikely(!data || ring->head - tail > ring->size - ring->max_record)) {
		ring_count(&ring->stats.lost, 1);
		return NULL;
	}
	return data + (ring->head & (ring->size - 1));
}

/* Publishes the reserved record. Returns whether the ring is half full. */
static inline bool ring_commit(struct ring *ring, u32 size)
{
	u32 end = (ring->head & (ring->size - 1)) + size;

	if (unlikely(end > ring->size))
		memcpy(ring->data, ring->data + ring->size, end - ring->size);
	/* After the record; pairs with ring_settled_head(). */
	smp_store_release(&ring->head, ring->head + size);
	return ring->head - READ_ONCE(ring->tail) >= ring->size / 2;
}

#endif
