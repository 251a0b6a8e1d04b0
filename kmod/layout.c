// SPDX-License-Identifier: GPL-2.0
/*
 * Turns the comings and goings of modules into layout events.
 *
 * Every event and every watermark takes its time under layout_lock, so no event can turn up later
 * that is older than a watermark. Loads are followed even while nothing records, because only
 * that tells a module in its exit function from one that is about to be freed.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/async.h>
#include <linux/kobject.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "compat/compat.h"
#include "compat/module.h"
#include "layout.h"
#include "load.h"
#include "pid.h"

static LIST_HEAD(queues);

static unsigned int queue_limit = 8192;
module_param(queue_limit, uint, 0644);
MODULE_PARM_DESC(queue_limit, "Layout events that a recording may leave unacknowledged");

/* When the layout was last brought up to date, and the time of the events that follow. */
static u64 layout_time;

/* Asks layout_unlock() for a look at init memory once the pending asynchronous work is done. */
static bool look_after_async;

/* Frees what no recording can ask for any more. */
static void load_trim(struct load *load)
{
	if (load->nr_events)
		return;
	if (!load->mod) {
		load_destroy(load);
	} else if (!load->has_init || list_empty(&queues)) {
		load_unwatch_init(load);
		load_drop_copies(load);
	}
}

static void queue_add(struct layout_queue *queue, enum kprofx_layout_type type, struct load *load,
		      u64 time, struct task_struct *task)
{
	struct layout_event *event = NULL;

	lockdep_assert_held(&layout_lock);
	if (!list_empty(&queue->gap.node))
		return;
	if (queue->nr_events < READ_ONCE(queue_limit))
		event = kmalloc(sizeof(*event), GFP_KERNEL);
	if (event) {
		event->load = load;
		event->type = type;
		event->pid = task ? pid_seen_from(task, PIDTYPE_TGID, queue->pid_ns) : KPROFX_NONE;
		event->load_flags = load->info.flags;
		event->has_init = load->has_init;
		load->nr_events++;
	} else {
		event = &queue->gap;
	}
	event->sequence = ++queue->sequence;
	event->time = time;
	list_add_tail(&event->node, &queue->unread);
	queue->nr_events++;

	/* After a gap, nothing has a name until the reader has answered. */
	if (type == KPROFX_LAYOUT_LIVE || type == KPROFX_LAYOUT_GOING || event == &queue->gap)
		doorbell_ring(queue->doorbell);
}

static void queue_remove(struct layout_queue *queue, struct layout_event *event)
{
	list_del_init(&event->node);
	queue->nr_events--;
	if (event == &queue->gap)
		return;
	event->load->nr_events--;
	load_trim(event->load);
	kfree(event);
}

static void announce(enum kprofx_layout_type type, struct load *load, u64 time,
		     struct task_struct *task)
{
	struct layout_queue *queue;

	list_for_each_entry(queue, &queues, node)
		queue_add(queue, type, load, time, task);
}

/* From here on, the loader may free the module's init memory at any moment. */
static void guard_init(struct load *load)
{
	if (list_empty(&queues) || !load->has_init || load->info.flags & KPROFX_LOAD_IN_INIT)
		return;
	load_keep_init(load);
	load_watch_init(load);
	look_after_async = true;
}

/* Of the loads whose init memory has gone unannounced, the one that was last seen first. */
static struct load *oldest_lost_init(void)
{
	struct load *load, *oldest = NULL;

	list_for_each_entry(load, &loads, node) {
		if (load->has_init && !compat_module_has_init(load->mod) &&
		    (!oldest || READ_ONCE(load->init_seen) < READ_ONCE(oldest->init_seen)))
			oldest = load;
	}
	return oldest;
}

/* Comes before every event, since the next module may already have another's init memory. */
static void layout_advance(void)
{
	u64 now = max(ktime_get_mono_fast_ns(), layout_time);
	struct load *load;

	lockdep_assert_held(&layout_lock);
	while ((load = oldest_lost_init())) {
		load_unwatch_init(load);
		load->has_init = false;
		layout_time = clamp(load->init_seen, layout_time, now);
		announce(KPROFX_LAYOUT_INIT_GONE, load, layout_time, NULL);
		load_trim(load);
	}
	layout_time = now;
}

/*
 * The loader frees init memory when all asynchronous work has ended, this included. So this sees
 * it in place after the module's own work, whose last jiffy the timer would miss.
 */
static void layout_look_after_async(void *data, async_cookie_t cookie)
{
	async_synchronize_cookie(cookie);
	mutex_lock(&layout_lock);
	/* With no recording left, layout_exit() may be under way. */
	if (!list_empty(&queues))
		layout_advance();
	mutex_unlock(&layout_lock);
}

/* Short of memory, async_schedule() makes a plain call, so it needs the lock dropped. */
static void layout_unlock(void)
{
	bool look = look_after_async;

	look_after_async = false;
	mutex_unlock(&layout_lock);
	if (look)
		async_schedule(layout_look_after_async, NULL);
}

static void layout_going(struct load *load, struct task_struct *task)
{
	announce(KPROFX_LAYOUT_GOING, load, layout_time, task);
	if (load->nr_events)
		load_keep_all(load);
	load_unwatch_init(load);
	load->has_init = false;
	load_unpin(load);
	load->mod = NULL;
	load_trim(load);
}

static void layout_change(struct module *mod, enum module_state change)
{
	struct load *load = load_of_module(mod);

	if (!load) {
		/* Without memory the module's addresses stay unknown, which is never wrong. */
		load = load_create(mod, change != MODULE_STATE_GOING, GFP_KERNEL);
		if (!load)
			return;
		announce(change == MODULE_STATE_COMING ? KPROFX_LAYOUT_COMING :
							 KPROFX_LAYOUT_PRESENT,
			 load, layout_time, current);
	}
	if (change == MODULE_STATE_LIVE) {
		load->info.flags &= ~KPROFX_LOAD_IN_INIT;
		announce(KPROFX_LAYOUT_LIVE, load, layout_time, current);
		guard_init(load);
	} else if (change == MODULE_STATE_GOING) {
		/* The loader is waiting for us, so its section attributes are still there. */
		load_unpin(load);
		layout_going(load, current);
	}
}

static int layout_notify(struct notifier_block *block, unsigned long change, void *mod)
{
	mutex_lock(&layout_lock);
	layout_advance();
	layout_change(mod, change);
	layout_unlock();
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = layout_notify };

static void release_pinned(struct work_struct *work);
static DECLARE_DELAYED_WORK(pinned_work, release_pinned);

/* Ours is the last reference to a pinned module once the loader is waiting to free it. */
static void release_pinned(struct work_struct *work)
{
	struct load *load, *next;

	mutex_lock(&layout_lock);
	layout_advance();
	list_for_each_entry_safe(load, next, &loads, node) {
		if (!load->pinned)
			continue;
		if (kref_read(&load->mod->mkobj.kobj.kref) == 1)
			layout_going(load, NULL);
		else
			queue_delayed_work(system_dfl_wq, &pinned_work, HZ / 10);
	}
	mutex_unlock(&layout_lock);
}

static int discover_module(struct module *mod, bool first_walk)
{
	enum module_state state = READ_ONCE(mod->state);
	bool leaving = state != MODULE_STATE_COMING && state != MODULE_STATE_LIVE;
	struct load *load;

	/* Later walks can find only what was still parsing its parameters during the first. */
	if ((!first_walk && state != MODULE_STATE_COMING) || load_of_module(mod))
		return 0;
	load = load_create(mod, state == MODULE_STATE_COMING, GFP_ATOMIC);
	if (!load)
		return -ENOMEM;
	if (!leaving)
		return 0;
	load->pinned = kobject_get_unless_zero(&mod->mkobj.kobj);
	if (load->pinned)
		queue_delayed_work(system_dfl_wq, &pinned_work, 0);
	else
		load->mod = NULL; /* as good as freed */
	return 0;
}

/* The list of modules is private, but sysfs keeps one too. */
static int layout_discover(bool first_walk)
{
	struct kset *kset = THIS_MODULE->mkobj.kobj.kset;
	struct list_head *known = loads.prev;
	struct load *load, *next;
	struct kobject *kobj;
	int err = 0;

	lockdep_assert_held(&layout_lock);
	spin_lock(&kset->list_lock);
	list_for_each_entry(kobj, &kset->list, entry) {
		struct module *mod = container_of(kobj, struct module_kobject, kobj)->mod;

		/* Built-in code has an entry and no module. */
		if (mod && !err)
			err = discover_module(mod, first_walk);
	}
	spin_unlock(&kset->list_lock);

	load = list_entry(known, struct load, node);
	list_for_each_entry_safe_continue(load, next, &loads, node) {
		if (load->mod)
			announce(KPROFX_LAYOUT_PRESENT, load, layout_time, NULL);
		else
			load_destroy(load);
	}
	return err;
}

static void queue_add_present(struct layout_queue *queue)
{
	struct load *load;

	list_for_each_entry(load, &loads, node) {
		if (!load->mod)
			continue;
		queue_add(queue, KPROFX_LAYOUT_PRESENT, load, layout_time, NULL);
		guard_init(load);
	}
}

void layout_queue_init(struct layout_queue *queue, struct doorbell *doorbell,
		       struct pid_namespace *pid_ns)
{
	INIT_LIST_HEAD(&queue->node);
	INIT_LIST_HEAD(&queue->unread);
	INIT_LIST_HEAD(&queue->unacked);
	INIT_LIST_HEAD(&queue->gap.node);
	queue->gap.type = KPROFX_LAYOUT_GAP;
	queue->gap.pid = KPROFX_NONE;
	queue->doorbell = doorbell;
	queue->pid_ns = pid_ns;
}

void layout_queue_destroy(struct layout_queue *queue)
{
	struct layout_event *event, *next_event;
	struct load *load, *next_load;

	mutex_lock(&layout_lock);
	list_del(&queue->node);
	list_splice(&queue->unread, &queue->unacked);
	list_for_each_entry_safe(event, next_event, &queue->unacked, node)
		queue_remove(queue, event);
	list_for_each_entry_safe(load, next_load, &loads, node)
		load_trim(load);
	mutex_unlock(&layout_lock);
}

int layout_queue_start(struct layout_queue *queue)
{
	int err;

	mutex_lock(&layout_lock);
	layout_advance();
	err = layout_discover(false);
	if (!err) {
		list_add(&queue->node, &queues);
		queue_add_present(queue);
	}
	layout_unlock();
	return err;
}

/* Returns the time now. The events up to *@sequence are all that will ever be older. */
u64 layout_queue_watermark(struct layout_queue *queue, u64 *sequence)
{
	u64 watermark;

	mutex_lock(&layout_lock);
	layout_advance();
	watermark = layout_time;
	*sequence = queue->sequence;
	mutex_unlock(&layout_lock);
	return watermark;
}

static void event_export(const struct layout_event *event, struct kprofx_layout_event *to)
{
	bool hide_init = event->type == KPROFX_LAYOUT_PRESENT && !event->has_init;
	struct kprofx_load *info = &to->load;

	*to = (struct kprofx_layout_event){
		.sequence = event->sequence,
		.time = event->time,
		.type = event->type,
		.pid = event->pid,
	};
	if (!event->load)
		return;
	*info = event->load->info;
	info->flags = event->load_flags;
	/* Init regions come last. */
	while (hide_init && info->nr_regions &&
	       info->regions[info->nr_regions - 1].flags & KPROFX_MEM_INIT)
		info->regions[--info->nr_regions] = (struct kprofx_region){};
}

/* Hands out the oldest unread event, unless it is newer than @sequence. */
bool layout_queue_read(struct layout_queue *queue, u64 sequence, struct kprofx_layout_event *to)
{
	struct layout_event *event;
	bool found;

	mutex_lock(&layout_lock);
	event = list_first_entry_or_null(&queue->unread, struct layout_event, node);
	found = event && event->sequence <= sequence;
	if (found) {
		event_export(event, to);
		list_move_tail(&event->node, &queue->unacked);
	}
	mutex_unlock(&layout_lock);
	return found;
}

/* Fails with -ERANGE for an event that has not been read. */
int layout_queue_ack(struct layout_queue *queue, u64 sequence)
{
	struct layout_event *event, *next;
	bool had_gap;

	mutex_lock(&layout_lock);
	event = list_first_entry_or_null(&queue->unread, struct layout_event, node);
	if (sequence > (event ? event->sequence - 1 : queue->sequence)) {
		mutex_unlock(&layout_lock);
		return -ERANGE;
	}
	/* While the gap is still there, so that nothing is announced ahead of its PRESENT. */
	layout_advance();
	had_gap = !list_empty(&queue->gap.node);
	list_for_each_entry_safe(event, next, &queue->unacked, node) {
		if (event->sequence > sequence)
			break;
		queue_remove(queue, event);
	}
	if (had_gap && list_empty(&queue->gap.node))
		queue_add_present(queue);
	layout_unlock();
	return 0;
}

/* The notifier comes first, so that a module is seen twice rather than not at all. */
int __init layout_init(void)
{
	int err;

	if (!image_sections_readable()) {
		pr_err("this kernel keeps module sections in an unknown way; update kprofx\n");
		return -EOPNOTSUPP;
	}
	err = register_module_notifier(&module_notifier);
	if (err)
		return err;
	mutex_lock(&layout_lock);
	err = layout_discover(true);
	mutex_unlock(&layout_lock);
	if (err)
		layout_exit();
	return err;
}

/* Without the notifier modules may be freed, so it goes after all else that looks at them. */
void layout_exit(void)
{
	struct load *load, *next;

	cancel_delayed_work_sync(&pinned_work);
	unregister_module_notifier(&module_notifier);
	/* Only now can the notifier schedule no more. */
	async_synchronize_full();
	list_for_each_entry_safe(load, next, &loads, node)
		load_destroy(load);
}
