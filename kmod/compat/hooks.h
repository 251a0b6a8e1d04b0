/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kretprobes and the function graph tracer put their own address in place of a return address. The
 * kernel's ways back are not exported, so a walk without the kernel's unwinder needs these.
 */
#ifndef KPROFX_COMPAT_HOOKS_H
#define KPROFX_COMPAT_HOOKS_H

#include <linux/kprobes.h>
#include <linux/rethook.h>
#include <linux/sched.h>

/*
 * The true return address into the function whose frame pointer is @fp, given the one that was
 * found. Of several probes on one call the oldest has it, and that is the last in the list.
 */
static inline unsigned long compat_unprobed_return(unsigned long fp, unsigned long address)
{
#if defined(CONFIG_RETHOOK)
	const struct rethook_node *probe;

	llist_for_each_entry(probe, READ_ONCE(current->rethooks.first), llist)
	{
		if (probe->frame == fp)
			address = probe->ret_addr;
	}
#elif defined(CONFIG_KRETPROBES)
	const struct kretprobe_instance *probe;

	llist_for_each_entry(probe, READ_ONCE(current->kretprobe_instances.first), llist)
	{
		if ((unsigned long)probe->fp == fp)
			address = (unsigned long)probe->ret_addr;
	}
#endif
	return address;
}

/* The tracer's own records change shape too often to be read. Its address follows no call. */
static inline bool compat_may_be_graph_traced(void)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	return READ_ONCE(current->ret_stack);
#else
	return false;
#endif
}

#endif
