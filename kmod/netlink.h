/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPROFX_NETLINK_H
#define KPROFX_NETLINK_H

#include <net/genetlink.h>

extern struct genl_family kprofx_family;

int netlink_init(void);
void netlink_exit(void);

int netlink_send_doorbell(struct net *net, u32 portid);
int netlink_explain_load(int err, struct netlink_ext_ack *extack);

/* start.c */
extern const struct nla_policy start_policy[];
int start_doit(struct sk_buff *skb, struct genl_info *info);

/* dump.c */
int dump_read(struct sk_buff *skb, struct netlink_callback *cb);
int dump_counts(struct sk_buff *skb, struct netlink_callback *cb);
int dump_description(struct sk_buff *skb, struct netlink_callback *cb);
int dump_symbols(struct sk_buff *skb, struct netlink_callback *cb);
int dump_entries_done(struct netlink_callback *cb);

#endif
