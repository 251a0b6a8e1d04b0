/* SPDX-License-Identifier: GPL-2.0 */
/* Starts the inspector's child, talks to it, and replaces it when it fails. */
#ifndef INGEST_INSPECTOR_PROCESS_H
#define INGEST_INSPECTOR_PROCESS_H

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "ingest/inspector_protocol.h"

/* All zeroes is one that has not started. */
struct inspector_process {
	pid_t pid;
	int socket;
	VEC(pid_t) killed; /* and not yet reaped */
};

/* The second of @fds may be -1. Replaces @answer, whose bytes are not to be trusted. */
struct error *inspector_process_ask(struct inspector_process *process,
				    const struct request *request,
				    const int fds[INSPECTOR_DESCRIPTORS], struct buffer *answer);

/* The next question gets a fresh child. */
void inspector_process_kill(struct inspector_process *process);
void inspector_process_end(struct inspector_process *process);

#endif
