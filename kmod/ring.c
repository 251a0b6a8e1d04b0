// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/topology.h>
#include <linux/vmalloc.h>

#include "ring.h"

/* Of all rings of all recordings. */
static atomic_long_t ring_bytes;

/* The writer may already be running, and counts its records as lost until this returns. */
int ring_alloc(struct ring *ring, u32 size, u32 max_record, int cpu)
{
	long limit = (totalram_pages() / 4) << PAGE_SHIFT;
	void *data = NULL;

	/* Room for two records lets the doorbell ring before the first loss. */
	size = roundup_pow_of_two(max(size, 2 * max_record));
	/* kvmalloc() would round this up to the next power of two, and so take twice the limit. */
	if (atomic_long_add_return(size, &ring_bytes) <= limit)
		data = vmalloc_node(size + max_record, cpu_to_node(cpu));
	if (!data) {
		atomic_long_sub(size, &ring_bytes);
		return -ENOMEM;
	}
	ring->size = size;
	ring->max_record = max_record;
	/* Pairs with ring_reserve(). */
	smp_store_release(&ring->data, data);
	return 0;
}

void ring_free(struct ring *ring)
{
	vfree(ring->data);
	atomic_long_sub(ring->size, &ring_bytes);
}

/* The head, once it covers every record whose time was taken before this call. */
u64 ring_settled_head(const struct ring *ring)
{
	unsigned int writing;

	/* After the caller has read the clock; pairs with ring_enter(). */
	smp_mb();
	/* Before the head; pairs with ring_leave(). */
	writing = smp_load_acquire(&ring->writing);
	if (writing & 1) {
		while (READ_ONCE(ring->writing) == writing)
			cpu_relax();
		/* Likewise. */
		smp_rmb();
	}
	/* Before the records; pairs with ring_commit(). */
	return smp_load_acquire(&ring->head);
}

void ring_read(struct ring *ring, void *to, u32 size)
{
	u32 offset = ring->tail & (ring->size - 1);
	u32 first = min(size, ring->size - offset);

	memcpy(to, ring->data + offset, first);
	memcpy(to + first, ring->data, size - first);
	/* After the copy; pairs with ring_reserve(). */
	smp_store_release(&ring->tail, ring->tail + size);
}

void ring_read_stats(const struct ring *ring, struct kprofx_ring_stats *stats)
{
	stats->ring = ring->stats.ring;
	stats->lost = READ_ONCE(ring->stats.lost);
	stats->produced = READ_ONCE(ring->stats.produced);
	stats->throttled = READ_ONCE(ring->stats.throttled);
	stats->skipped = READ_ONCE(ring->stats.skipped);
	stats->hotplugs = ring->stats.hotplugs;
	stats->error = ring->stats.error;
}
