/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of perf.data that describe the rest. A file has them in its header, a pipe in records. */
#ifndef PERF_FILE_HEADER_H
#define PERF_FILE_HEADER_H

#include "perf/file.h"

/* Takes a struct perf_event_attr of any size off @cursor. */
struct perf_event_attr perf_attr_take(struct cursor *cursor);

struct error *perf_file_add_event(struct perf_file *file, const struct perf_event_attr *attr,
				  struct cursor ids);
void perf_file_name_event(struct perf_file *file, u64 id, const char *name);
void perf_file_add_build_id(struct perf_file *file, u16 misc, struct cursor body);

/* Fails for a feature which says that the samples are elsewhere. */
struct error *perf_file_add_feature(struct perf_file *file, u64 feature, struct cursor body);

struct error *perf_file_damaged(const struct perf_file *file, const char *part);

#endif
