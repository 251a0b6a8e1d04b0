/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPROFX_SAMPLE_H
#define KPROFX_SAMPLE_H

#include <linux/perf_event.h>

#include "doorbell.h"
#include "ring.h"

/* All that the overflow handler knows of an event: the context of its kernel counters. */
struct sampler {
	struct ring __percpu *rings;
	struct doorbell *doorbell;
	struct pid_namespace *pid_ns;
	enum kprofx_chains chains;
	u32 stack_size;
	bool is_clock; /* newer kernels rewrite the type in a clock event's attr */
};

u32 sample_max_size(const struct sampler *sampler);
void sample_overflow(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs);

#endif
