/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPROFX_ACCESS_H
#define KPROFX_ACCESS_H

#include <linux/netlink.h>

/* Evaluates to @err, having explained it as "cause; remedy". */
#define refuse(extack, err, message)             \
	({                                       \
		NL_SET_ERR_MSG(extack, message); \
		(err);                           \
	})

#define refuse_no_memory(extack) refuse(extack, -ENOMEM, "the kernel is out of memory; free some")

int access_check(const struct sk_buff *request, struct netlink_ext_ack *extack);

#endif
