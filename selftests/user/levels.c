// SPDX-License-Identifier: GPL-2.0
/* Built at -O1 and -O2. Only the latter sees that sum_invariant() can leave its loop out. */
#include <stdlib.h>

static volatile unsigned long sink;

/* At -O2 this becomes a clone, as its second argument is always the same. */
static __attribute__((noinline)) void divide_chain(unsigned long rounds, unsigned long offset)
{
	for (unsigned long i = 1; i < rounds; i++)
		sink = (sink + 99991) / (i + offset);
}

static __attribute__((noinline)) void stir(unsigned long rounds)
{
	for (unsigned long i = 0; i < rounds; i++)
		sink = sink * 31 + i;
}

/* From -O2 on, the compiler may assume that these do not overlap, and take the load out. */
__attribute__((noinline)) void sum_invariant(long *sum, const int *step, long rounds)
{
	for (long i = 0; i < rounds; i++)
		*sum += *step;
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 0) : 0, sum = 0;

	divide_chain(rounds / 4, 3);
	stir(rounds);
	sum_invariant(&sum, &argc, 4 * rounds);
	return sum < 0;
}
