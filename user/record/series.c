// SPDX-License-Identifier: GPL-2.0
#include "record/series.h"

#include <dirent.h>

#include "base/file.h"

char *series_path(const char *base, u64 number)
{
	return xasprintf("%s.%06llu", base, number);
}

/* Only the very name that series_path() gives counts, so that nothing else is ever removed. */
static u64 number_of(const char *base_name, const char *name)
{
	const char *dot = strrchr(name, '.');
	u64 number = dot ? strtoull(dot + 1, NULL, 10) : 0;
	AUTO_FREE char *expected = series_path(base_name, number);

	return number <= INT64_MAX && !strcmp(name, expected) ? number : 0;
}

/* Removes those up to number @last, and returns the highest number. */
static u64 series_sweep(const char *base, u64 last)
{
	const char *base_name = basename(base);
	AUTO_FREE char *place = xasprintf("%.*s.", (int)(base_name - base), base);
	CLEANUP(closedir_p) DIR *directory = opendir(place);
	const struct dirent *entry;
	u64 highest = 0;

	while (directory && (entry = readdir(directory))) {
		u64 number = number_of(base_name, entry->d_name);

		highest = max(highest, number);
		if (number && number <= last)
			unlinkat(dirfd(directory), entry->d_name, 0);
	}
	return highest;
}

u64 series_highest(const char *base)
{
	return series_sweep(base, 0);
}

void series_remove_until(const char *base, u64 last)
{
	series_sweep(base, last);
}
