// SPDX-License-Identifier: GPL-2.0
/*
 * work TICKS [stop]: stays in first(), second() and the kernel until a timer of 1 kHz has found it
 * TICKS times in each. Unlike a length of time, that gives samples on an overloaded machine too.
 */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define TICK_SIZE sizeof(struct perf_event_header)

typedef const volatile struct perf_event_mmap_page *ticker;

/* A read-only ring is overwritten, so its head counts ticks for ever. NULL if it is not allowed. */
static ticker ticker_start(bool in_kernel)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = 1000000,
		.exclude_user = in_kernel,
		.exclude_kernel = !in_kernel,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	void *page = mmap(NULL, 2UL * getpagesize(), PROT_READ, MAP_SHARED, fd, 0);

	return page == MAP_FAILED ? NULL : page;
}

/* Neither is a leaf, so that both have a frame. */
static APART void first(ticker ticks, size_t count)
{
	while (ticks->data_head < count * TICK_SIZE)
		;
	getppid();
}

static APART void second(ticker ticks, size_t count)
{
	while (ticks->data_head < count * TICK_SIZE)
		;
	getuid();
}

static APART int in_kernel(size_t count)
{
	static char bytes[1 << 16];
	int fd = open("/dev/urandom", O_RDONLY);
	ticker ticks = ticker_start(true);

	while (ticks && ticks->data_head < count * TICK_SIZE)
		if (read(fd, bytes, sizeof(bytes)) < 0)
			return EXIT_FAILURE;
	return EXIT_SUCCESS;
}

static APART int outer(size_t count)
{
	ticker ticks = ticker_start(false);

	if (!ticks)
		return EXIT_FAILURE;
	first(ticks, count);
	second(ticks, 2 * count);
	return in_kernel(count);
}

int main(int argc, char **argv)
{
	if (argc > 2)
		raise(SIGSTOP);
	return argc > 1 ? outer(strtoul(argv[1], NULL, 10)) : EXIT_FAILURE;
}
