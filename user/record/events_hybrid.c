// SPDX-License-Identifier: GPL-2.0
#include "record/events_hybrid.h"

#include <errno.h>
#include <glob.h>

#include "base/file.h"
#include "perf/ring.h"

struct core_pmu {
	u32 type;
	char *cpus; /* as in "0-7" */
};

struct core_pmus {
	struct core_pmu *at;
	size_t len, room;
};

/* Only trying tells: many PMUs can count but not interrupt. */
bool event_can_sample(u32 type, u64 config)
{
	struct perf_event_attr attr = {
		.type = type,
		.config = config,
		.sample_period = 1000000,
		.disabled = 1,
	};
	int fd = perf_event_open(&attr, 0, -1);

	if (fd < 0 && errno == EACCES) {
		attr.exclude_kernel = 1;
		fd = perf_event_open(&attr, 0, -1);
	}
	return fd >= 0 && !close(fd);
}

/* Those of cores have a file "cpus"; others have "cpumask", or neither. */
static struct core_pmus core_pmus_read(const char *devices)
{
	AUTO_FREE char *pattern = xasprintf("%s/*/", devices);
	CLEANUP(globfree) glob_t found = {};
	struct core_pmus pmus = {};

	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		AUTO_FREE char *cpus = file_read_line("%scpus", found.gl_pathv[i]);
		AUTO_FREE char *type = cpus ? file_read_line("%stype", found.gl_pathv[i]) : NULL;

		if (type && *cpus)
			vec_push(&pmus, (struct core_pmu){ strtoul(type, NULL, 10), steal(cpus) });
	}
	return pmus;
}

static void core_pmus_free(struct core_pmus *pmus)
{
	vec_for_each(pmu, pmus)
		free(pmu->cpus);
	vec_free(pmus);
}

static bool is_pmu_type(const struct core_pmus *pmus, u32 type)
{
	vec_for_each(pmu, pmus)
		if (pmu->type == type)
			return true;
	return false;
}

/* Makes @part ask for its event from @pmu. False if the event is another PMU's. */
static bool part_bind(struct event_part *part, const struct core_pmus *pmus,
		      const struct core_pmu *pmu)
{
	if (part->type == PERF_TYPE_HARDWARE || part->type == PERF_TYPE_HW_CACHE) {
		part->config |= (u64)pmu->type << PERF_PMU_TYPE_SHIFT;
		return true;
	}
	/* On x86 the raw type is that of the large cores. On Arm it is nobody's, and suits all. */
	if (part->type == PERF_TYPE_RAW && !is_pmu_type(pmus, PERF_TYPE_RAW))
		part->type = pmu->type;
	return part->type == pmu->type;
}

/* False, with nothing added, if no PMU takes the event when it is asked for by name. */
static bool event_split(const char *name, struct event_part whole, const struct core_pmus *pmus,
			bool (*can_sample)(u32 type, u64 config), struct event_parts *parts)
{
	AUTO_VEC(const char *) left_out = {};
	size_t first = parts->all.len;

	vec_for_each(pmu, pmus) {
		struct event_part part = whole;

		if (part_bind(&part, pmus, pmu) && can_sample(part.type, part.config) &&
		    !error_discard(parse_number_list(pmu->cpus, UINT16_MAX, &part.cpus))) {
			vec_push(&parts->all, part);
		} else {
			vec_free(&part.cpus);
			vec_push(&left_out, pmu->cpus);
		}
	}
	if (parts->all.len == first)
		return false;
	for (size_t i = first; i < parts->all.len; i++)
		parts->all.at[i].leaves_cpus_out = left_out.len;
	vec_for_each(cpus, &left_out)
		batch_warn(&parts->warnings, EVENT_LEAVES_OUT_CPUS, name, *cpus);
	return true;
}

void events_split(const struct event_specs *events, const char *devices,
		  bool (*can_sample)(u32 type, u64 config), struct event_parts *parts)
{
	CLEANUP(core_pmus_free) struct core_pmus pmus = core_pmus_read(devices);

	event_parts_free(parts);
	vec_for_each(spec, events) {
		struct event_part whole = { spec - events->at, spec->type, spec->config };

		/* kprofx.ko cannot tell Arm's PMU for a core's before Linux 6.6, but this is the same. */
		if (pmus.len == 1 && spec->type == pmus.at[0].type)
			whole.type = PERF_TYPE_RAW;
		if (pmus.len > 1 && spec->type != PERF_TYPE_SOFTWARE) {
			if (event_split(spec->name, whole, &pmus, can_sample, parts))
				continue;
			/* Arm's PMUs can be named in a generic event only since Linux 6.6. */
			whole.leaves_cpus_out = true;
			batch_warn(
				&parts->warnings,
				"in a command or process, %s is counted on one kind of core only; use -a or --sampler=perf for all",
				spec->name);
		}
		vec_push(&parts->all, whole);
	}
}

void event_parts_free(struct event_parts *parts)
{
	vec_for_each(part, &parts->all)
		vec_free(&part->cpus);
	vec_free(&parts->all);
	vec_free(&parts->warnings);
}
