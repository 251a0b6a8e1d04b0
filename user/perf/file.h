/* SPDX-License-Identifier: GPL-2.0 */
/* A perf.data file, or what "perf record -o -" writes, from a machine of either byte order. */
#ifndef PERF_FILE_H
#define PERF_FILE_H

#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"
#include "perf/record.h"

#define PERF_MAGIC_SIZE 8

struct perf_file_event {
	struct perf_event_attr attr; /* in the host's byte order */
	const char *name; /* or NULL */
	size_t counters; /* one for each CPU and task that it was opened on */
};

struct perf_file_build_id {
	const char *path;
	struct build_id id;
};

/* Strings are NULL, and numbers 0, where the file does not say. */
struct perf_machine {
	const char *host, *kernel_release, *arch, *cpu_model, *cpu_id, *perf_version;
	VEC(char *) command; /* ends with NULL, if there is one */
	u32 cpus;
	u64 memory_bytes;
	u64 clock_ns, clock_unix_ns; /* one moment, on the samples' clock and on the wall clock */
};

/* Hears how far the two walks of a conversion have come. At 100 there is no more to wait for. */
typedef void perf_progress_fn(unsigned int percent);

/* A piped file describes itself among its records, so all this is whole only after a walk. */
struct perf_file {
	const char *name; /* for messages */
	VEC(struct perf_file_event) events;
	VEC(struct perf_file_build_id) build_ids; /* of user space */
	struct build_id kernel_build_id;
	struct perf_machine machine;
	bool all_tasks; /* it was not limited to some */
	bool cut_short;
	u64 unreadable_records;
	u64 rounds; /* so far in this walk: how often perf has gone over all its rings */
	perf_progress_fn *progress; /* may be NULL */

	const u8 *bytes;
	size_t size;
	bool big_endian;
	bool walked;
	struct cursor records;
	struct map event_by_id; /* the index, plus one */
	struct arena strings;
};

bool perf_file_has_magic(const u8 start[PERF_MAGIC_SIZE]);

/* @fd must be one that can be mapped, and stays the caller's. Close @file even after a failure. */
struct error *perf_file_open(struct perf_file *file, int fd, const char *name);
void perf_file_close(struct perf_file *file);

/* @size is how many bytes the record takes, uncompressed. */
typedef struct error *perf_visit_fn(void *context, const struct perf_record *record, size_t event,
				    size_t size);

/* Visits the kernel's records, and perf's imitations of them, in the file's order. */
struct error *perf_file_walk(struct perf_file *file, perf_visit_fn *visit, void *context);

#endif
