// SPDX-License-Identifier: GPL-2.0
/* Spends a fifth of a second of CPU time in one function. */
#include <time.h>

static __attribute__((noinline)) void spin(void)
{
	for (volatile int i = 0; i < 1000000; i++)
		;
}

int main(void)
{
	while (clock() < CLOCKS_PER_SEC / 5)
		spin();
	return 0;
}
