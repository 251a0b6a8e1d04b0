/* SPDX-License-Identifier: GPL-2.0 */
/* Names the anonymous code of one process from its /tmp/perf-PID.map, as that grows. */
#ifndef INGEST_JIT_H
#define INGEST_JIT_H

#include "ingest/context.h"
#include "ingest/user_clock.h"

struct jit;

/* @since_ns is when the process's image began, or 0. */
struct jit *jit_create(struct ingest_context *context, const struct user_clock *clock, u32 pid,
		       u64 since_ns);

/* Both take NULL. The first is for when the process has exited, and lets go of the file. */
void jit_finish(struct jit *jit);
void jit_destroy(struct jit *jit);
void jit_restart(struct jit *jit); /* see ingest_restart() */

u32 jit_locate(struct jit *jit, u64 time_ns, u64 address, u32 flags);

#endif
