// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

MODULE_DESCRIPTION("Has no code, for kprofx's tests");
MODULE_LICENSE("GPL");
