// SPDX-License-Identifier: GPL-2.0
#include "ingest/user_clock.h"

#include "base/file.h"

/* A file's owner can set any time; a century either way keeps the sums in range. */
#define FARTHEST_SECONDS (100LL * 365 * 24 * 3600)

struct user_clock user_clock_read(void)
{
	/* "monotonic SECONDS NANOSECONDS" comes first. Without time namespaces there is no file. */
	AUTO_FREE char *line = file_read_line("/proc/self/timens_offsets");
	char *at = line ? strchr(line, ' ') : NULL;
	s64 seconds;

	if (!at)
		return (struct user_clock){};
	seconds = strtoll(at, &at, 10);
	return (struct user_clock){ seconds * (s64)NSEC_PER_SEC + strtoll(at, NULL, 10) };
}

s64 user_clock_now(const struct user_clock *clock)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * (s64)NSEC_PER_SEC + now.tv_nsec - clock->namespace_offset_ns;
}

s64 user_clock_convert(const struct user_clock *clock, clockid_t id, struct timespec time)
{
	struct timespec now;
	s64 seconds;

	clock_gettime(id, &now);
	seconds = min(max((s64)time.tv_sec, now.tv_sec - FARTHEST_SECONDS),
		      now.tv_sec + FARTHEST_SECONDS);
	return user_clock_now(clock) + (seconds - now.tv_sec) * (s64)NSEC_PER_SEC + time.tv_nsec -
	       now.tv_nsec;
}
