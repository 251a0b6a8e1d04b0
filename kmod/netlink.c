// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family, and the commands that need no more than one reply. */
#include <linux/module.h>
#include <linux/timekeeping.h>

#include "access.h"
#include "load.h"
#include "lookup.h"
#include "netlink.h"
#include "recording.h"

static const struct nla_policy load_policy[] = {
	[KPROFX_A_LOAD_ID] = { .type = NLA_U64 },
};

static const struct nla_policy code_policy[] = {
	[KPROFX_A_LOAD_ID] = { .type = NLA_U64 },
	[KPROFX_A_ADDRESS] = { .type = NLA_U64 },
	[KPROFX_A_SIZE] = NLA_POLICY_RANGE(NLA_U32, 1, KPROFX_MAX_CODE_SIZE),
};

static const struct nla_policy ack_policy[] = {
	[KPROFX_A_SEQUENCE] = { .type = NLA_U64 },
};

static const struct nla_policy lookup_policy[] = {
	[KPROFX_A_ADDRESS] = { .type = NLA_U64 },
};

static int refuse_incomplete(struct genl_info *info)
{
	return refuse(info->extack, -EINVAL, "an attribute is missing; see uapi/kprofx.h");
}

int netlink_explain_load(int err, struct netlink_ext_ack *extack)
{
	switch (err) {
	case -ENOENT:
		return refuse(extack, err,
			      "there is no such load; ask before acknowledging its end");
	case -ENODATA:
		return refuse(extack, err, "the copy was dropped; raise kprofx.ko's keep_limit");
	case -EFAULT:
		return refuse(extack, err, "that is not the module's text; stay within one region");
	default:
		return refuse_no_memory(extack);
	}
}

/* A reply with room for @size bytes of attributes, so that putting them cannot fail. */
static struct sk_buff *reply_new(struct genl_info *info, size_t size)
{
	struct sk_buff *reply = genlmsg_new(size, GFP_KERNEL);

	if (reply)
		genlmsg_put_reply(reply, info, &kprofx_family, 0, info->genlhdr->cmd);
	return reply;
}

static int reply_send(struct sk_buff *reply, struct genl_info *info)
{
	nlmsg_end(reply, (struct nlmsghdr *)reply->data);
	return genlmsg_reply(reply, info);
}

static int hello_doit(struct sk_buff *skb, struct genl_info *info)
{
	int err = access_check(skb, info->extack);
	struct sk_buff *reply;

	if (err)
		return err;
	reply = reply_new(info, nla_total_size(sizeof(u32)) +
					nla_total_size(sizeof(KPROFX_VERSION)) +
					nla_total_size_64bit(sizeof(u64)));
	if (!reply)
		return refuse_no_memory(info->extack);
	nla_put_u32(reply, KPROFX_A_PROTOCOL, KPROFX_PROTOCOL);
	nla_put_string(reply, KPROFX_A_VERSION, KPROFX_VERSION);
	nla_put_u64_64bit(reply, KPROFX_A_TIME, ktime_get_mono_fast_ns(), KPROFX_A_PAD);
	return reply_send(reply, info);
}

static int stop_doit(struct sk_buff *skb, struct genl_info *info)
{
	struct recording *rec = recording_of(skb, info->extack);

	if (IS_ERR(rec))
		return PTR_ERR(rec);
	recording_stop(rec);
	return 0;
}

static int code_doit(struct sk_buff *skb, struct genl_info *info)
{
	struct recording *rec = recording_of(skb, info->extack);
	struct nlattr **attrs = info->attrs;
	struct sk_buff *reply;
	u32 size;
	int err;

	if (IS_ERR(rec))
		return PTR_ERR(rec);
	if (!attrs[KPROFX_A_LOAD_ID] || !attrs[KPROFX_A_ADDRESS] || !attrs[KPROFX_A_SIZE])
		return refuse_incomplete(info);
	size = nla_get_u32(attrs[KPROFX_A_SIZE]);
	reply = reply_new(info, nla_total_size(size));
	if (!reply)
		return refuse_no_memory(info->extack);
	err = load_read_code(nla_get_u64(attrs[KPROFX_A_LOAD_ID]),
			     nla_get_u64(attrs[KPROFX_A_ADDRESS]),
			     nla_data(__nla_reserve(reply, KPROFX_A_CODE, size)), size);
	if (err) {
		nlmsg_free(reply);
		return netlink_explain_load(err, info->extack);
	}
	return reply_send(reply, info);
}

static int ack_doit(struct sk_buff *skb, struct genl_info *info)
{
	struct recording *rec = recording_of(skb, info->extack);

	if (IS_ERR(rec))
		return PTR_ERR(rec);
	if (!info->attrs[KPROFX_A_SEQUENCE])
		return refuse_incomplete(info);
	if (layout_queue_ack(&rec->layouts, nla_get_u64(info->attrs[KPROFX_A_SEQUENCE])))
		return refuse(info->extack, -ERANGE, "that event has not been read; read it first");
	return 0;
}

static int lookup_doit(struct sk_buff *skb, struct genl_info *info)
{
	int err = access_check(skb, info->extack);
	struct sk_buff *reply;
	struct lookup found;

	if (err)
		return err;
	if (!info->attrs[KPROFX_A_ADDRESS])
		return refuse_incomplete(info);
	lookup_symbol(nla_get_u64(info->attrs[KPROFX_A_ADDRESS]), &found);

	reply = reply_new(info, 2 * nla_total_size(sizeof(u32)) +
					nla_total_size_64bit(sizeof(u64)) +
					nla_total_size(strlen(found.name) + 1));
	if (!reply)
		return refuse_no_memory(info->extack);
	nla_put_u32(reply, KPROFX_A_OWNER, found.owner);
	if (found.owner != KPROFX_OWNER_NONE) {
		nla_put_u64_64bit(reply, KPROFX_A_ADDRESS, found.address, KPROFX_A_PAD);
		nla_put_u32(reply, KPROFX_A_SIZE, min_t(unsigned long, found.size, U32_MAX));
		nla_put_string(reply, KPROFX_A_NAME, found.name);
	}
	return reply_send(reply, info);
}

/* It holds no data, so it does no harm if the port has passed to another socket. */
int netlink_send_doorbell(struct net *net, u32 portid)
{
	struct sk_buff *skb = genlmsg_new(0, GFP_KERNEL);

	if (!skb)
		return -ENOMEM;
	genlmsg_end(skb, genlmsg_put(skb, 0, 0, &kprofx_family, 0, KPROFX_CMD_DOORBELL));
	return genlmsg_unicast(net, skb, portid);
}

/* GENL_ADMIN_PERM would ask for CAP_NET_ADMIN, so each command checks access itself. */
static const struct genl_ops kprofx_ops[] = {
	{
		.cmd = KPROFX_CMD_HELLO,
		.doit = hello_doit,
	},
	{
		.cmd = KPROFX_CMD_START,
		.doit = start_doit,
		.policy = start_policy,
		.maxattr = KPROFX_A_STACK_SIZE,
	},
	{
		.cmd = KPROFX_CMD_STOP,
		.doit = stop_doit,
	},
	{
		.cmd = KPROFX_CMD_READ,
		.dumpit = dump_read,
	},
	{
		.cmd = KPROFX_CMD_COUNTS,
		.dumpit = dump_counts,
	},
	{
		.cmd = KPROFX_CMD_DESCRIBE,
		.dumpit = dump_description,
		.done = dump_entries_done,
		.policy = load_policy,
		.maxattr = ARRAY_SIZE(load_policy) - 1,
	},
	{
		.cmd = KPROFX_CMD_SYMBOLS,
		.dumpit = dump_symbols,
		.done = dump_entries_done,
		.policy = load_policy,
		.maxattr = ARRAY_SIZE(load_policy) - 1,
	},
	{
		.cmd = KPROFX_CMD_CODE,
		.doit = code_doit,
		.policy = code_policy,
		.maxattr = ARRAY_SIZE(code_policy) - 1,
	},
	{
		.cmd = KPROFX_CMD_ACK,
		.doit = ack_doit,
		.policy = ack_policy,
		.maxattr = ARRAY_SIZE(ack_policy) - 1,
	},
	{
		.cmd = KPROFX_CMD_LOOKUP,
		.doit = lookup_doit,
		.policy = lookup_policy,
		.maxattr = ARRAY_SIZE(lookup_policy) - 1,
	},
};

struct genl_family kprofx_family __ro_after_init = {
	.name = KPROFX_GENL_NAME,
	.version = KPROFX_GENL_VERSION,
	.module = THIS_MODULE,
	.ops = kprofx_ops,
	.n_ops = ARRAY_SIZE(kprofx_ops),
	.netnsok = true,
	.parallel_ops = true,
};

int __init netlink_init(void)
{
	return genl_register_family(&kprofx_family);
}

void netlink_exit(void)
{
	genl_unregister_family(&kprofx_family);
}
