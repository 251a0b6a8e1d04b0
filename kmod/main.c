// SPDX-License-Identifier: GPL-2.0
/*
 * kprofx: CPU samples and a timeline of module layouts, on one clock. uapi/kprofx.h describes the
 * protocol and docs/module.md the parts.
 */
#include <linux/init.h>
#include <linux/module.h>

#include "layout.h"
#include "netlink.h"
#include "recording.h"

static int __init kprofx_init(void)
{
	int err;

	err = layout_init();
	if (err)
		return err;
	err = recording_init();
	if (err)
		goto out_layout;
	err = netlink_init();
	if (err)
		goto out_recording;
	return 0;

out_recording:
	recording_exit();
out_layout:
	layout_exit();
	return err;
}

/* Each recording holds a reference to the module, so there is none by now. */
static void __exit kprofx_exit(void)
{
	netlink_exit();
	recording_exit();
	layout_exit();
}

module_init(kprofx_init);
module_exit(kprofx_exit);

MODULE_DESCRIPTION("Sampling profiler with a timeline of module layouts");
MODULE_LICENSE("GPL");
MODULE_VERSION(KPROFX_VERSION);
