// SPDX-License-Identifier: GPL-2.0
/*
 * Waits in its init, in asynchronous init work or in its exit for as long as "hold" names that
 * stage, and shows in "stage" where it is.
 */
#include <linux/async.h>
#include <linux/delay.h>
#include <linux/module.h>

enum {
	STAGE_INIT = 1,
	STAGE_ASYNC,
	STAGE_EXIT
};

static int hold, stage;
module_param(hold, int, 0644);
module_param(stage, int, 0444);

static bool fail;
module_param(fail, bool, 0444);

static noinline void kpx_stages_pass(int here)
{
	WRITE_ONCE(stage, here);
	while (READ_ONCE(hold) == here)
		usleep_range(1000, 2000);
}

static void __init kpx_stages_async(void *data, async_cookie_t cookie)
{
	kpx_stages_pass(STAGE_ASYNC);
	barrier(); /* no tail call: it must return into init text */
}

static int __init kpx_stages_init(void)
{
	kpx_stages_pass(STAGE_INIT);
	if (fail)
		return -EDOM;
	if (hold == STAGE_ASYNC)
		async_schedule(kpx_stages_async, NULL);
	return 0;
}

static void __exit kpx_stages_exit(void)
{
	kpx_stages_pass(STAGE_EXIT);
}

module_init(kpx_stages_init);
module_exit(kpx_stages_exit);

MODULE_DESCRIPTION("kprofx test: waits at a chosen stage of its life");
MODULE_LICENSE("GPL");
