/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says of tasks that exist already. */
#ifndef RECORD_PROC_H
#define RECORD_PROC_H

#include "record/sampler.h"

/* False if /proc numbers tasks as another PID namespace does, and so speaks of other tasks. */
bool proc_is_ours(void);

/* Adds the names and mappings of @pids, or with NULL of every process. */
void proc_scan(const struct number_list *pids, struct sampler *clock, struct batch *batch);

#endif
