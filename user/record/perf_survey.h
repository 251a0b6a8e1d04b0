/* SPDX-License-Identifier: GPL-2.0 */
/* What must be known of a whole perf.data before its first sample can be named. */
#ifndef RECORD_PERF_SURVEY_H
#define RECORD_PERF_SURVEY_H

#include "base/intern.h"
#include "ingest/input.h"
#include "perf/file.h"

/* Records are handed to ingest in slabs of about this many bytes. */
#define PERF_SLAB_SIZE (256 << 10)

struct perf_slab {
	u64 earliest_ns; /* of this slab and all later ones */
	u64 latest_ns;
};

struct perf_kernel_image {
	struct build_id build_id;
	u64 start, size;
	char anchor[32]; /* the symbol, such as "_text", whose address tells where it ran */
	u64 anchor_address;
	bool has_modules;
};

struct perf_survey {
	struct perf_file *file;
	VEC(struct perf_slab) slabs;
	u64 first_sample_ns, last_sample_ns;
	struct perf_kernel_image kernel;
	bool has_build_ids, has_deferred_chains;

	struct intern paths;
	VEC(struct mapped_path) mapped; /* by the path's number, less one */
	struct perf_losses *losses;
	size_t slab_bytes;
};

/* Walks the file once. Free @survey even after a failure. */
struct error *perf_survey_take(struct perf_survey *survey, struct perf_file *file);
void perf_survey_free(struct perf_survey *survey);

/* The ID of the file that @mmap shows, if it is certain. */
struct build_id perf_survey_build_id(struct perf_survey *survey, const struct perf_mmap *mmap);

#endif
