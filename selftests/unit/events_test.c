// SPDX-License-Identifier: GPL-2.0
/* Event names as people type them, and their encodings as the kernel's ABI has them. */
#include <ftw.h>
#include <linux/perf_event.h>
#include <sys/stat.h>

#include "base/file.h"
#include "ktap.h"
#include "record/events.h"
#include "record/events_generic.h"
#include "record/events_hybrid.h"
#include "record/sysfs_pmu.h"

#define AUTO_EVENTS CLEANUP(events_free) struct event_specs

static char devices[] = "/tmp/kprofx-pmus-XXXXXX";

static void spellings_give_one_event(void)
{
	static const struct {
		const char *name;
		u32 type;
		u64 config;
		const char *typed[6];
	} cases[] = {
		{ "cycles",
		  0,
		  0,
		  { "cycles", "CYCLES", " cpu-cycles\r\n", "CPU_CYCLES", "cycles," } },
		{ "cycles", 0, 0, { "cycles:uk", "cycles:", "cycles//" } },
		{ "cycles:k", 0, 0, { "cycles:k", "Cycles:K", "cycles :k", "cycles//k" } },
		{ "branches", 0, 4, { "branches", "branch-instructions" } },
		{ "branch-misses", 0, 5, { "branch-misses", "branch_misses" } },
		{ "cpu-clock", 1, 0, { "cpu-clock", "cpu_clock", "\tCpu-Clock" } },
		{ "task-clock:u", 1, 1, { "task-clock:u" } },
		{ "L1-dcache-load-misses", 3, 0x10000, { "l1-dcache-load-misses", "L1d-misses" } },
		{ "L1-icache-loads", 3, 1, { "L1-icache-loads", "l1i-read-access" } },
		{ "LLC-stores", 3, 0x102, { "llc_stores", "LLC-write" } },
		{ "dTLB-prefetch-misses", 3, 0x10203, { "dtlb-prefetch-misses" } },
		{ "branch-load-misses", 3, 0x10005, { "branch-load-misses" } },
		{ "r1c2", 4, 0x1c2, { "r01c2", "R1C2", "r0x1c2" } },
		{ "rffffffffffffffff", 4, ~0ULL, { "rFFFFFFFFFFFFFFFF" } },
	};

	array_for_each(one, cases) {
		for (const char *const *typed = one->typed; *typed; typed++) {
			AUTO_EVENTS events = {};

			if (!CHECK_OK(events_parse(*typed, &events)) || !CHECK_EQ(events.len, 1))
				continue;
			CHECK_STR(events.at->name, one->name);
			CHECK_EQ(events.at->type, one->type);
			CHECK_EQ(events.at->config, one->config);
			CHECK_EQ(events.at->exclude_user, !!strstr(one->name, ":k"));
			CHECK_EQ(events.at->exclude_kernel, !!strstr(one->name, ":u"));
			CHECK(!events.at->frequency && !events.at->period);
		}
	}
}

static void listed_names_parse_back(void)
{
	struct generic_event listed, parsed;
	size_t count = 0;

	for (; generic_event_at(count, &listed); count++)
		CHECK_THAT(generic_event_named(listed.name, &parsed) &&
				   parsed.type == listed.type && parsed.config == listed.config,
			   "%s is another event", listed.name);
	CHECK_EQ(count, 2 + PERF_COUNT_HW_MAX + PERF_COUNT_HW_CACHE_MAX * 3 * 2);
}

static void lists_and_rates(void)
{
	AUTO_EVENTS events = {};

	REQUIRE(CHECK_OK(events_parse("cycles/period=2M/u, cpu-clock/freq=99/ ,r11", &events)));
	REQUIRE(CHECK_OK(events_parse("software/config=1,period=0x4000/", &events)));
	REQUIRE(CHECK_EQ(events.len, 4));
	CHECK_STR(events.at[0].name, "cycles:u");
	CHECK_EQ(events.at[0].period, 2000000);
	CHECK_EQ(events.at[1].frequency, 99);
	CHECK(event_is_time(&events.at[1]) && !event_is_time(&events.at[2]));
	CHECK(event_is_time(&events.at[3]) && events.at[3].period == 0x4000);
}

static void mistakes_are_explained(void)
{
	static const char *const cases[][2] = {
		{ "cycels", "did you mean 'cycles'" },
		{ "cpu-clok:u", "did you mean 'cpu-clock'" },
		{ "cachemisses", "did you mean 'cache-misses'" },
		{ "L1-dcache-load-mises", "did you mean 'L1-dcache-load-misses'" },
		{ "zzzzzzzzzzzz", "--list-events" },
		{ "r10000000000000000", "no event" },
		{ " , ", "no event is named" },
		{ "cycles:pp", "modifier 'p'" },
		{ "{cycles,instructions}", "groups" },
		{ "cycles/period=100", "not closed" },
		{ "cycles/period=0/", "above 0" },
		{ "cycles/period=many/", "not a number" },
		{ "software/config=2/", "neither a clock nor" },
	};

	array_for_each(one, cases) {
		AUTO_EVENTS events = {};

		CHECK_FAILS(events_parse((*one)[0], &events), (*one)[1]);
		CHECK_EQ(events.len, 0);
	}
}

static void device_file(const char *name, const char *text)
{
	AUTO_FREE char *path = xasprintf("%s/%s", devices, name);
	CLEANUP(fclose_p) FILE *file = NULL;

	for (char *slash = path + strlen(devices); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	file = fopen(path, "we");
	CHECK(file && fprintf(file, "%s\n", text) > 0);
}

static void terms_follow_the_pmus_format(void)
{
	AUTO_FREE char *pmu = xasprintf("%s/cpu", devices);
	struct event_spec event = {};

	device_file("cpu/type", "4");
	device_file("cpu/format/event", "config:0-7,32-35");
	device_file("cpu/format/umask", "config:8-15");
	device_file("cpu/format/long", "config1:0");
	device_file("cpu/events/loads", "event=0x1c2,umask=0x03,long");
	REQUIRE(CHECK(sysfs_pmu_select(pmu, &event)));
	CHECK_OK(sysfs_pmu_apply(pmu, "loads", 1, &event));
	CHECK(event.type == 4 && event.config == 0x1000003c2 && event.config1 == 1);
	CHECK_OK(sysfs_pmu_apply(pmu, "umask", 0x80, &event));
	CHECK_EQ(event.config, 0x1000080c2);
	CHECK_FAILS(sysfs_pmu_apply(pmu, "umask", 0x100, &event), "only 8 bits");
	CHECK_FAILS(sysfs_pmu_apply(pmu, "mask", 1, &event), "'mask' is unknown");
}

static bool small_cores_lack_bus_cycles(u32 type, u64 config)
{
	return config != (10ULL << 32 | PERF_COUNT_HW_BUS_CYCLES);
}

static void no_kind_of_core_is_left_out_silently(void)
{
	static const struct event_part expected[] = {
		{ 0, 0, 10ULL << 32, { .len = 4 } },
		{ 0, 0, 4ULL << 32, { .len = 8 } },
		{ 1, 0, 4ULL << 32 | 6, { .len = 8 }, true },
		{ 2, 4, 0xc0, { .len = 8 }, true },
		{ 3, 1, 0 },
	};
	CLEANUP(event_parts_free) struct event_parts parts = {};
	AUTO_EVENTS events = {};
	size_t warnings = 0;

	REQUIRE(CHECK_OK(events_parse("cycles,bus-cycles,rc0,cpu-clock", &events)));
	device_file("cpu_core/type", "4");
	device_file("cpu_core/cpus", "0-7");
	events_split(&events, devices, small_cores_lack_bus_cycles, &parts);
	CHECK(parts.all.len == 4 && !parts.all.at[0].config && !parts.warnings.len);

	device_file("cpu_atom/type", "10");
	device_file("cpu_atom/cpus", "8-11");
	events_split(&events, devices, small_cores_lack_bus_cycles, &parts);
	REQUIRE(CHECK_EQ(parts.all.len, ARRAY_SIZE(expected)));
	vec_for_each(part, &parts.all) {
		const struct event_part *truth = &expected[part - parts.all.at];

		CHECK(part->event == truth->event && part->type == truth->type);
		CHECK_EQ(part->config, truth->config);
		CHECK_EQ(part->cpus.len, truth->cpus.len);
		CHECK_EQ(part->leaves_cpus_out, truth->leaves_cpus_out);
	}
	batch_for_each(input, &parts.warnings)
		warnings += !!strstr((const char *)input->body, "on CPUs 8-11");
	CHECK_EQ(warnings, 2);
}

/* The codes are those of Intel's manual for Skylake, which main() has libpfm4 assume. */
static void a_cpus_own_names_are_known(void)
{
	AUTO_EVENTS events = {};

#ifndef __x86_64__
	SKIP("libpfm4 knows only its own architecture's CPUs");
#endif
	REQUIRE(CHECK_OK(
		events_parse("mem_load_retired.l1_miss,BR_MISP_RETIRED:CONDITIONAL:u", &events)));
	REQUIRE(CHECK_EQ(events.len, 2));
	CHECK_EQ(events.at[0].config & 0xffff, 0x08d1);
	CHECK_EQ(events.at[1].config & 0xffff, 0x01c5);
	CHECK(!events.at[0].exclude_kernel && events.at[1].exclude_kernel);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *position)
{
	return remove(path);
}

int main(void)
{
	int status;

	if (!mkdtemp(devices))
		return EXIT_FAILURE;
	setenv("LIBPFM_FORCE_PMU", "skl", true);
	status =
		KTAP_RUN(KTAP_TEST(a_cpus_own_names_are_known), KTAP_TEST(spellings_give_one_event),
			 KTAP_TEST(listed_names_parse_back), KTAP_TEST(lists_and_rates),
			 KTAP_TEST(mistakes_are_explained), KTAP_TEST(terms_follow_the_pmus_format),
			 KTAP_TEST(no_kind_of_core_is_left_out_silently));
	nftw(devices, remove_one, 8, FTW_DEPTH | FTW_PHYS);
	return status;
}
