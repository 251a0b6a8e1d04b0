// SPDX-License-Identifier: GPL-2.0
/* work MS: spends MS milliseconds of CPU time in each of first(), second() and the kernel. */
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static volatile unsigned long sink;

static long cpu_ms(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static APART void first(long until)
{
	while (cpu_ms() < until)
		for (int i = 0; i < 500000; i++)
			sink += i;
}

static APART void second(long until)
{
	while (cpu_ms() < until)
		for (int i = 0; i < 500000; i++)
			sink ^= i;
}

static APART int in_kernel(long until)
{
	static char bytes[1 << 16];
	int fd = open("/dev/urandom", O_RDONLY);

	while (cpu_ms() < until)
		if (read(fd, bytes, sizeof(bytes)) < 0)
			return EXIT_FAILURE;
	return EXIT_SUCCESS;
}

static APART int outer(long ms)
{
	first(cpu_ms() + ms);
	second(cpu_ms() + ms);
	return in_kernel(cpu_ms() + ms);
}

int main(int argc, char **argv)
{
	return argc == 2 ? outer(strtol(argv[1], NULL, 10)) : EXIT_FAILURE;
}
