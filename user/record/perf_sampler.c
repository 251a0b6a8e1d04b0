// SPDX-License-Identifier: GPL-2.0
/* Samples through perf_event_open(), with whatever privilege the kernel grants the user. */
#include <errno.h>
#include <sys/epoll.h>
#include <sys/stat.h>

#include "base/file.h"
#include "record/events_hybrid.h"
#include "record/perf_clock.h"
#include "record/perf_input.h"
#include "record/perf_set.h"
#include "record/sysfs_kernel.h"

/* A record is stamped before it is visible, and a host can stall a virtual CPU in between. */
#define WATERMARK_LAG_NS (250 * NSEC_PER_MSEC)
#define SAMPLE_FIELDS_MAX 512 /* bytes besides the chain and the stack */
#define INITIAL_PID_NAMESPACE 0xeffffffc /* its inode number */

struct perf_sampler {
	struct sampler sampler;
	u64 clock_offset_ns;
	struct perf_set set;
	struct perf_sample_source source;
	struct perf_interrupts interrupts;
	bool sees_kernel, stopped;
	struct batch *batch; /* during a drain */
	struct batch early; /* what there is to say before the first drain */
};

static struct perf_sampler *perf_of(struct sampler *sampler)
{
	return container_of(sampler, struct perf_sampler, sampler);
}

static u64 perf_now(struct sampler *sampler)
{
	return perf_clock_now(perf_of(sampler)->clock_offset_ns);
}

static void on_record(struct perf_set *set, const struct perf_record *record)
{
	struct perf_sampler *perf = container_of(set, struct perf_sampler, set);

	perf->source.event = perf_set_event_of(set, record) + 1;
	perf_input_sample(perf->batch, &perf->source, record);
}

static void on_lost(struct perf_set *set, u32 cpu, size_t event, u64 count, u64 since_ns)
{
	batch_loss(container_of(set, struct perf_sampler, set)->batch,
		   (struct loss_input){ LOSS_RING_FULL, cpu, event + 1, count });
}

static u64 kernel_setting(const char *name, u64 otherwise)
{
	AUTO_FREE char *text = file_read_line("/proc/sys/kernel/%s", name);

	return text ? strtoull(text, NULL, 10) : otherwise;
}

static u64 unwinding_registers(const struct abi *abi)
{
	u64 mask = 1ULL << abi->sampled_pc;

	for (size_t i = 0; i < abi->register_count; i++)
		if (abi->registers[i].sampled_as >= 0)
			mask |= 1ULL << abi->registers[i].sampled_as;
	return mask;
}

/* The part of the attributes that fixes the record's format, and is the same for all events. */
static struct perf_event_attr format_for(const struct sampling *sampling, const struct abi *abi)
{
	struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_PERIOD |
			       (sampling->events.len > 1 ? PERF_SAMPLE_IDENTIFIER : 0),
		.enable_on_exec = sampling->target.from_exec,
	};

	if (sampling->call_graph == CALL_GRAPH_NONE)
		return attr;
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.sample_max_stack =
		min(kernel_setting("perf_event_max_stack", PERF_MAX_STACK_DEPTH), (u64)UINT16_MAX);
	attr.exclude_callchain_user = sampling->call_graph != CALL_GRAPH_FP;
	if (!abi)
		return attr;
	attr.sample_type |= PERF_SAMPLE_REGS_USER;
	attr.sample_regs_user = 1ULL << abi->sampled_pc;
	if (sampling->call_graph == CALL_GRAPH_DWARF) {
		attr.sample_type |= PERF_SAMPLE_STACK_USER;
		attr.sample_regs_user = unwinding_registers(abi);
		/* A record's size has 16 bits. */
		attr.sample_stack_user =
			min(sampling->stack_copy_size, (u32)UINT16_MAX) / sizeof(u64) * sizeof(u64);
	}
	return attr;
}

static void add_event(struct perf_sampler *perf, const struct event_spec *spec,
		      struct perf_event_attr attr)
{
	u64 highest = kernel_setting("perf_event_max_sample_rate", spec->frequency);

	attr.type = spec->type;
	attr.config = spec->config;
	attr.config1 = spec->config1;
	attr.config2 = spec->config2;
	attr.exclude_user = spec->exclude_user;
	attr.exclude_kernel = attr.exclude_callchain_kernel = spec->exclude_kernel;
	attr.freq = !!spec->frequency;
	attr.sample_period = spec->frequency ? min(spec->frequency, highest) : spec->period;
	vec_push(&perf->set.events, (struct perf_set_event){ .attr = attr, .name = spec->name });
}

/* Settles for user space where the kernel is out of bounds, unless only the kernel was wanted. */
static struct error *open_as_allowed(struct perf_sampler *perf, bool all_tasks)
{
	struct error *error = perf_set_open(&perf->set);

	if (!error || error->code != EACCES)
		return perf_explain_refusal(error, all_tasks);
	vec_for_each(event, &perf->set.events) {
		if (event->attr.exclude_user)
			return error_remedy(
				error,
				"to sample the kernel use sudo, or lower kernel.perf_event_paranoid to 1");
		event->attr.exclude_kernel = event->attr.exclude_callchain_kernel = 1;
	}
	error_free(error);
	TRY(perf_explain_refusal(perf_set_open(&perf->set), all_tasks));
	batch_warn(
		&perf->early,
		"only user space is sampled; for the kernel too, use sudo or lower kernel.perf_event_paranoid to 1");
	return NULL;
}

static void warn_of_refusing_cpus(struct perf_sampler *perf, const struct perf_set_event *event)
{
	const struct number_list *cpus = &event->refusing_cpus;
	AUTO_BUFFER list = {};

	for (size_t first = 0, last; first < cpus->len; first = last + 1) {
		AUTO_FREE char *range = NULL;

		for (last = first; number_list_has(cpus, cpus->at[last] + 1);)
			last++;
		range = last > first ? xasprintf(",%u-%u", cpus->at[first], cpus->at[last]) :
				       xasprintf(",%u", cpus->at[first]);
		buffer_put(&list, range, strlen(range));
	}
	vec_push(&list, '\0');
	if (cpus->len)
		batch_warn(&perf->early, EVENT_LEAVES_OUT_CPUS, event->name, list.at + 1);
}

static struct error *perf_start(struct sampler *sampler, const struct sampling *sampling)
{
	struct perf_sampler *perf = perf_of(sampler);
	struct perf_event_attr format = format_for(sampling, perf->source.abi);
	struct perf_set *set = &perf->set;

	set->events.len = 0;
	vec_for_each(spec, &sampling->events)
		add_event(perf, spec, format);
	set->only_cpus = &sampling->target.cpus;
	set->tids = &sampling->target.tids;
	set->ring_size = sampling->ring_size;
	set->largest_record = SAMPLE_FIELDS_MAX + format.sample_max_stack * sizeof(u64) +
			      format.sample_stack_user;
	perf->source.attr = &set->events.at[0].attr;

	/* A module owns its addresses only from when it is found. */
	vec_for_each(spec, &sampling->events)
		if (!spec->exclude_kernel)
			sysfs_kernel_begin(sampler->kernel, &perf->early);
	TRY(open_as_allowed(perf, !sampling->target.tids.len));

	vec_for_each(event, &set->events) {
		if (event->attr.sample_freq < sampling->events.at[event - set->events.at].frequency)
			batch_warn(
				&perf->early,
				"%s is sampled at only %llu Hz; raise kernel.perf_event_max_sample_rate for more",
				event->name, event->attr.sample_freq);
		warn_of_refusing_cpus(perf, event);
		perf->sees_kernel |= !event->attr.exclude_kernel;
	}
	if (perf->sees_kernel && !sampler->kernel->text_start)
		batch_warn(
			&perf->early,
			"the kernel hides its addresses, so its samples have no names; use sudo, with kernel.kptr_restrict below 2");
	else if (perf->sees_kernel && geteuid() && !access("/proc/modules", F_OK))
		batch_warn(&perf->early,
			   "only root may read where modules are, so their samples have no names");
	return NULL;
}

static struct error *perf_drain(struct sampler *sampler, struct batch *batch, u64 *watermark_ns)
{
	struct perf_sampler *perf = perf_of(sampler);
	u64 now_ns = perf_now(sampler);

	*watermark_ns = perf->stopped ? now_ns : now_ns - min(now_ns, WATERMARK_LAG_NS);
	batch_move(batch, &perf->early);
	if (perf->sees_kernel)
		sysfs_kernel_poll(sampler->kernel, batch);
	perf->batch = batch;
	if (!perf->stopped)
		perf_set_follow_hotplug(&perf->set);
	perf_set_clear_doorbell(&perf->set);
	perf_set_drain(&perf->set);
	return NULL;
}

static struct error *perf_stop(struct sampler *sampler)
{
	perf_set_disable(&perf_of(sampler)->set);
	perf_of(sampler)->stopped = true;
	return NULL;
}

static struct error *perf_count(struct sampler *sampler, size_t index, struct event *event)
{
	struct perf_totals totals = perf_set_totals(&perf_of(sampler)->set, index);

	event->count = totals.count;
	event->enabled_ns = totals.enabled_ns;
	event->running_ns = totals.running_ns;
	return NULL;
}

static void perf_close(struct sampler *sampler)
{
	struct perf_sampler *perf = perf_of(sampler);

	perf_set_close(&perf->set);
	vec_free(&perf->set.events);
	vec_free(&perf->early);
	perf_interrupts_free(&perf->interrupts);
	sysfs_kernel_destroy(sampler->kernel);
	close(sampler->doorbell);
	free(perf);
}

static bool in_pid_namespace(void)
{
	struct stat status;

	return !stat("/proc/self/ns/pid", &status) && status.st_ino != INITIAL_PID_NAMESPACE;
}

struct error *perf_sampler_open(struct sideband *sideband, struct sampler **result)
{
	static const struct sampler_ops ops = {
		.now = perf_now,
		.start = perf_start,
		.drain = perf_drain,
		.stop = perf_stop,
		.count = perf_count,
		.close = perf_close,
	};
	static const struct perf_set_ops set_ops = { on_record, on_lost };
	struct perf_sampler *perf;
	u64 clock_offset_ns;

	TRY(perf_explain_refusal(perf_clock_measure(&clock_offset_ns), false));
	perf = xcalloc(1, sizeof(*perf));
	perf->clock_offset_ns = clock_offset_ns;
	perf->sampler = (struct sampler){
		.ops = &ops,
		.name = "perf",
		.kernel = sysfs_kernel_create(sideband, &perf->sampler),
		.doorbell = epoll_create1(EPOLL_CLOEXEC),
	};
	perf->set = (struct perf_set){ .ops = &set_ops, .doorbell = perf->sampler.doorbell };
	perf->source.abi = arch_host() ? abi_of_task(arch_host(), false) : NULL;
	perf->interrupts.kernel = perf->sampler.kernel;
	perf->source.interrupts = &perf->interrupts;
	perf->source.hides_tasks = in_pid_namespace();
	*result = &perf->sampler;
	return NULL;
}
