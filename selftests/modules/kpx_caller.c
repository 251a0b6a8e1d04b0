// SPDX-License-Identifier: GPL-2.0
/* Calls kpx_callee whenever its parameter is written to. */
#include <linux/module.h>

#include "callee.h"

static int caller_set(const char *value, const struct kernel_param *param)
{
	return callee_spin() ? -EIO : 0;
}
module_param_call(call, caller_set, NULL, NULL, 0200);

MODULE_DESCRIPTION("Calls into another module, for kprofx's tests");
MODULE_LICENSE("GPL");
