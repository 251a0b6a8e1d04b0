/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPROFX_LAYOUT_H
#define KPROFX_LAYOUT_H

#include <linux/list.h>

#include "doorbell.h"
#include "uapi/kprofx.h"

struct layout_event {
	struct list_head node;
	struct load *load; /* NULL in a gap */
	u64 sequence;
	u64 time;
	enum kprofx_layout_type type;
	u32 pid;
	u32 load_flags;
	bool has_init;
};

/**
 * struct layout_queue - a recording's layout events, guarded by layout_lock
 * @node: in the list of queues
 * @unread: events that wait for READ
 * @unacked: events that wait for ACK
 * @nr_events: on both lists
 * @sequence: of the newest event
 * @gap: needs no memory. While it is on a list, further events are dropped.
 * @doorbell: the recording's
 * @pid_ns: the recording's
 */
struct layout_queue {
	struct list_head node;
	struct list_head unread;
	struct list_head unacked;
	unsigned int nr_events;
	u64 sequence;
	struct layout_event gap;
	struct doorbell *doorbell;
	struct pid_namespace *pid_ns;
};

int layout_init(void);
void layout_exit(void);

void layout_queue_init(struct layout_queue *queue, struct doorbell *doorbell,
		       struct pid_namespace *pid_ns);
void layout_queue_destroy(struct layout_queue *queue);
int layout_queue_start(struct layout_queue *queue);

u64 layout_queue_watermark(struct layout_queue *queue, u64 *sequence);
bool layout_queue_read(struct layout_queue *queue, u64 sequence, struct kprofx_layout_event *to);
int layout_queue_ack(struct layout_queue *queue, u64 sequence);

#endif
