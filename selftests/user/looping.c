// SPDX-License-Identifier: GPL-2.0
/* Built with frame pointers: spins under a frame record that is sound, loops, or leads to data. */
#include "spin.h"

#ifdef __riscv
#define RECORD(pointer) ((void *volatile *)(pointer)-2)
#else
#define RECORD(pointer) ((void *volatile *)(pointer))
#endif

enum damage {
	SOUND,
	LOOP,
	STRAY
};

static INTACT void inner(const char *label)
{
	SPIN(label);
}

/* Optimised, it might store its record only after this has read it. */
static __attribute__((optimize("O0"))) INTACT void damaged(const char *label, enum damage damage)
{
	static int data;
	void *volatile *record = RECORD(__builtin_frame_address(0));
	void *next = record[0], *address = record[1];

	if (damage == LOOP)
		record[0] = __builtin_frame_address(0);
	if (damage == STRAY)
		record[1] = &data;
	inner(label);
	record[0] = next;
	record[1] = address;
}

static INTACT void outer(const char *label, enum damage damage)
{
	damaged(label, damage);
	NO_TAIL_CALL();
}

int main(void)
{
	outer("sound", SOUND);
	outer("loop", LOOP);
	outer("stray", STRAY);
	return 0;
}
