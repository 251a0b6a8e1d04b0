// SPDX-License-Identifier: GPL-2.0
/* Who may use the module. Kernel counters bypass perf's own checks, so these stand in for them. */
#include <linux/capability.h>
#include <linux/kernel.h>
#include <linux/security.h>
#include <linux/string.h>

#include "access.h"

/* kptr_restrict is not exported, but %pK prints zeros for whomever it denies. */
static bool pointers_are_hidden(void)
{
	char text[2 * sizeof(void *) + 1];

	snprintf(text, sizeof(text), "%pK", text);
	return !text[strspn(text, "0")];
}

int access_check(const struct sk_buff *request, struct netlink_ext_ack *extack)
{
	if (!netlink_capable(request, CAP_SYS_ADMIN) || !netlink_capable(request, CAP_SYSLOG))
		return refuse(
			extack, -EPERM,
			"kprofx.ko needs CAP_SYS_ADMIN and CAP_SYSLOG; run as the host's root");
	if (security_locked_down(LOCKDOWN_PERF))
		return refuse(extack, -EPERM,
			      "the kernel is locked down; boot without lockdown=confidentiality");
	if (pointers_are_hidden())
		return refuse(extack, -EPERM,
			      "kernel addresses are hidden; run sysctl kernel.kptr_restrict=1");
	return 0;
}
