// SPDX-License-Identifier: GPL-2.0
/* Compiled code in every place where a module can have it. */
#include <linux/async.h>

#include "witness.h"

int places_other_twin(void);

static bool in_init, in_async, in_exit, fail;
module_param(in_init, bool, 0);
module_param(in_async, bool, 0);
module_param(in_exit, bool, 0600);
module_param(fail, bool, 0);

static __kpx_intact int in_text(void)
{
	KPX_SPIN(in_text, ".text");
	return 0;
}
KPX_TRIGGER(text, in_text);

static __kpx_intact __section(".text.unlikely") void in_unlikely(void)
{
	KPX_SPIN(in_unlikely, KPX_TEXT_UNLIKELY);
}

static __kpx_intact __section(".noinstr.text") notrace void in_noinstr(void)
{
	KPX_SPIN(in_noinstr, ".noinstr.text");
}

static __kpx_intact __section(".kpx.custom") notrace void in_custom(void)
{
	KPX_SPIN(in_custom, ".kpx.custom");
}

static int sections_run(void)
{
	in_unlikely();
	in_noinstr();
	in_custom();
	return 0;
}
KPX_TRIGGER(sections, sections_run);

/* The other file of this module has a function of the same name. */
static __kpx_intact void twin(void)
{
	KPX_SPIN_AS(main_twin, twin, ".text");
}

static int twins_run(void)
{
	twin();
	return places_other_twin();
}
KPX_TRIGGER(twins, twins_run);

/* Init code that still runs after the module has gone live. */
static __kpx_intact void __init late_work(void *data, async_cookie_t cookie)
{
	while (READ_ONCE(THIS_MODULE->state) == MODULE_STATE_COMING)
		schedule_timeout_uninterruptible(1);
	KPX_SPIN(late_work, ".init.text");
}

static __kpx_intact void __init init_round(void)
{
	KPX_SPIN(init_round, ".init.text");
}

static int __init places_init(void)
{
	while (kpx_held())
		init_round();
	if (in_init)
		KPX_SPIN(places_init, ".init.text");
	if (fail)
		return -EDOM;
	if (in_async)
		async_schedule(late_work, NULL);
	return 0;
}
module_init(places_init);

static void __exit places_exit(void)
{
	if (in_exit)
		KPX_SPIN(places_exit, ".exit.text");
}
module_exit(places_exit);

MODULE_DESCRIPTION("Spins in each kind of section, for kprofx's tests");
MODULE_LICENSE("GPL");
