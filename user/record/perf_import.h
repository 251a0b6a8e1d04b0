/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RECORD_PERF_IMPORT_H
#define RECORD_PERF_IMPORT_H

#include "perf/file.h"

/*
 * If @fd is a perf.data, as a file, a pipe or a directory, makes it a capture of the same.
 * Anything else is left unread. @fd stays the caller's either way. @debug_dirs ends with NULL, or is
 * NULL. @progress may be NULL.
 */
struct error *perf_import(int fd, const char *name, char *const *debug_dirs,
			  perf_progress_fn *progress);

#endif
