/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel as sysfs and /proc show it, for when kprofx.ko is not there to ask. */
#ifndef RECORD_SYSFS_KERNEL_H
#define RECORD_SYSFS_KERNEL_H

#include "record/sideband.h"

/* Its text_start is 0 if the kernel hides its addresses. Any thread may read @clock. */
struct kernel_source *sysfs_kernel_create(struct sideband *sideband, struct sampler *clock);
void sysfs_kernel_destroy(struct kernel_source *source);

/*
 * The first poll, for before the command runs and ingest starts. It takes the modules' symbols at
 * once, since the command may unload them sooner than kallsyms can be read. From then on any
 * thread may ask for core symbols.
 */
void sysfs_kernel_begin(struct kernel_source *source, struct batch *batch);

/*
 * Adds the modules that have come or gone since the last call. Afterwards the layout is settled up
 * to the time at which this call began.
 */
void sysfs_kernel_poll(struct kernel_source *source, struct batch *batch);

#endif
