// SPDX-License-Identifier: GPL-2.0
#include "record/events_pfm.h"

#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>

struct error *native_event_encode(const char *name, struct event_spec *event)
{
	struct perf_event_attr attr = {};
	pfm_perf_encode_arg_t encoding = { .attr = &attr, .size = sizeof(encoding) };
	int result = pfm_initialize();

	if (result != PFM_SUCCESS)
		result = PFM_ERR_NOTFOUND;
	else
		result = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT,
						   &encoding);
	if (result != PFM_SUCCESS)
		return error_new(result == PFM_ERR_NOTFOUND ? ENOENT : EINVAL,
				 "event '%s': %s; libpfm4's showevtinfo lists what it takes", name,
				 pfm_strerror(result));
	event->type = attr.type;
	event->config = attr.config;
	event->config1 = attr.config1;
	event->config2 = attr.config2;
	event->exclude_user = attr.exclude_user;
	event->exclude_kernel = attr.exclude_kernel;
	if (attr.freq)
		event->frequency = attr.sample_freq;
	else
		event->period = attr.sample_period;
	return NULL;
}

void native_events_visit(native_event_fn *visit, void *context)
{
	if (pfm_initialize() != PFM_SUCCESS)
		return;
	for (pfm_pmu_t number = PFM_PMU_NONE; number < PFM_PMU_MAX; number++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

		if (pfm_get_pmu_info(number, &pmu) != PFM_SUCCESS || !pmu.is_present ||
		    pmu.type != PFM_PMU_TYPE_CORE)
			continue;
		for (int i = pmu.first_event; i != -1; i = pfm_get_event_next(i)) {
			pfm_event_info_t event = { .size = sizeof(event) };

			if (pfm_get_event_info(i, PFM_OS_NONE, &event) == PFM_SUCCESS)
				visit(context, pmu.name, event.name, event.desc);
		}
	}
}
