/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RECORD_TARGET_H
#define RECORD_TARGET_H

#include "record/sampler.h"

#define TARGET_CPU_MAX 16383
#define TARGET_PID_MAX (1 << 22)

/* Checks that the CPUs are online, and lists the threads of the processes. */
struct error *target_resolve(struct target *target);

/* Just one process, which has yet to call exec. */
void target_set_command(struct target *target, u32 pid);

void target_free(struct target *target);

#endif
