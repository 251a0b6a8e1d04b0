// SPDX-License-Identifier: GPL-2.0
/* The sideband on this very process, and the history of generated code against a model. */
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ktap.h"
#include "record/perf_clock.h"
#include "record/sideband.h"
#include "record/sideband_text.h"

#define STEPS 40
#define SLOTS 4
#define SLOT_SIZE 0x100
#define FLOOD 40000 /* more mappings than any ring holds */

struct watch {
	struct sampler clock;
	u64 offset_ns;
	struct target target;
	struct sideband *sideband;
	struct batch batch;
	u8 *page;
};

static u64 watch_now(struct sampler *clock)
{
	return perf_clock_now(container_of(clock, struct watch, clock)->offset_ns);
}

static bool watch_start(struct watch *watch)
{
	static const struct sampler_ops ops = { .now = watch_now };
	cpu_set_t one;

	if (error_discard(perf_clock_measure(&watch->offset_ns)))
		return false;
	/* One CPU is one ring, in which records keep their order. */
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof(one), &one);
	watch->page = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	watch->clock.ops = &ops;
	watch->target.from_exec = true;
	vec_push(&watch->target.pids, getpid());
	vec_push(&watch->target.tids, getpid());
	watch->sideband = sideband_create();
	return CHECK_OK(
		sideband_start(watch->sideband, &watch->target, &watch->clock, &watch->batch));
}

static void watch_end(struct watch *watch)
{
	sideband_destroy(watch->sideband);
	vec_free(&watch->target.pids);
	vec_free(&watch->target.tids);
	vec_free(&watch->batch);
	munmap(watch->page, 1);
}

static void map_again(struct watch *watch, size_t times)
{
	while (times--)
		CHECK(mmap(watch->page, 1, PROT_READ | PROT_EXEC,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == watch->page);
}

struct tally {
	size_t kinds[INPUT_MODULE_GAP + 1];
	size_t of_page, scanned_page;
	u64 lost, gap_ns, last_ns, scan_ns;
};

static struct tally tally_take(struct watch *watch)
{
	struct tally tally = {};

	batch_for_each(input, &watch->batch) {
		const struct mmap_input *map = (const void *)input->body;
		const struct task_input *task = (const void *)input->body;

		tally.kinds[input->kind]++;
		if (input->kind == INPUT_LOSS)
			tally.lost += ((const struct loss_input *)input->body)->count;
		if (input->kind == INPUT_TASK_GAP)
			tally.gap_ns = input->time_ns;
		if (input->kind == INPUT_PROCESS && task->pid == (u32)getpid()) {
			tally.scan_ns = input->time_ns;
			CHECK(task->read_until_ns > input->time_ns);
		}
		if (input->kind != INPUT_MMAP || map->pid != (u32)getpid() ||
		    !range_contains(map->start, map->size, (uintptr_t)watch->page))
			continue;
		CHECK_STR(map->path, "//anon");
		if (input->time_ns == tally.scan_ns) {
			tally.scanned_page++;
		} else {
			tally.of_page++;
			tally.last_ns = input->time_ns;
		}
	}
	watch->batch.len = 0;
	return tally;
}

static struct tally drain(struct watch *watch)
{
	CHECK_OK(sideband_drain(watch->sideband, &watch->batch));
	return tally_take(watch);
}

static void records_survive_the_rings_end(void)
{
	CLEANUP(watch_end) struct watch watch = {};
	struct tally tally;

	if (!watch_start(&watch))
		SKIP("perf events are not allowed");
	tally = tally_take(&watch);
	CHECK(tally.kinds[INPUT_PROCESS] == 1 && tally.scanned_page == 1);
	for (int round = 0; round < 40; round++) {
		size_t count = ktap_random(1000);

		map_again(&watch, count);
		tally = drain(&watch);
		CHECK_EQ(tally.of_page, count);
		CHECK(!tally.gap_ns && !tally.lost);
	}
}

static void hundreds_of_processes_fit_between_drains(void)
{
	CLEANUP(watch_end) struct watch watch = {};
	struct tally tally;

	if (!watch_start(&watch))
		SKIP("perf events are not allowed");
	for (int i = 0; i < 200; i++) {
		pid_t child = vfork(); /* NOLINT(*vfork): fork() is slow under ASan */

		if (!child)
			_exit(execl("/bin/true", "true", NULL));
		waitpid(child, NULL, 0);
	}
	tally = drain(&watch);
	CHECK_EQ(tally.kinds[INPUT_FORK], 200);
	CHECK_EQ(tally.kinds[INPUT_EXEC], 200);
	CHECK_EQ(tally.kinds[INPUT_EXIT], 200);
	CHECK(!tally.gap_ns && !tally.lost);
}

static void an_overflow_is_a_gap_at_once(void)
{
	CLEANUP(watch_end) struct watch watch = {};
	struct tally tally;
	u64 start_ns, end_ns;

	if (!watch_start(&watch))
		SKIP("perf events are not allowed");
	tally_take(&watch);
	start_ns = watch_now(&watch.clock);
	map_again(&watch, FLOOD);
	end_ns = watch_now(&watch.clock);
	tally = drain(&watch);
	CHECK(tally.lost > 0);
	CHECK_EQ(tally.of_page + tally.lost, FLOOD);
	CHECK(tally.gap_ns > start_ns && tally.gap_ns <= tally.last_ns);
	CHECK(tally.scan_ns > end_ns && tally.scanned_page == 1);

	/* The kernel's LOST record comes only now, and must not count again. */
	map_again(&watch, 1);
	tally = drain(&watch);
	CHECK(tally.of_page == 1 && !tally.gap_ns && !tally.lost);
}

/* Programs come and go in slots. One that was there first is named until it leaves, and no other. */
static void history_names_the_first_occupants(void)
{
	for (int round = 0; round < 500; round++) {
		struct {
			u64 time_ns;
			struct perf_ksymbol event;
		} log[STEPS];
		char names[STEPS + SLOTS][16];
		const char *held[STEPS + 1][SLOTS];
		struct text_history history = {};
		size_t steps = ktap_random(STEPS), seen_at = ktap_random(steps + 1);

		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			snprintf(names[i], sizeof(names[i]), "prog%zu", i);
		for (size_t slot = 0; slot < SLOTS; slot++)
			held[0][slot] = ktap_random(3) ? names[STEPS + slot] : NULL;
		for (size_t step = 0; step < steps; step++) {
			size_t slot = ktap_random(SLOTS), place = ktap_random(step + 1);
			const char *old = held[step][slot];

			memcpy(held[step + 1], held[step], sizeof(held[0]));
			held[step + 1][slot] = old ? NULL : names[step];
			/* Rings deliver in any order. */
			memmove(log + place + 1, log + place, (step - place) * sizeof(*log));
			log[place].time_ns = 2 * step + 2;
			log[place].event = (struct perf_ksymbol){ slot * SLOT_SIZE, SLOT_SIZE, old,
								  old ?: names[step] };
		}
		for (size_t step = 0; step < steps; step++)
			text_history_note(&history, log[step].time_ns, &log[step].event);

		for (size_t i = 0; i < (steps + 1) * SLOTS; i++) {
			size_t step = i / SLOTS, slot = i % SLOTS;
			const char *first =
				held[step][slot] == held[0][slot] ? held[0][slot] : NULL;
			struct kernel_symbol seen = {}, found;
			bool known;

			snprintf(seen.name, sizeof(seen.name), "%s", held[seen_at][slot] ?: "");
			known = text_history_find(&history, slot * SLOT_SIZE + 5, 2 * step + 1,
						  *seen.name ? &seen : NULL, 1, &found);
			CHECK_STR(known ? found.name : NULL, first);
		}
		text_history_reset(&history, 0);
	}
}

static void history_vouches_for_nothing_before_a_gap(void)
{
	struct kernel_symbol seen = { .name = "prog" }, found;
	struct text_history history = {};

	text_history_reset(&history, 100);
	CHECK(!text_history_find(&history, 0, 99, &seen, 200, &found));
	CHECK(!text_history_find(&history, 0, 200, &seen, 99, &found));
	CHECK(text_history_find(&history, 0, 100, &seen, 200, &found));
}

int main(void)
{
	return KTAP_RUN(KTAP_TEST(records_survive_the_rings_end),
			KTAP_TEST(hundreds_of_processes_fit_between_drains),
			KTAP_TEST(an_overflow_is_a_gap_at_once),
			KTAP_TEST(history_names_the_first_occupants),
			KTAP_TEST(history_vouches_for_nothing_before_a_gap));
}
