/* SPDX-License-Identifier: GPL-2.0 */
/* A source of samples and module layouts: kprofx.ko, or perf_event_open() where that cannot load. */
#ifndef RECORD_SAMPLER_H
#define RECORD_SAMPLER_H

#include "base/parse.h"
#include "capture/model.h"
#include "ingest/input.h"
#include "ingest/kernel_source.h"

enum call_graph {
	CALL_GRAPH_NONE,
	CALL_GRAPH_KERNEL, /* and the user address that entered the kernel */
	CALL_GRAPH_FP,
	CALL_GRAPH_DWARF,
};

/* In the terms of struct perf_event_attr. */
struct event_spec {
	char *name;
	u32 type;
	u64 config, config1, config2;
	bool exclude_user, exclude_kernel;
	u64 frequency, period; /* one of them is 0 */
};

struct event_specs {
	struct event_spec *at; /* the first has ID 1 in the capture */
	size_t len, room;
};

/* What to sample: @tids with their descendants, or without any, everything. */
struct target {
	struct number_list cpus; /* empty: all, those that come online later too */
	struct number_list pids; /* the processes that @tids belong to */
	struct number_list tids;
	bool from_exec; /* sampling begins when the task next calls exec */
};

struct sampling {
	struct event_specs events;
	struct target target;
	enum call_graph call_graph;
	u32 stack_copy_size; /* for CALL_GRAPH_DWARF */
	u64 ring_size; /* bytes a CPU: a power of two, and a page at least */
};

struct sampler {
	const struct sampler_ops *ops;
	const char *name;
	const char *module_version;
	struct kernel_source *kernel; /* used from another thread than the operations are */
	int doorbell; /* readable when draining should not wait */
};

struct sampler_ops {
	/* The samples' clock, which is not the caller's inside a time namespace. */
	u64 (*now)(struct sampler *sampler);
	/*
	 * Fails with EOPNOTSUPP if the machine cannot sample one of the events, and may then be
	 * called again. @sampling outlives the sampler.
	 */
	struct error *(*start)(struct sampler *sampler, const struct sampling *sampling);
	/* Adds what there is. Afterwards nothing older than @watermark_ns is still to come. */
	struct error *(*drain)(struct sampler *sampler, struct batch *batch, u64 *watermark_ns);
	/* Ends sampling. One more drain gets all the rest. */
	struct error *(*stop)(struct sampler *sampler);
	/* Fills in the count and times of event @index so far. They are final after stop. */
	struct error *(*count)(struct sampler *sampler, size_t index, struct event *event);
	void (*close)(struct sampler *sampler);
};

/* Both need @sideband to answer for generated code that is older than the recording. */
struct sideband;
struct error *module_sampler_open(struct sideband *sideband, struct sampler **result);
struct error *perf_sampler_open(struct sideband *sideband, struct sampler **result);

#endif
