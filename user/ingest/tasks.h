/* SPDX-License-Identifier: GPL-2.0 */
/* Threads, their names and their address spaces, as of the input last applied. */
#ifndef INGEST_TASKS_H
#define INGEST_TASKS_H

#include "ingest/context.h"

struct tasks;

struct tasks *tasks_create(struct ingest_context *context);
void tasks_destroy(struct tasks *tasks);
void tasks_restart(struct tasks *tasks); /* see ingest_restart() */

/* INPUT_FORK to INPUT_TASK_GAP. */
void tasks_apply(struct tasks *tasks, const struct input *input);

/* Appends the sample's user frames, if it has any, and returns its thread's ID in the capture. */
u32 tasks_resolve(struct tasks *tasks, u64 time_ns, const struct sample_input *sample,
		  struct frames *frames);

#endif
