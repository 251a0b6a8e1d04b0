/* SPDX-License-Identifier: GPL-2.0 */
/* One recording, from choosing the sampler to the last byte of the capture. */
#ifndef RECORD_SESSION_H
#define RECORD_SESSION_H

#include "record/pipeline.h"
#include "record/sampler.h"

enum sampler_choice {
	SAMPLER_BEST,
	SAMPLER_MODULE,
	SAMPLER_PERF,
};

struct session_options {
	const char *output;
	/* Without events, cycles or else cpu-clock. Without a ring size, one that suits the rate. */
	struct sampling sampling;
	u64 frequency, period; /* for events that have no rate of their own */
	bool all_cpus; /* even though there is a command */
	enum sampler_choice sampler;
	u64 duration_ns;
	u64 rotate_ns; /* if not 0, the output is a series of captures of this length, */
	u64 keep; /* of which so many stay; 0 for all */
	char *const *debug_dirs; /* each of these ends with NULL */
	char *const *command;
	char *const *argv;

	/* Either may be NULL. */
	void (*warn)(const char *text);
	void (*progress)(const struct totals *totals, u64 elapsed_ns);
};

struct session_result {
	struct totals totals;
	int status; /* the command's */
};

/* Fills in what @options leaves open. */
struct error *session_run(struct session_options *options, struct session_result *result);

extern const char *const call_graph_names[CALL_GRAPH_DWARF + 1];

#endif
