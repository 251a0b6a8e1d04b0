/* SPDX-License-Identifier: GPL-2.0 */
/*
 * kprofx.ko behind a few calls; uapi/kprofx.h says what the results mean. A client is one socket,
 * and so one recording. Results are checked, aligned and the caller's to keep. A result that is
 * passed again is overwritten, which reuses its memory; all zeroes is an empty one.
 */
#ifndef NETLINK_CLIENT_H
#define NETLINK_CLIENT_H

#include "base/buffer.h"
#include "base/build_id.h"
#include "base/error.h"
#include "base/parse.h"
#include "uapi/kprofx.h"

struct netlink_client;

/* As in struct perf_event_attr. */
struct netlink_event {
	const char *name; /* for messages */
	u32 type;
	u64 config, config1, config2;
	u32 frequency; /* 0: use @period */
	u64 period;
	bool exclude_user, exclude_kernel;
	struct number_list cpus; /* the only CPUs that have the event; empty: all have it */
};

struct netlink_start {
	const struct netlink_event *events;
	size_t nr_events; /* 0: layouts only */
	struct number_list cpus, tasks; /* at most one of them; neither: all CPUs */
	bool on_exec;
	u32 ring_size; /* 0: the module's default */
	enum kprofx_chains chains;
	u32 stack_size;
};

/* Consecutive samples of one ring: bytes @start to @end of the batch's samples. */
struct netlink_run {
	struct kprofx_ring_id ring;
	size_t start, end;
};

struct netlink_batch {
	u64 watermark;
	VEC(struct kprofx_layout_event) layouts;
	VEC(struct netlink_run) runs;
	VEC(struct kprofx_ring_stats) stats;
	struct buffer samples;
};

#define netlink_run_for_each(sample, batch, run)                                                \
	for (const struct kprofx_sample *sample = (void *)((batch)->samples.at + (run)->start); \
	     (const u8 *)sample < (batch)->samples.at + (run)->end;                             \
	     sample = (const void *)((const u8 *)sample + kprofx_sample_size(sample)))

/* Over a struct buffer of sections or symbols. */
#define netlink_entry_for_each(entry, entries)                            \
	for (const struct kprofx_entry *entry = (void *)(entries)->at;    \
	     entry && (const u8 *)entry < (entries)->at + (entries)->len; \
	     entry = (const void *)((const u8 *)entry + entry->length))

struct netlink_description {
	struct kprofx_load load;
	struct build_id build_id;
	struct buffer sections;
};

struct netlink_counts {
	struct kprofx_counts *at;
	size_t len, room;
};

struct netlink_symbol {
	enum kprofx_owner owner;
	u64 address;
	u32 size;
	char name[KPROFX_MAX_NAME];
};

/*
 * Connects from a private network namespace and compares protocols. The error's code is ENOENT if
 * the module is not loaded, EPERM without the privilege, and EPROTONOSUPPORT for another protocol.
 */
struct error *netlink_open(struct netlink_client **result);
/* Ends the recording. */
void netlink_close(struct netlink_client *client);
DEFINE_CLEANUP(struct netlink_client *, netlink_close)

const char *netlink_module_version(const struct netlink_client *client);

/* The clock of samples and layout events. Needs no recording. */
struct error *netlink_now(struct netlink_client *client, u64 *ns);

/* The code is EOPNOTSUPP if an event cannot be sampled. After any failure it may be tried again. */
struct error *netlink_start(struct netlink_client *client, const struct netlink_start *start);
struct error *netlink_stop(struct netlink_client *client);

/*
 * The descriptor polls readable when the doorbell rings. Other calls may take the doorbell off the
 * socket, so do not sleep while netlink_wants_read(). netlink_read() answers both.
 */
int netlink_fd(const struct netlink_client *client);
bool netlink_wants_read(const struct netlink_client *client);

struct error *netlink_read(struct netlink_client *client, struct netlink_batch *batch);
void netlink_batch_free(struct netlink_batch *batch);

/* Call it once no sample that is still to be named is older than that layout event. */
struct error *netlink_ack(struct netlink_client *client, u64 sequence);

/* Free with vec_free(). */
struct error *netlink_counts(struct netlink_client *client, struct netlink_counts *counts);

/* The code is ENOENT for a load that is no longer known, and ENODATA for what was dropped. */
struct error *netlink_describe(struct netlink_client *client, u64 load,
			       struct netlink_description *description);
void netlink_description_free(struct netlink_description *description);
struct error *netlink_symbols(struct netlink_client *client, u64 load, struct buffer *symbols);
/* Any size, within one text region. */
struct error *netlink_code(struct netlink_client *client, u64 load, u64 address, size_t size,
			   struct buffer *code);

/* Needs no recording. An address without a symbol is no error: its owner is KPROFX_OWNER_NONE. */
struct error *netlink_lookup(struct netlink_client *client, u64 address,
			     struct netlink_symbol *symbol);

#endif
