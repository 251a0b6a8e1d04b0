/* SPDX-License-Identifier: GPL-2.0 */
/* What a perf.data lost. Its samples and its mappings share rings, so a loss may be of either. */
#ifndef RECORD_PERF_LOSSES_H
#define RECORD_PERF_LOSSES_H

#include "ingest/input.h"
#include "perf/file.h"

struct perf_losses *perf_losses_create(const struct perf_file *file);
void perf_losses_destroy(struct perf_losses *losses);

/* Call it for every record, in the file's order. */
void perf_losses_note(struct perf_losses *losses, const struct perf_record *record, size_t event);

/* Adds the counts, and a gap wherever mappings may be among them. @event_ids is 0 for a dummy. */
void perf_losses_report(struct perf_losses *losses, const u32 *event_ids, struct batch *batch);

/* perf's closing totals have no time, and are no input in themselves. */
static inline bool perf_record_is_loss_total(const struct perf_record *record)
{
	return record->type == PERF_RECORD_LOST_SAMPLES && !record->time_ns;
}

#endif
