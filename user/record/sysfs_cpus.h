/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RECORD_SYSFS_CPUS_H
#define RECORD_SYSFS_CPUS_H

#include "base/parse.h"

/* Online or not. The caller frees the list. */
struct number_list sysfs_present_cpus(void);

/* A number that is new each time @cpu comes online, and 0 while it is offline. */
u64 sysfs_cpu_incarnation(u32 cpu);

#endif
