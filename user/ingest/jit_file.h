/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the perf map that a process wrote itself, in a directory where anybody can put one. */
#ifndef INGEST_JIT_FILE_H
#define INGEST_JIT_FILE_H

#include "ingest/user_clock.h"

/*
 * A descriptor, or -1. The process is the one that had @pid at @time_ns; its image began at
 * @since_ns, which is 0 if that is not known.
 */
int jit_file_open(const struct user_clock *clock, u32 pid, u64 since_ns, u64 time_ns);

#endif
