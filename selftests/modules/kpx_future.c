// SPDX-License-Identifier: GPL-2.0
/* A kprofx.ko of a later protocol, as far as the one command that never changes goes. */
#include <linux/module.h>
#include <net/genetlink.h>

#include "../../uapi/kprofx.h"

static struct genl_family family;

static int hello(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *reply = genlmsg_new(NLMSG_GOODSIZE, GFP_KERNEL);
	void *header;

	if (!reply)
		return -ENOMEM;
	header = genlmsg_put_reply(reply, info, &family, 0, KPROFX_CMD_HELLO);
	if (!header || nla_put_u32(reply, KPROFX_A_PROTOCOL, KPROFX_PROTOCOL + 1) ||
	    nla_put_string(reply, KPROFX_A_VERSION, "99.0.0")) {
		nlmsg_free(reply);
		return -EMSGSIZE;
	}
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, info);
}

static const struct genl_ops ops[] = { { .cmd = KPROFX_CMD_HELLO, .doit = hello } };

static struct genl_family family = {
	.name = KPROFX_GENL_NAME,
	.version = KPROFX_GENL_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
};

static int __init future_init(void)
{
	return genl_register_family(&family);
}
module_init(future_init);

static void __exit future_exit(void)
{
	genl_unregister_family(&family);
}
module_exit(future_exit);

MODULE_DESCRIPTION("Speaks another protocol, for kprofx's tests");
MODULE_LICENSE("GPL");
