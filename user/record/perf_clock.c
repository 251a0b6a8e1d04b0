// SPDX-License-Identifier: GPL-2.0
#include "record/perf_clock.h"

#include <errno.h>
#include <sys/prctl.h>
#include <time.h>

#include "base/file.h"
#include "ingest/input.h"
#include "perf/ring.h"

#define TRIALS 8

u64 perf_clock_now(u64 offset_ns)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec + offset_ns;
}

/* Renames this thread to what it is called already, which makes the kernel stamp a record. */
static u64 stamp_between(const struct perf_event_attr *attr, struct perf_ring *ring, u64 *before,
			 u64 *after)
{
	struct perf_event_header header;
	struct perf_record record = {};
	char comm[COMM_SIZE] = "";
	struct cursor body;

	prctl(PR_GET_NAME, comm);
	*before = perf_clock_now(0);
	prctl(PR_SET_NAME, comm);
	*after = perf_clock_now(0);
	perf_ring_begin(ring);
	while (perf_ring_next(ring, &header, &body))
		perf_record_parse(attr, &header, body, &record);
	perf_ring_end(ring, 0);
	return record.time_ns;
}

/* /proc/self/timens_offsets would not do: it is about our children's namespace, not ours. */
struct error *perf_clock_measure(u64 *offset_ns)
{
	static const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.comm = 1,
		.exclude_kernel = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	CLEANUP(perf_ring_unmap) struct perf_ring ring = {};
	AUTO_CLOSE int fd = perf_event_open(&attr, 0, -1);
	u64 narrowest = ~0ULL;

	if (fd < 0 || !perf_ring_map(&ring, fd, getpagesize()))
		return error_errno("cannot open a perf event");
	for (int trial = 0; trial < TRIALS; trial++) {
		u64 before, after, stamp = stamp_between(&attr, &ring, &before, &after);

		if (!stamp || after - before >= narrowest)
			continue;
		narrowest = after - before;
		*offset_ns = stamp >= before && stamp <= after ? 0 : stamp - before - narrowest / 2;
	}
	if (narrowest == ~0ULL)
		return error_new(EIO, "perf events give no records here; use a real Linux kernel");
	return NULL;
}
