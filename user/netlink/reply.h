/* SPDX-License-Identifier: GPL-2.0 */
/* Takes apart what the kernel sends. It knows no socket, and trusts no byte. */
#ifndef NETLINK_REPLY_H
#define NETLINK_REPLY_H

#include "netlink/client.h"

struct netlink_hello {
	u16 family;
	u32 protocol;
	char version[64];
	u64 time;
};

/* The answer to one request. An attribute for which it has no place is an error. */
struct netlink_reply {
	u32 sequence;

	/* Where to put it; each starts empty. */
	struct netlink_hello *hello;
	struct netlink_batch *batch;
	struct netlink_counts *counts;
	struct netlink_description *description;
	struct buffer *symbols;
	struct buffer *code;
	struct netlink_symbol *symbol;

	bool done;
	bool doorbell;
	bool blamed; /* a refusal came with @culprit */
	struct kprofx_culprit culprit;
};

/*
 * Feed it datagrams, aligned to 4 bytes, until @reply is done. A refusal becomes an error with the
 * kernel's code and words; anything malformed has the code EBADMSG.
 */
struct error *netlink_reply_parse(struct netlink_reply *reply, const void *data, size_t size);

struct error *netlink_reply_malformed(void);

#endif
