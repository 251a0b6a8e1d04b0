/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel of a perf.data: symbols for its core from whatever has its build ID, and no modules. */
#ifndef RECORD_PERF_KERNEL_H
#define RECORD_PERF_KERNEL_H

#include "ingest/ingest.h"
#include "record/perf_survey.h"

struct perf_kernel {
	struct kernel_source source;
	const struct perf_kernel_image *image;
	const struct ingest_options *options;
	struct writer *writer; /* for warnings */
	bool searched;
	struct symbol_table symbols;
	u64 shift; /* from the symbols' addresses to where the kernel ran */
};

/* The arguments must outlive @kernel. */
void perf_kernel_init(struct perf_kernel *kernel, const struct perf_kernel_image *image,
		      const struct ingest_options *options, struct writer *writer);
void perf_kernel_free(struct perf_kernel *kernel);

#endif
