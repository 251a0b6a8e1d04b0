// SPDX-License-Identifier: GPL-2.0
/* Writing 0 or 1 to "run" calls into kpx_walk_inner. */
#include <linux/module.h>

#include "kpx_walk.h"

static int kpx_walk_outer(const char *value, const struct kernel_param *param)
{
	kpx_walk_loop(value[0] == '1');
	return 0;
}

static const struct kernel_param_ops run_ops = { .set = kpx_walk_outer };
module_param_cb(run, &run_ops, NULL, 0200);

MODULE_DESCRIPTION("kprofx test: the calling half of a chain through two modules");
MODULE_LICENSE("GPL");
