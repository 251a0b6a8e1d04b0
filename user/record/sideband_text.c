// SPDX-License-Identifier: GPL-2.0
#include "record/sideband_text.h"

#include <stdio.h>

#define RANGES_MAX 32768

struct first_text_event {
	u64 time_ns;
	u64 start, size;
	char *removed_name; /* NULL for an addition */
};

void text_history_reset(struct text_history *history, u64 since_ns)
{
	vec_for_each(event, &history->events)
		free(event->removed_name);
	vec_free(&history->events);
	map_free(&history->by_start);
	*history = (struct text_history){ .since_ns = since_ns };
}

void text_history_note(struct text_history *history, u64 time_ns, const struct perf_ksymbol *event)
{
	u64 known = map_get(&history->by_start, event->start);
	struct first_text_event *first = known ? &history->events.at[known - 1] : NULL;

	if (time_ns < history->since_ns || history->full)
		return;
	/* Rings are read one after the other, so an earlier event can come second. */
	if (first && first->time_ns <= time_ns && first->size >= event->size)
		return;
	if (history->events.len == RANGES_MAX) {
		history->full = true;
		return;
	}
	vec_push(&history->events,
		 (struct first_text_event){
			 .time_ns = time_ns,
			 .start = event->start,
			 .size = event->size,
			 .removed_name = event->removed ? xstrdup(event->name) : NULL,
		 });
	map_insert(&history->by_start, event->start)->value = history->events.len;
}

bool text_history_find(const struct text_history *history, u64 address, u64 time_ns,
		       const struct kernel_symbol *seen, u64 seen_ns, struct kernel_symbol *symbol)
{
	const struct first_text_event *first = NULL;

	if (time_ns < history->since_ns)
		return false;
	vec_for_each(event, &history->events)
		if (range_contains(event->start, event->size, address) &&
		    (!first || event->time_ns < first->time_ns))
			first = event;
	if (!first) {
		if (!seen || seen_ns < history->since_ns || history->full)
			return false;
		*symbol = *seen;
		return true;
	}
	if (!first->removed_name || first->time_ns <= time_ns)
		return false;
	symbol->address = first->start;
	symbol->size = first->size;
	snprintf(symbol->name, sizeof(symbol->name), "%s", first->removed_name);
	return true;
}
