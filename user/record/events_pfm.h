/* SPDX-License-Identifier: GPL-2.0 */
/* This CPU's own events, from libpfm4. Its header cannot be included beside the kernel's. */
#ifndef RECORD_EVENTS_PFM_H
#define RECORD_EVENTS_PFM_H

#include "record/sampler.h"

/* Fills in all but the name. Fails with ENOENT if the CPU has no such event. */
struct error *native_event_encode(const char *name, struct event_spec *event);

/* The strings are static. */
typedef void native_event_fn(void *context, const char *pmu, const char *name,
			     const char *description);
void native_events_visit(native_event_fn *visit, void *context);

#endif
