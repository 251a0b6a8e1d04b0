/* SPDX-License-Identifier: GPL-2.0 */
/* Answers ingest's questions by asking kprofx.ko, on the socket that the drain uses too. */
#ifndef RECORD_MODULE_SOURCE_H
#define RECORD_MODULE_SOURCE_H

#include <pthread.h>

#include "netlink/client.h"
#include "record/kallsyms_generated.h"

struct unacknowledged {
	u64 time_ns;
	u64 sequence;
};

struct module_source {
	struct kernel_source kernel;
	struct sideband *sideband;
	struct generated_listing generated; /* only ingest's thread uses it */
	int missed_doorbell; /* an eventfd, for a doorbell that came among the replies to a question */

	pthread_mutex_t lock; /* guards what follows */
	struct netlink_client *client;
	VEC(struct unacknowledged) layout_events;
};

/* Takes over @client. */
void module_source_init(struct module_source *source, struct netlink_client *client,
			struct sideband *sideband);
void module_source_free(struct module_source *source);

struct module_source *module_source_lock(struct module_source *source);
void module_source_unlock(struct module_source **source);

/* Declares @name, and holds the lock while it is in scope. */
#define MODULE_SOURCE_LOCKED(name, source) \
	CLEANUP(module_source_unlock) struct module_source *name = module_source_lock(source)

/* The module's clock, or 0. */
u64 module_source_now(struct module_source *source);

#endif
