/* SPDX-License-Identifier: GPL-2.0 */
/* The events that have the same name on every CPU. */
#ifndef RECORD_EVENTS_GENERIC_H
#define RECORD_EVENTS_GENERIC_H

#include "base/core.h"

struct generic_event {
	char name[32];
	const char *alias;
	u32 type;
	u64 config;
};

/* Counts from 0, and is false past the last. */
bool generic_event_at(size_t index, struct generic_event *event);

/* In any case, with '_' for '-', and by perf's other spellings. */
bool generic_event_named(const char *name, struct generic_event *event);

#endif
