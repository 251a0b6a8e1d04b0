/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the present and the times of files on the samples' clock. For live recordings only. */
#ifndef INGEST_USER_CLOCK_H
#define INGEST_USER_CLOCK_H

#include <time.h>

#include "base/core.h"

/* A file's times lag by up to a timer tick, and a process's start is given in hundredths. */
#define USER_CLOCK_SLACK_NS (10 * (s64)NSEC_PER_MSEC)

struct user_clock {
	s64 namespace_offset_ns;
};

struct user_clock user_clock_read(void);
s64 user_clock_now(const struct user_clock *clock);

/* @time is on the clock @id. The result is negative for a time before the boot. */
s64 user_clock_convert(const struct user_clock *clock, clockid_t id, struct timespec time);

#endif
