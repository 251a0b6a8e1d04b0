// SPDX-License-Identifier: GPL-2.0
/* A function under ftrace or a kprobe, whose trampoline lives as long as this module. */
#include <linux/ftrace.h>
#include <linux/kprobes.h>

#include "witness.h"

#if defined(CONFIG_X86_64) && defined(CONFIG_DYNAMIC_FTRACE) && defined(CONFIG_OPTPROBES)

static bool use_kprobe;
module_param(use_kprobe, bool, 0);

/* A kprobe in the middle of the no-ops is away from ftrace's site, and may become a jump. */
#define PROBE_OFFSET 32

static __kpx_intact void nothing(void)
{
}

/* It ends in a tail call: some kernels make no jump of a kprobe near a return thunk. */
static __kpx_intact void kpx_traced_nops(void)
{
	asm volatile(".rept 2 * %c0; nop; .endr" : : "i"(PROBE_OFFSET));
	nothing();
}

static int traced_run(void)
{
	int i;

	for (i = 0; i < 200000; i++)
		kpx_traced_nops();
	return 0;
}
KPX_TRIGGER(work, traced_run);

static notrace void on_entry(unsigned long ip, unsigned long parent, struct ftrace_ops *ops,
			     struct ftrace_regs *regs)
{
}

static struct ftrace_ops tracer = { .func = on_entry };
static struct kprobe probe = { .symbol_name = "kpx_traced_nops", .offset = PROBE_OFFSET };

static int __init traced_init(void)
{
	char name[] = "kpx_traced_nops";

	if (use_kprobe)
		return register_kprobe(&probe);
	return ftrace_set_filter(&tracer, name, strlen(name), 1) ?:
								   register_ftrace_function(&tracer);
}
module_init(traced_init);

static void __exit traced_exit(void)
{
	if (use_kprobe) {
		unregister_kprobe(&probe);
	} else {
		unregister_ftrace_function(&tracer);
		ftrace_set_filter(&tracer, NULL, 0, 1);
	}
}
module_exit(traced_exit);

#endif

MODULE_DESCRIPTION("Runs through trampolines, for kprofx's tests");
MODULE_LICENSE("GPL");
