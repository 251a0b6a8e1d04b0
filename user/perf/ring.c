// SPDX-License-Identifier: GPL-2.0
#include "perf/ring.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* After a drop, the next record needs room for a LOST record before it. */
#define LOST_RECORD_MAX 128

int perf_event_open(const struct perf_event_attr *attr, int tid, int cpu)
{
	/* The kernel writes to it if it dislikes the size. */
	struct perf_event_attr sized = *attr;

	sized.size = sizeof(sized);
	return syscall(SYS_perf_event_open, &sized, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

bool perf_ring_map(struct perf_ring *ring, int fd, u64 size)
{
	void *page = mmap(NULL, getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		return false;
	ring->page = page;
	return true;
}

void perf_ring_unmap(struct perf_ring *ring)
{
	if (ring->page)
		munmap(ring->page, ring->page->data_offset + ring->page->data_size);
	vec_free(&ring->unwrapped);
	ring->page = NULL;
}

void perf_ring_begin(struct perf_ring *ring)
{
	/* The records are read after the head that announces them. */
	ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	ring->position = ring->page->data_tail;
}

bool perf_ring_next(struct perf_ring *ring, struct perf_event_header *header, struct cursor *body)
{
	const u8 *data = (const u8 *)ring->page + ring->page->data_offset, *start;
	u64 offset = ring->position & (ring->page->data_size - 1);
	u64 to_end = ring->page->data_size - offset;
	struct cursor record;
	u16 size;

	if (ring->position >= ring->head)
		return false;
	/* Records are whole words, so a header is never split. */
	start = data + offset;
	size = ((const struct perf_event_header *)start)->size;
	if (size > to_end) {
		ring->unwrapped.len = 0;
		buffer_put(&ring->unwrapped, start, to_end);
		buffer_put(&ring->unwrapped, data, size - to_end);
		start = ring->unwrapped.at;
	}
	ring->position += size;
	record = cursor_over(start, size, HOST_BIG_ENDIAN);
	return perf_record_take(&record, header, body);
}

static bool has_room(const struct perf_ring *ring, u64 used, u64 largest)
{
	return used + largest + LOST_RECORD_MAX < ring->page->data_size;
}

bool perf_ring_had_room(const struct perf_ring *ring, u64 largest)
{
	return has_room(ring, ring->position - ring->page->data_tail, largest);
}

bool perf_ring_end(struct perf_ring *ring, u64 largest)
{
	u64 old_tail = ring->page->data_tail;

	/*
	 * The records are read before the store, and the head after it: the kernel went on writing
	 * against the old tail all through the pass.
	 */
	__atomic_store_n(&ring->page->data_tail, ring->head, __ATOMIC_SEQ_CST);
	return has_room(ring, __atomic_load_n(&ring->page->data_head, __ATOMIC_SEQ_CST) - old_tail,
			largest);
}
