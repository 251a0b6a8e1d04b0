// SPDX-License-Identifier: GPL-2.0
/* Writing 0 or 1 to "run" calls into kpx_walk_inner. "probed" sets a kretprobe on that path. */
#include <linux/kprobes.h>
#include <linux/module.h>

#include "kpx_walk.h"

/* RISC-V cannot probe the entry of a function that ftrace knows. */
static notrace int kpx_walk_outer(const char *value, const struct kernel_param *param)
{
	kpx_walk_loop(value[0] == '1');
	return 0;
}

static const struct kernel_param_ops run_ops = { .set = kpx_walk_outer };
module_param_cb(run, &run_ops, NULL, 0200);

#ifdef CONFIG_KRETPROBES
static struct kretprobe probe;
static bool probed;

static int set_probed(const char *value, const struct kernel_param *param)
{
	int err;

	if (probed)
		unregister_kretprobe(&probe);
	probed = false;
	if (value[0] != '1')
		return 0;
	probe = (struct kretprobe){ .kp.addr = (void *)kpx_walk_outer };
	err = register_kretprobe(&probe);
	probed = !err;
	return err;
}

static const struct kernel_param_ops probed_ops = { .set = set_probed };
module_param_cb(probed, &probed_ops, NULL, 0200);

static void __exit kpx_walk_outer_exit(void)
{
	set_probed("0", NULL);
}
module_exit(kpx_walk_outer_exit);
#endif

MODULE_DESCRIPTION("kprofx test: the calling half of a chain through two modules");
MODULE_LICENSE("GPL");
