// SPDX-License-Identifier: GPL-2.0
#include "record/events.h"

#include "record/events_generic.h"
#include "record/events_hybrid.h"
#include "record/events_pfm.h"
#include "record/perf_set.h"

#define NAME_WIDTH 40

static void list_native(void *out, const char *pmu, const char *name, const char *description)
{
	AUTO_FREE char *full_name = xasprintf("%s::%s", pmu, name);

	fprintf(out, "%-*s %s\n", NAME_WIDTH, full_name, description);
}

void events_list(FILE *out)
{
	static const char *const kinds[] = {
		[PERF_TYPE_SOFTWARE] = "timer",
		[PERF_TYPE_HARDWARE] = "hardware event",
		[PERF_TYPE_HW_CACHE] = "cache event",
	};
	struct generic_event event;
	bool has_pmu = false;

	for (size_t i = 0; generic_event_at(i, &event); i++) {
		if (event_can_sample(event.type, event.config)) {
			fprintf(out, "%-*s %s%s%s\n", NAME_WIDTH, event.name, kinds[event.type],
				event.alias ? ", also " : "", event.alias ?: "");
			has_pmu |= event.type != PERF_TYPE_SOFTWARE;
		} else if (event.type == PERF_TYPE_SOFTWARE) {
			struct error *error =
				perf_explain_refusal(error_errno("cannot try any event"), false);

			fprintf(out, "# %s\n", error->message);
			error_free(error);
			return;
		}
	}
	if (!has_pmu) {
		fprintf(out, "# This machine has no hardware counters that can sample.\n");
		return;
	}
	fprintf(out, "%-*s %s\n", NAME_WIDTH, "rNNN", "the CPU's own event number, in hexadecimal");
	native_events_visit(list_native, out);
}
