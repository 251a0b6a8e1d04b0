// SPDX-License-Identifier: GPL-2.0
/* The sampler that kprofx.ko drives: turns what it reads over netlink into inputs. */
#include <errno.h>
#include <libkmod.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "base/file.h"
#include "base/map.h"
#include "record/events_hybrid.h"
#include "record/module_source.h"
#include "record/sysfs_pmu.h"

struct module_sampler {
	struct sampler sampler;
	struct module_source source;
	const struct sampling *sampling;
	struct event_parts parts; /* the module's events */
	struct netlink_batch read;
	struct map ring_totals; /* of struct kprofx_ring_stats, as last read */
};

DEFINE_CLEANUP(struct kmod_ctx *, kmod_unref)
DEFINE_CLEANUP(struct kmod_list *, kmod_module_unref_list)
DEFINE_CLEANUP(struct kmod_module *, kmod_module_unref)

static struct module_sampler *module_of(struct sampler *sampler)
{
	return container_of(sampler, struct module_sampler, sampler);
}

static u64 module_now(struct sampler *sampler)
{
	return module_source_now(&module_of(sampler)->source);
}

static struct error *module_start(struct sampler *sampler, const struct sampling *sampling)
{
	static const enum kprofx_chains chains[] = {
		[CALL_GRAPH_NONE] = KPROFX_CHAINS_NONE,
		[CALL_GRAPH_KERNEL] = KPROFX_CHAINS_KERNEL,
		[CALL_GRAPH_FP] = KPROFX_CHAINS_USER_FP,
		[CALL_GRAPH_DWARF] = KPROFX_CHAINS_USER_STACK,
	};
	MODULE_SOURCE_LOCKED(source, &module_of(sampler)->source);
	struct event_parts *parts = &module_of(sampler)->parts;
	AUTO_VEC(struct netlink_event) events = {};

	module_of(sampler)->sampling = sampling;
	events_split(&sampling->events, SYSFS_PMU_DIR, event_can_sample, parts);
	vec_for_each(part, &parts->all) {
		const struct event_spec *spec = &sampling->events.at[part->event];

		vec_push(&events, (struct netlink_event){
					  .name = spec->name,
					  .type = part->type,
					  .config = part->config,
					  .config1 = spec->config1,
					  .config2 = spec->config2,
					  .frequency = min(spec->frequency, UINT32_MAX),
					  .period = spec->period,
					  .exclude_user = spec->exclude_user,
					  .exclude_kernel = spec->exclude_kernel,
					  .cpus = part->cpus,
				  });
	}
	return netlink_start(source->client,
			     &(struct netlink_start){
				     .events = events.at,
				     .nr_events = events.len,
				     .cpus = sampling->target.cpus,
				     .tasks = sampling->target.tids,
				     .on_exec = sampling->target.from_exec,
				     .ring_size = sampling->ring_size,
				     .chains = chains[sampling->call_graph],
				     .stack_size = sampling->call_graph == CALL_GRAPH_DWARF ?
							   sampling->stack_copy_size :
							   0,
			     });
}

static u32 sample_flags(u32 module_flags)
{
	static const u32 pairs[][2] = {
		{ KPROFX_SAMPLE_USER, SAMPLE_USER },
		{ KPROFX_SAMPLE_KERNEL_CUT, SAMPLE_KERNEL_CUT },
		{ KPROFX_SAMPLE_NO_CALLER, SAMPLE_MISSING_CALLER },
		{ KPROFX_SAMPLE_USER_CUT, SAMPLE_USER_CUT },
		{ KPROFX_SAMPLE_IN_EXEC, SAMPLE_IN_EXEC },
		{ KPROFX_SAMPLE_COMPAT, SAMPLE_COMPAT },
	};
	u32 flags = 0;

	for (size_t i = 0; module_flags && i < ARRAY_SIZE(pairs); i++)
		flags |= module_flags & pairs[i][0] ? pairs[i][1] : 0;
	return flags;
}

/* In the capture. */
static u32 event_id(const struct module_sampler *module, const struct kprofx_ring_id *ring)
{
	return ring->event < module->parts.all.len ? module->parts.all.at[ring->event].event + 1 :
						     0;
}

static void sample_add(struct batch *batch, u32 cpu, u32 event, const struct kprofx_sample *sample)
{
	size_t data_size = kprofx_sample_size(sample) - sizeof(*sample);
	struct sample_input *input =
		batch_reserve(batch, INPUT_SAMPLE, sample->time, sizeof(*input) + data_size);

	_Static_assert(KPROFX_NONE == PID_NONE && KPROFX_CHAIN_INTERRUPTED == CHAIN_INTERRUPTED,
		       "copied as they are");
	*input = (struct sample_input){
		.period = sample->period,
		.cpu = cpu,
		.event = event,
		.pid = sample->pid,
		.tid = sample->tid,
		.flags = sample_flags(sample->flags),
		.kernel_depth = sample->nr_kernel,
		.user_depth = sample->nr_user,
		.register_count = sample->nr_regs,
		.stack_size = sample->nr_stack * sizeof(u64),
	};
	memcpy(input->words, sample->data, data_size);
}

static bool has_init_text(const struct kprofx_load *load)
{
	for (size_t i = 0; i < load->nr_regions; i++)
		if (load->regions[i].flags & KPROFX_MEM_INIT)
			return true;
	return false;
}

static void layout_add(struct batch *batch, const struct kprofx_layout_event *event)
{
	static const enum input_kind kinds[] = {
		[KPROFX_LAYOUT_PRESENT] = INPUT_MODULE_FOUND,
		[KPROFX_LAYOUT_COMING] = INPUT_MODULE_COMING,
		[KPROFX_LAYOUT_LIVE] = INPUT_MODULE_LIVE,
		[KPROFX_LAYOUT_INIT_GONE] = INPUT_MODULE_INIT_GONE,
		[KPROFX_LAYOUT_GOING] = INPUT_MODULE_GOING,
	};
	struct layout_input *input;

	if (event->type >= ARRAY_SIZE(kinds)) {
		batch_add(batch, INPUT_MODULE_GAP, event->time, 0);
		batch_loss(batch, (struct loss_input){ LOSS_LAYOUT_GAP, CPU_NONE, .count = 1 });
		return;
	}
	input = batch_add(batch, kinds[event->type], event->time, sizeof(*input));
	input->load = event->load.id;
	input->pid = event->pid;
	input->in_init = event->type == KPROFX_LAYOUT_PRESENT ?
				 has_init_text(&event->load) :
				 event->load.flags & KPROFX_LOAD_IN_INIT;
}

static void losses_add(struct module_sampler *module, struct batch *batch,
		       const struct kprofx_ring_stats *now)
{
	u32 cpu = now->ring.cpu, event = event_id(module, &now->ring);
	struct map_entry *entry =
		map_insert(&module->ring_totals, map_key_pair(now->ring.event, cpu));
	struct kprofx_ring_stats *before = entry->pointer ?: xcalloc(1, sizeof(*before));

	batch_loss(batch,
		   (struct loss_input){ LOSS_RING_FULL, cpu, event, now->lost - before->lost });
	batch_loss(batch, (struct loss_input){ LOSS_TIMER_LATE, cpu, event,
					       now->skipped - before->skipped });
	batch_loss(batch, (struct loss_input){ LOSS_THROTTLED, cpu, event,
					       now->throttled - before->throttled });
	if (now->error && now->hotplugs != before->hotplugs && event)
		batch_warn(batch, "CPU %u came online and cannot sample %s: %s", cpu,
			   module->sampling->events.at[event - 1].name, strerror(now->error));
	*before = *now;
	entry->pointer = before;
}

static struct error *module_drain(struct sampler *sampler, struct batch *batch, u64 *watermark_ns)
{
	struct module_sampler *module = module_of(sampler);
	MODULE_SOURCE_LOCKED(source, &module->source);
	struct netlink_batch *read = &module->read;
	eventfd_t rings;

	eventfd_read(source->missed_doorbell, &rings);
	TRY(netlink_read(source->client, read));
	*watermark_ns = read->watermark;
	batch_move(batch, &module->parts.warnings);
	/* Layouts go first: one holds for the samples of its own nanosecond. */
	vec_for_each(event, &read->layouts) {
		layout_add(batch, event);
		vec_push(&source->layout_events,
			 (struct unacknowledged){ event->time, event->sequence });
	}
	vec_for_each(run, &read->runs)
		netlink_run_for_each(sample, read, run)
			sample_add(batch, run->ring.cpu, event_id(module, &run->ring), sample);
	vec_for_each(stats, &read->stats)
		losses_add(module, batch, stats);
	return NULL;
}

static struct error *module_stop(struct sampler *sampler)
{
	MODULE_SOURCE_LOCKED(source, &module_of(sampler)->source);

	return netlink_stop(source->client);
}

static struct error *module_count(struct sampler *sampler, size_t index, struct event *event)
{
	struct module_sampler *module = module_of(sampler);
	MODULE_SOURCE_LOCKED(source, &module->source);
	CLEANUP(vec_free) struct netlink_counts rows = {};

	TRY(netlink_counts(source->client, &rows));
	vec_for_each(row, &rows) {
		if (event_id(module, &row->stats.ring) != index + 1)
			continue;
		event->count += row->value;
		event->running_ns += row->running;
		/* Each part of a task's event is enabled all the time, whatever core it runs on. */
		if (row->stats.ring.cpu != KPROFX_NONE)
			event->enabled_ns += row->enabled;
		else if (!module->parts.all.at[row->stats.ring.event].leaves_cpus_out)
			event->enabled_ns = max(event->enabled_ns, (u64)row->enabled);
	}
	event->enabled_ns = max(event->enabled_ns, event->running_ns);
	return NULL;
}

static void module_close(struct sampler *sampler)
{
	struct module_sampler *module = module_of(sampler);

	close_p(&sampler->doorbell);
	module_source_free(&module->source);
	netlink_batch_free(&module->read);
	event_parts_free(&module->parts);
	map_for_each(entry, &module->ring_totals)
		free(entry->pointer);
	map_free(&module->ring_totals);
	free(module);
}

static const struct sampler_ops ops = {
	.now = module_now,
	.start = module_start,
	.drain = module_drain,
	.stop = module_stop,
	.count = module_count,
	.close = module_close,
};

static struct error *module_insert(void)
{
	CLEANUP(kmod_unref_p) struct kmod_ctx *kmod = kmod_new(NULL, NULL);
	CLEANUP(kmod_module_unref_list_p) struct kmod_list *found = NULL;
	CLEANUP(kmod_module_unref_p) struct kmod_module *module = NULL;
	int result;

	if (kmod)
		kmod_set_log_priority(kmod, 0);
	if (!kmod || kmod_module_new_from_lookup(kmod, KPROFX_GENL_NAME, &found) < 0 || !found)
		return error_new(
			ENOENT,
			"kprofx.ko is neither loaded nor installed; load it with 'sudo insmod kprofx.ko'");
	module = kmod_module_get_module(found);
	result = kmod_module_probe_insert_module(module, KMOD_PROBE_APPLY_BLACKLIST, NULL, NULL,
						 NULL, NULL);
	if (!result)
		return NULL;
	if (result > 0)
		return error_new(ENOENT,
				 "kprofx.ko is blacklisted; load it with 'sudo modprobe kprofx'");
	if (result == -EPERM && geteuid())
		return error_new(EPERM,
				 "kprofx.ko is not loaded, and only root can load it; use sudo");
	return error_new(
		-result,
		"kprofx.ko cannot be loaded: %s; see dmesg, and sign it if Secure Boot is on",
		strerror(-result));
}

static struct error *module_connect(struct netlink_client **client)
{
	struct error *error = netlink_open(client);

	if (!error || error->code != ENOENT)
		return error;
	error_free(error);
	TRY(module_insert());
	return netlink_open(client);
}

struct error *module_sampler_open(struct sideband *sideband, struct sampler **result)
{
	struct epoll_event readable = { .events = EPOLLIN };
	struct module_sampler *module;
	struct netlink_client *client;
	int doorbell;

	TRY(module_connect(&client));
	module = xcalloc(1, sizeof(*module));
	module_source_init(&module->source, client, sideband);
	doorbell = epoll_create1(EPOLL_CLOEXEC);
	module->sampler = (struct sampler){
		.ops = &ops,
		.name = "module",
		.module_version = netlink_module_version(client),
		.kernel = &module->source.kernel,
		.doorbell = doorbell,
	};
	if (epoll_ctl(doorbell, EPOLL_CTL_ADD, netlink_fd(client), &readable) ||
	    epoll_ctl(doorbell, EPOLL_CTL_ADD, module->source.missed_doorbell, &readable)) {
		struct error *error = error_errno("cannot wait for kprofx.ko");

		module_close(&module->sampler);
		return error_remedy(error, "raise the limit on open files");
	}
	*result = &module->sampler;
	return NULL;
}
