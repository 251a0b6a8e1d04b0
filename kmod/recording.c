// SPDX-License-Identifier: GPL-2.0
/* The life of a recording, from START to the closing of its socket. */
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>
#include <net/sock.h>

#include "access.h"
#include "compat/compat.h"
#include "recording.h"

static LIST_HEAD(recordings);
static DEFINE_SPINLOCK(recordings_lock);

/* Held throughout a start, so that the list need only hold recordings that have begun. */
static DEFINE_MUTEX(start_lock);

static enum cpuhp_state hotplug_state;

static void recording_resume_cpus(struct work_struct *work)
{
	struct recording *rec = container_of(work, struct recording, hotplug_work);
	unsigned int cpu, i;

	mutex_lock(&rec->lock);
	for_each_possible_cpu(cpu) {
		if (!cpumask_test_and_clear_cpu(cpu, rec->came_online) || !rec->sampling)
			continue;
		for (i = 0; i < rec->nr_sets; i++)
			counter_set_resume(&rec->sets[i], cpu);
	}
	mutex_unlock(&rec->lock);
	doorbell_ring(&rec->doorbell);
}

/* Creating a counter may take the hotplug lock, which is held here. */
static int recording_cpu_online(unsigned int cpu, struct hlist_node *node)
{
	struct recording *rec = container_of(node, struct recording, hotplug_node);

	cpumask_set_cpu(cpu, rec->came_online);
	queue_work(system_dfl_wq, &rec->hotplug_work);
	return 0;
}

/*
 * The caller describes the events in the counter sets, and then starts or destroys it. Returns an
 * ERR_PTR() on failure.
 */
struct recording *recording_create(const struct sk_buff *request, unsigned int nr_sets,
				   struct netlink_ext_ack *extack)
{
	struct recording *rec;
	bool allocated;
	unsigned int i;

	/* Requests hold no reference, and go on arriving after rmmod has found none. */
	if (!try_module_get(THIS_MODULE))
		return ERR_PTR(
			refuse(extack, -ENOENT, "kprofx.ko is being removed; load it again"));
	rec = kvzalloc(struct_size(rec, sets, nr_sets), GFP_KERNEL);
	if (!rec) {
		module_put(THIS_MODULE);
		return ERR_PTR(refuse_no_memory(extack));
	}
	rec->sock = NETLINK_CB(request).sk;
	sock_hold(rec->sock);
	rec->pid_ns = get_pid_ns(task_active_pid_ns(current));
	doorbell_init(&rec->doorbell, sock_net(rec->sock), NETLINK_CB(request).portid);
	layout_queue_init(&rec->layouts, &rec->doorbell, rec->pid_ns);
	INIT_WORK(&rec->hotplug_work, recording_resume_cpus);
	mutex_init(&rec->lock);
	rec->nr_sets = nr_sets;

	allocated = zalloc_cpumask_var(&rec->came_online, GFP_KERNEL);
	for (i = 0; i < nr_sets; i++) {
		struct counter_set *set = &rec->sets[i];

		set->index = i;
		set->sampler.doorbell = &rec->doorbell;
		set->sampler.pid_ns = rec->pid_ns;
		allocated &= zalloc_cpumask_var(&set->cpus, GFP_KERNEL);
	}
	if (!allocated || cpuhp_state_add_instance_nocalls(hotplug_state, &rec->hotplug_node)) {
		recording_destroy(rec);
		return ERR_PTR(refuse_no_memory(extack));
	}
	return rec;
}

/* All that rings the doorbell goes before it, and all that writes to the rings before them. */
void recording_destroy(struct recording *rec)
{
	unsigned int i;

	if (!hlist_unhashed(&rec->hotplug_node))
		cpuhp_state_remove_instance_nocalls(hotplug_state, &rec->hotplug_node);
	cancel_work_sync(&rec->hotplug_work);
	recording_stop(rec);
	layout_queue_destroy(&rec->layouts);
	doorbell_destroy(&rec->doorbell);

	for (i = 0; i < rec->nr_sets; i++)
		counter_set_free(&rec->sets[i]);
	free_cpumask_var(rec->came_online);
	mutex_destroy(&rec->lock);
	put_pid_ns(rec->pid_ns);
	sock_put(rec->sock);
	kvfree(rec);
	module_put(THIS_MODULE);
}

static int check_room_for(const struct sock *sock, struct netlink_ext_ack *extack)
{
	const struct recording *rec;
	unsigned int count = 0;
	bool has_one = false;

	lockdep_assert_held(&start_lock);
	spin_lock(&recordings_lock);
	list_for_each_entry(rec, &recordings, node) {
		has_one |= rec->sock == sock;
		count++;
	}
	spin_unlock(&recordings_lock);

	if (has_one)
		return refuse(extack, -EALREADY, "this socket has a recording; open another");
	if (count >= KPROFX_MAX_RECORDINGS)
		return refuse(extack, -EUSERS, "too many recordings are running; end one");
	return 0;
}

static int start_counters(struct recording *rec, const struct recording_target *target,
			  struct netlink_ext_ack *extack)
{
	struct counter_set *set;
	int err = 0;

	mutex_lock(&rec->lock);
	for (set = rec->sets; !err && set < rec->sets + rec->nr_sets; set++) {
		if (target->tids)
			err = counter_set_start_tasks(set, target->tids, target->nr_tids, extack);
		else
			err = counter_set_start_cpus(set, target->all_cpus, extack);
	}
	rec->sampling = !err;
	mutex_unlock(&rec->lock);
	return err;
}

/* On success the recording is its socket's. Layouts start first: no sample is older. */
int recording_start(struct recording *rec, const struct recording_target *target,
		    struct netlink_ext_ack *extack)
{
	int err;

	mutex_lock(&start_lock);
	err = check_room_for(rec->sock, extack);
	if (!err && layout_queue_start(&rec->layouts))
		err = refuse_no_memory(extack);
	if (!err)
		err = start_counters(rec, target, extack);
	if (!err) {
		spin_lock(&recordings_lock);
		list_add(&rec->node, &recordings);
		spin_unlock(&recordings_lock);
	}
	mutex_unlock(&start_lock);
	return err;
}

void recording_stop(struct recording *rec)
{
	unsigned int i;

	mutex_lock(&rec->lock);
	rec->sampling = false;
	for (i = 0; i < rec->nr_sets; i++)
		counter_set_stop(&rec->sets[i]);
	mutex_unlock(&rec->lock);
}

/* The recording of the sender's socket, if the sender may use the module; else an ERR_PTR(). */
struct recording *recording_of(const struct sk_buff *request, struct netlink_ext_ack *extack)
{
	struct recording *rec, *found = NULL;
	int err = access_check(request, extack);

	if (err)
		return ERR_PTR(err);
	spin_lock(&recordings_lock);
	list_for_each_entry(rec, &recordings, node) {
		if (rec->sock == NETLINK_CB(request).sk)
			found = rec;
	}
	spin_unlock(&recordings_lock);
	return found ?:
		       ERR_PTR(refuse(extack, -ENOTCONN,
				      "this socket has no recording; start one"));
}

static int recording_socket_closed(struct notifier_block *block, unsigned long action, void *data)
{
	const struct netlink_notify *closed = data;
	struct recording *rec, *found = NULL;

	if (action != NETLINK_URELEASE || closed->protocol != NETLINK_GENERIC)
		return NOTIFY_DONE;

	spin_lock(&recordings_lock);
	list_for_each_entry(rec, &recordings, node) {
		if (rec->doorbell.portid == closed->portid &&
		    net_eq(rec->doorbell.net, closed->net) && sock_flag(rec->sock, SOCK_DEAD)) {
			list_del(&rec->node);
			found = rec;
			break;
		}
	}
	spin_unlock(&recordings_lock);

	/* This may drop the last module reference, but recording_exit() waits for our return. */
	if (found)
		recording_destroy(found);
	return NOTIFY_DONE;
}

static struct notifier_block socket_notifier = { .notifier_call = recording_socket_closed };

int __init recording_init(void)
{
	int ret;

	ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "kprofx:online", recording_cpu_online,
				      NULL);
	if (ret < 0)
		return ret;
	hotplug_state = ret;
	ret = netlink_register_notifier(&socket_notifier);
	if (ret)
		cpuhp_remove_multi_state(hotplug_state);
	return ret;
}

void recording_exit(void)
{
	netlink_unregister_notifier(&socket_notifier);
	cpuhp_remove_multi_state(hotplug_state);
}
