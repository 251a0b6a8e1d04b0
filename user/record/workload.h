/* SPDX-License-Identifier: GPL-2.0 */
/* The command to profile: forked first, so that counters can be attached, and let go later. */
#ifndef RECORD_WORKLOAD_H
#define RECORD_WORKLOAD_H

#include <sys/types.h>

#include "base/error.h"

struct workload {
	pid_t pid; /* 0 without a command, and once it has been waited for */
	int channel; /* lets the child go, and brings back the errno of a failed exec */
	const char *name;
	int status; /* as a shell gives it */
};

/* Call it before changing signals or limits, and before any thread: the child inherits them. */
struct error *workload_prepare(struct workload *workload, char *const *command,
			       bool stdout_is_taken);

/* Returns when the command runs. */
struct error *workload_start(struct workload *workload);

/* Whether the command has ended, and @status is set. */
bool workload_reap(struct workload *workload, bool wait);

/* A command that was never started ends without running. */
void workload_cancel(struct workload *workload);

#endif
