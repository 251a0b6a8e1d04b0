/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RECORD_PERF_CONVERT_H
#define RECORD_PERF_CONVERT_H

#include "perf/file.h"

/* Puts a perf.data through ingest, as if it were being recorded, and writes the capture to @fd. */
struct error *perf_convert(struct perf_file *file, char *const *debug_dirs, int fd);

#endif
