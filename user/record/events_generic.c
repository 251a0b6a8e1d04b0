// SPDX-License-Identifier: GPL-2.0
#include "record/events_generic.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"

#define SPELLINGS 5

static const struct generic_event plain_events[] = {
	{ "cpu-clock", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
	{ "task-clock", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK },
	{ "cycles", "cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cache-references", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES },
	{ "cache-misses", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ "branches", "branch-instructions", PERF_TYPE_HARDWARE,
	  PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	{ "bus-cycles", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", PERF_TYPE_HARDWARE,
	  PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ "stalled-cycles-backend", "idle-cycles-backend", PERF_TYPE_HARDWARE,
	  PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ "ref-cycles", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES },
};

/* A cache event is CACHE-OPERATION-RESULT. The first spellings are the usual ones. */
static const char *const caches[][SPELLINGS] = {
	[PERF_COUNT_HW_CACHE_L1D] = { "L1-dcache", "l1-data", "l1-d", "l1d" },
	[PERF_COUNT_HW_CACHE_L1I] = { "L1-icache", "l1-instruction", "l1-i", "l1i" },
	[PERF_COUNT_HW_CACHE_LL] = { "LLC" },
	[PERF_COUNT_HW_CACHE_DTLB] = { "dTLB", "d-tlb", "data-tlb" },
	[PERF_COUNT_HW_CACHE_ITLB] = { "iTLB", "i-tlb", "instruction-tlb" },
	[PERF_COUNT_HW_CACHE_BPU] = { "branch", "bpu", "btb" },
	[PERF_COUNT_HW_CACHE_NODE] = { "node" },
};

static const char *const operations[][SPELLINGS] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "loads", "load", "read" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "stores", "store", "write" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetches", "prefetch" },
};

static const char *const results[][SPELLINGS] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = { "refs", "access" },
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = { "misses", "miss" },
};

static struct generic_event cache_event(size_t cache, size_t operation, size_t result)
{
	struct generic_event event = { .type = PERF_TYPE_HW_CACHE,
				       .config = cache | operation << 8 | result << 16 };
	bool miss = result == PERF_COUNT_HW_CACHE_RESULT_MISS;

	snprintf(event.name, sizeof(event.name), "%s-%s%s", caches[cache][0],
		 operations[operation][miss], miss ? "-misses" : "");
	return event;
}

bool generic_event_at(size_t index, struct generic_event *event)
{
	size_t per_cache = ARRAY_SIZE(operations) * ARRAY_SIZE(results);

	if (index < ARRAY_SIZE(plain_events)) {
		*event = plain_events[index];
		return true;
	}
	index -= ARRAY_SIZE(plain_events);
	if (index >= ARRAY_SIZE(caches) * per_cache)
		return false;
	*event = cache_event(index / per_cache, index % per_cache / ARRAY_SIZE(results),
			     index % ARRAY_SIZE(results));
	return true;
}

/* Which of @words is next in @name, or @otherwise. */
static int take_word(const char **name, const char *const words[][SPELLINGS], int count,
		     int otherwise)
{
	for (int i = 0; i < count; i++) {
		array_for_each(word, words[i]) {
			size_t length = *word ? strlen(*word) : 0;

			if (!length || strncasecmp(*name, *word, length) != 0 ||
			    ((*name)[length] && (*name)[length] != '-'))
				continue;
			*name += length + !!(*name)[length];
			return i;
		}
	}
	return otherwise;
}

static bool cache_event_named(const char *name, struct generic_event *event)
{
	int cache = take_word(&name, caches, ARRAY_SIZE(caches), -1), operation, result;

	if (cache < 0 || !*name)
		return false;
	operation =
		take_word(&name, operations, ARRAY_SIZE(operations), PERF_COUNT_HW_CACHE_OP_READ);
	result = take_word(&name, results, ARRAY_SIZE(results), PERF_COUNT_HW_CACHE_RESULT_ACCESS);
	*event = cache_event(cache, operation, result);
	return !*name;
}

bool generic_event_named(const char *name, struct generic_event *event)
{
	AUTO_FREE char *dashed = xstrdup(name);

	for (char *at = dashed; (at = strchr(at, '_'));)
		*at = '-';
	array_for_each(plain, plain_events) {
		if (!strcasecmp(dashed, plain->name) ||
		    (plain->alias && !strcasecmp(dashed, plain->alias))) {
			*event = *plain;
			return true;
		}
	}
	return cache_event_named(dashed, event);
}
