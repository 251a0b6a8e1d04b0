/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own description of each PMU, for events written PMU/TERM,TERM=VALUE/. */
#ifndef RECORD_SYSFS_PMU_H
#define RECORD_SYSFS_PMU_H

#include "record/sampler.h"

#define SYSFS_PMU_DIR "/sys/bus/event_source/devices"

/* Sets the type of the PMU described in @directory. False if there is none. */
bool sysfs_pmu_select(const char *directory, struct event_spec *event);

/* Applies a field such as "umask", or one of the PMU's named events. */
struct error *sysfs_pmu_apply(const char *directory, const char *term, u64 value,
			      struct event_spec *event);

#endif
