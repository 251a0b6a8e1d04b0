/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Generated code that is older than the recording has no record of its arrival. The kernel can be
 * asked what is at an address now, and the first text event there tells whether that was so before.
 */
#ifndef RECORD_SIDEBAND_TEXT_H
#define RECORD_SIDEBAND_TEXT_H

#include "base/map.h"
#include "ingest/kernel_source.h"
#include "perf/record.h"

struct text_history {
	u64 since_ns; /* every text event from then on has been noted */
	bool full; /* later ones were not, for lack of room */
	VEC(struct first_text_event) events;
	struct map by_start; /* the index of the latest range that starts there, plus one */
};

/* Forgets all, and frees all. With ~0, nothing is known until the next reset. */
void text_history_reset(struct text_history *history, u64 since_ns);
void text_history_note(struct text_history *history, u64 time_ns, const struct perf_ksymbol *event);

/* As sideband_generated_symbol(). */
bool text_history_find(const struct text_history *history, u64 address, u64 time_ns,
		       const struct kernel_symbol *seen, u64 seen_ns, struct kernel_symbol *symbol);

#endif
