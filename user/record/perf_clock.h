/* SPDX-License-Identifier: GPL-2.0 */
/* perf's CLOCK_MONOTONIC is the host's, while a time namespace shifts the one that we can read. */
#ifndef RECORD_PERF_CLOCK_H
#define RECORD_PERF_CLOCK_H

#include "base/error.h"

/* Fails if this process may not use perf events at all. */
struct error *perf_clock_measure(u64 *offset_ns);
u64 perf_clock_now(u64 offset_ns);

#endif
