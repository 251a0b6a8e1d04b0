// SPDX-License-Identifier: GPL-2.0
/*
 * kpx_walk_loop() calls kpx_walk_middle(), which calls each kind of leaf. All are short, so that
 * prologues and epilogues get sampled. "trace" has the kernel's own view of the loop's stack.
 */
#include <linux/jiffies.h>
#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/stacktrace.h>
#include <linux/timer.h>

#include "kpx_walk.h"

/* Not inlined, cloned or merged. */
#define distinct __attribute__((__noipa__))

static unsigned long trace[32];
static unsigned int trace_length;
module_param_array(trace, ulong, &trace_length, 0400);

static unsigned long rounds = 3, sink;

static distinct void kpx_walk_leaf(void)
{
	unsigned long i;

	for (i = 0; i < READ_ONCE(rounds); i++)
		WRITE_ONCE(sink, i);
}

/* Hardening would make it call memset() and __stack_chk_fail(). */
static distinct __attribute__((__no_stack_protector__)) void kpx_walk_framed_leaf(void)
{
	unsigned long i, locals[16] __attribute__((__uninitialized__));

	for (i = 0; i < READ_ONCE(rounds); i++)
		WRITE_ONCE(locals[i % ARRAY_SIZE(locals)], i);
	WRITE_ONCE(sink, READ_ONCE(locals[0]));
}

static distinct void kpx_walk_indirect_leaf(void)
{
	unsigned long i;

	for (i = READ_ONCE(rounds); i; i--)
		WRITE_ONCE(sink, ~i);
}

static void (*indirect)(void) = kpx_walk_indirect_leaf;

/* Its own loop runs with a stale link register. */
static distinct void kpx_walk_middle(void)
{
	unsigned long i;

	kpx_walk_leaf();
	for (i = 0; i < READ_ONCE(rounds); i++)
		WRITE_ONCE(sink, i);
	kpx_walk_framed_leaf();
	READ_ONCE(indirect)();
	WRITE_ONCE(sink, 0);
}

static distinct void kpx_walk_softirq(struct timer_list *timer)
{
	unsigned long i;

	for (i = 0; i < 200000; i++)
		WRITE_ONCE(sink, i);
}

static struct timer_list timer = __TIMER_INITIALIZER(kpx_walk_softirq, TIMER_PINNED);

distinct void kpx_walk_loop(bool interrupted)
{
	unsigned long end = jiffies + HZ / 20;

	trace_length = stack_trace_save(trace, ARRAY_SIZE(trace), 0);
	while (time_before(jiffies, end) || timer_pending(&timer)) {
		if (interrupted && time_before(jiffies, end) && !timer_pending(&timer))
			mod_timer(&timer, jiffies + 1);
		kpx_walk_middle();
		if (time_after(jiffies, end + 2))
			cond_resched();
	}
	/* A callback that is running is a read-side section. */
	if (interrupted)
		synchronize_rcu();
}
EXPORT_SYMBOL_GPL(kpx_walk_loop);

MODULE_DESCRIPTION("kprofx test: the called half of a chain through two modules");
MODULE_LICENSE("GPL");
