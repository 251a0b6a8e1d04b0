/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The body of kpx_one and kpx_two: the same code at the same offsets, under the names FIRST and
 * SECOND. Whichever takes the other's address, a stale layout gives a wrong name.
 */
#include "witness.h"

static __kpx_intact void FIRST(void)
{
	KPX_SPIN(FIRST, ".text");
}

static __kpx_intact void SECOND(void)
{
	KPX_SPIN(SECOND, ".text");
}

static int pair_run(void)
{
	FIRST();
	SECOND();
	return 0;
}
KPX_TRIGGER(work, pair_run);

MODULE_DESCRIPTION("One of two modules of like layout, for kprofx's tests");
MODULE_LICENSE("GPL");
