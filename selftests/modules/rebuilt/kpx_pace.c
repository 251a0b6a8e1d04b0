// SPDX-License-Identifier: GPL-2.0
/* Does a fixed amount of work as it loads. slower.sed makes its second version. */
#include <linux/module.h>

static ulong rounds;
module_param(rounds, ulong, 0);

static u64 result;

static noinline u64 pace_steady(u64 value)
{
	ulong i;

	for (i = 0; i < rounds; i++)
		value = value * 5 + (value >> 7);
	return value;
}

static noinline u64 pace_loops(u64 value)
{
	ulong i;

	for (i = 0; i < rounds; i++) /* first loop */
		value = (value ^ i) + (value >> 3); /* first loop */
	WRITE_ONCE(result, value);
	for (i = 0; i < rounds; i++) /* second loop */
		value = value * 9 - (value >> 11); /* second loop */
	return value;
}

static int __init pace_init(void)
{
	WRITE_ONCE(result, pace_loops(pace_steady(rounds)));
	return 0;
}
module_init(pace_init);

static void __exit pace_exit(void)
{
}
module_exit(pace_exit);

MODULE_DESCRIPTION("A module that is rebuilt to be slower, for kprofx's tests");
MODULE_LICENSE("GPL");
