/* SPDX-License-Identifier: GPL-2.0 */
/* Sleeps between drains, and knows when a recording is over. */
#ifndef RECORD_WAITER_H
#define RECORD_WAITER_H

#include <poll.h>
#include <signal.h>

#include "base/parse.h"
#include "record/workload.h"

struct waiter {
	struct workload *workload;
	VEC(struct pollfd) fds; /* signals, then the processes of -p, then doorbells */
	size_t processes, processes_left;
	sigset_t old_mask;
	u64 started_ns, duration_ns; /* on the recorder's own clock */
	int end_signal; /* what the command is sent if it outlives the recording */
	bool interrupted;
};

/* Blocks the signals that end a recording, so it must come before any thread. */
struct error *waiter_open(struct waiter *waiter, struct workload *workload,
			  const struct number_list *pids);
void waiter_add_doorbell(struct waiter *waiter, int fd);

/* Starts the clock. @duration_ns 0 sets no limit. */
void waiter_start(struct waiter *waiter, u64 duration_ns);
u64 waiter_elapsed_ns(const struct waiter *waiter);

/* Returns within @longest_ns, or earlier if a doorbell rings. False when the recording is over. */
bool waiter_wait(struct waiter *waiter, u64 longest_ns);

/* Ends a command that is still running, and returns the status for the recorder to exit with. */
int waiter_close(struct waiter *waiter);

#endif
