/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a test program tells what it runs: a function names its thread, spins, and takes the name
 * back. So every sample with that name has that function, and its callers, on the stack.
 */
#ifndef SPIN_H
#define SPIN_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>

#define SPIN_SLOTS 60
#define SPIN_ROUND 30000

#define INLINE static inline __attribute__((always_inline))
/* Neither inlined, cloned nor merged with its like. */
#define INTACT __attribute__((noipa))
/* After a call, keeps it from becoming a jump. */
#define NO_TAIL_CALL() __asm__ volatile("")

#define MUST(condition)                     \
	do {                                \
		if (!(condition)) {         \
			perror(#condition); \
			exit(1);            \
		}                           \
	} while (0)

/* Counts the milliseconds of CPU time in which the thread ran: a stalled guest loses none. */
struct slots {
	int left;
	long last;
};

INLINE int slots_remain(struct slots *slots)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	slots->left -= now.tv_nsec / 1000000 != slots->last;
	slots->last = now.tv_nsec / 1000000;
	return slots->left > 0;
}

#define SPIN_DOING(label, count, statement)                                   \
	do {                                                                  \
		struct slots slots_ = { count, -1 };                          \
		prctl(PR_SET_NAME, label);                                    \
		while (slots_remain(&slots_))                                 \
			for (volatile int i_ = 0; i_ < SPIN_ROUND; i_ += 1) { \
				statement;                                    \
			}                                                     \
		prctl(PR_SET_NAME, "between");                                \
		NO_TAIL_CALL();                                               \
	} while (0)

#define SPIN(label) SPIN_DOING(label, SPIN_SLOTS, )

#endif
