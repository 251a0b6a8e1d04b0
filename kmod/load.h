/* SPDX-License-Identifier: GPL-2.0 */
/* Loads, and the copies that outlive their modules. All of it is guarded by layout_lock. */
#ifndef KPROFX_LOAD_H
#define KPROFX_LOAD_H

#include <linux/mutex.h>
#include <linux/timer.h>

#include "image.h"

/* In the order in which they are dropped at the byte cap. */
enum copy_kind {
	COPY_CORE_CODE,
	COPY_INIT_CODE,
	COPY_SYMBOLS,
	COPY_SECTIONS,
	NR_COPY_KINDS
};

/**
 * struct load - one stay of a module in the kernel
 * @node: in the list of loads, oldest first
 * @mod: NULL once it has left. It cannot be freed before that, because its GOING notifier has to
 *	take layout_lock, unless it is @pinned.
 * @pinned: it was found leaving, and may have had its GOING already. A reference to its kobject
 *	holds back the freeing of all but its section attributes.
 * @has_init: its init regions have not ended
 * @init_seen: when @init_timer last saw them
 * @init_timer: looks every jiffy, since nothing announces their end
 * @nr_events: queued layout events about it
 * @info: with every region that it was seen to have
 * @build_id: set once its sections have been read
 * @copies: of what the kernel has freed, or is about to
 */
struct load {
	struct list_head node;
	struct module *mod;
	bool pinned;
	bool has_init;
	u64 init_seen;
	struct timer_list init_timer;
	unsigned int nr_events;
	struct kprofx_load info;
	struct build_id build_id;
	struct blob *copies[NR_COPY_KINDS];
};

extern struct mutex layout_lock;
extern struct list_head loads;

struct load *load_create(struct module *mod, bool in_init, gfp_t gfp);
void load_destroy(struct load *load);
struct load *load_of_module(const struct module *mod);

void load_watch_init(struct load *load);
void load_unwatch_init(struct load *load);
void load_unpin(struct load *load);

void load_keep_init(struct load *load);
void load_keep_all(struct load *load);
void load_drop_copies(struct load *load);

/* For requests. These take the lock, and return a reference or an ERR_PTR(). */
struct blob *load_get_sections(u64 id, struct kprofx_load *info, struct build_id *build_id);
struct blob *load_get_symbols(u64 id);
int load_read_code(u64 id, u64 address, void *to, size_t size);

#endif
