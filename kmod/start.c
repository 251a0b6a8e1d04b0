// SPDX-License-Identifier: GPL-2.0
/* KPROFX_CMD_START: from attributes to a recording. */
#include <linux/sizes.h>

#include "access.h"
#include "netlink.h"
#include "recording.h"

#define DEFAULT_RING_SIZE SZ_512K
#define DEFAULT_STACK_SIZE SZ_8K

static int validate_list(const struct nlattr *attr, struct netlink_ext_ack *extack)
{
	if (!nla_len(attr) || nla_len(attr) % sizeof(u32))
		return refuse(extack, -EINVAL, "a list is empty or ragged; send whole u32 values");
	return 0;
}

static const struct nla_policy event_policy[KPROFX_EVENT_A_MAX + 1] = {
	[KPROFX_EVENT_A_TYPE] = { .type = NLA_U32 },
	[KPROFX_EVENT_A_CONFIG] = { .type = NLA_U64 },
	[KPROFX_EVENT_A_CONFIG1] = { .type = NLA_U64 },
	[KPROFX_EVENT_A_CONFIG2] = { .type = NLA_U64 },
	[KPROFX_EVENT_A_FREQUENCY] = { .type = NLA_U32 },
	[KPROFX_EVENT_A_PERIOD] = { .type = NLA_U64 },
	[KPROFX_EVENT_A_EXCLUDE_USER] = { .type = NLA_FLAG },
	[KPROFX_EVENT_A_EXCLUDE_KERNEL] = { .type = NLA_FLAG },
	[KPROFX_EVENT_A_CPUS] = NLA_POLICY_VALIDATE_FN(NLA_BINARY, validate_list),
};

const struct nla_policy start_policy[KPROFX_A_STACK_SIZE + 1] = {
	[KPROFX_A_EVENT] = NLA_POLICY_NESTED(event_policy),
	[KPROFX_A_CPUS] = NLA_POLICY_VALIDATE_FN(NLA_BINARY, validate_list),
	[KPROFX_A_TASKS] = NLA_POLICY_VALIDATE_FN(NLA_BINARY, validate_list),
	[KPROFX_A_ON_EXEC] = { .type = NLA_FLAG },
	[KPROFX_A_RING_SIZE] = { .type = NLA_U32 },
	[KPROFX_A_CHAINS] = NLA_POLICY_MAX(NLA_U32, KPROFX_CHAINS_USER_STACK),
	[KPROFX_A_STACK_SIZE] = { .type = NLA_U32 },
};

static u32 get_u32(const struct nlattr *attr, u32 otherwise)
{
	return attr ? nla_get_u32(attr) : otherwise;
}

static u64 get_u64(const struct nlattr *attr)
{
	return attr ? nla_get_u64(attr) : 0;
}

static unsigned int list_length(const struct nlattr *list)
{
	return list ? nla_len(list) / sizeof(u32) : 0;
}

/* No list means every CPU. */
static int parse_cpus(const struct nlattr *list, struct cpumask *cpus,
		      struct netlink_ext_ack *extack)
{
	unsigned int i;

	cpumask_copy(cpus, list ? cpu_none_mask : cpu_possible_mask);
	for (i = 0; i < list_length(list); i++) {
		u32 cpu = ((const u32 *)nla_data(list))[i];

		if (cpu >= nr_cpu_ids || !cpu_possible(cpu)) {
			counter_blame(extack, KPROFX_NONE, cpu);
			return refuse(extack, -ENODEV, "there is no such CPU; see lscpu");
		}
		cpumask_set_cpu(cpu, cpus);
	}
	return 0;
}

static int parse_event(struct counter_set *set, const struct nlattr *nest, struct genl_info *info)
{
	struct nlattr *attrs[KPROFX_EVENT_A_MAX + 1];
	bool on_exec = info->attrs[KPROFX_A_ON_EXEC];
	int err;

	err = nla_parse_nested(attrs, KPROFX_EVENT_A_MAX, nest, event_policy, info->extack);
	if (err)
		return err;
	if (!attrs[KPROFX_EVENT_A_TYPE] ||
	    !attrs[KPROFX_EVENT_A_FREQUENCY] == !attrs[KPROFX_EVENT_A_PERIOD])
		return refuse(info->extack, -EINVAL,
			      "an event is ill-defined; give a type, and a frequency or a period");

	set->attr = (struct perf_event_attr){
		.size = sizeof(set->attr),
		.type = nla_get_u32(attrs[KPROFX_EVENT_A_TYPE]),
		.config = get_u64(attrs[KPROFX_EVENT_A_CONFIG]),
		.config1 = get_u64(attrs[KPROFX_EVENT_A_CONFIG1]),
		.config2 = get_u64(attrs[KPROFX_EVENT_A_CONFIG2]),
		.exclude_user = !!attrs[KPROFX_EVENT_A_EXCLUDE_USER],
		.exclude_kernel = !!attrs[KPROFX_EVENT_A_EXCLUDE_KERNEL],
		.freq = !!attrs[KPROFX_EVENT_A_FREQUENCY],
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD,
		.disabled = on_exec,
		.enable_on_exec = on_exec,
	};
	if (set->attr.freq)
		set->attr.sample_freq = nla_get_u32(attrs[KPROFX_EVENT_A_FREQUENCY]);
	else
		set->attr.sample_period = nla_get_u64(attrs[KPROFX_EVENT_A_PERIOD]);

	set->ring_size = get_u32(info->attrs[KPROFX_A_RING_SIZE], DEFAULT_RING_SIZE);
	set->sampler.is_clock = set->attr.type == PERF_TYPE_SOFTWARE;
	set->sampler.chains = get_u32(info->attrs[KPROFX_A_CHAINS], KPROFX_CHAINS_NONE);
	set->sampler.stack_size =
		ALIGN(get_u32(info->attrs[KPROFX_A_STACK_SIZE], DEFAULT_STACK_SIZE), sizeof(u64));

	err = counter_set_check(set, info->extack);
	if (err) {
		counter_blame(info->extack, set->index, KPROFX_NONE);
		return err;
	}
	return parse_cpus(attrs[KPROFX_EVENT_A_CPUS], set->cpus, info->extack);
}

/* Narrows each event to the recording's CPUs, none of which may be left without one. */
static int apply_cpus(struct recording *rec, const struct nlattr *list,
		      struct netlink_ext_ack *extack)
{
	cpumask_var_t wanted;
	unsigned int cpu, i;
	int err;

	if (!alloc_cpumask_var(&wanted, GFP_KERNEL))
		return refuse_no_memory(extack);
	err = parse_cpus(list, wanted, extack);
	for (i = 0; i < rec->nr_sets; i++)
		cpumask_and(rec->sets[i].cpus, rec->sets[i].cpus, wanted);
	for (i = 0; i < rec->nr_sets; i++)
		cpumask_andnot(wanted, wanted, rec->sets[i].cpus);
	/* sysfs lists no offline CPU under any PMU. If one comes, each event is tried on it. */
	for (i = 0; i < rec->nr_sets; i++)
		cpumask_or(rec->sets[i].cpus, rec->sets[i].cpus, wanted);
	cpu = cpumask_first_and(wanted, list ? cpu_possible_mask : cpu_online_mask);
	free_cpumask_var(wanted);

	if (err || cpu >= nr_cpu_ids)
		return err;
	counter_blame(extack, KPROFX_NONE, cpu);
	return refuse(extack, -EOPNOTSUPP, "it has none of the events; add one or leave it out");
}

static int check_request(struct genl_info *info, unsigned int nr_events)
{
	struct netlink_ext_ack *extack = info->extack;
	struct nlattr **attrs = info->attrs;

	if (attrs[KPROFX_A_TASKS] && attrs[KPROFX_A_CPUS])
		return refuse(extack, -EINVAL, "both tasks and CPUs are given; choose one kind");
	if (attrs[KPROFX_A_ON_EXEC] && !attrs[KPROFX_A_TASKS])
		return refuse(extack, -EINVAL, "only tasks can start on exec; name them");
	if (nr_events > KPROFX_MAX_EVENTS)
		return refuse(extack, -ERANGE, "there are too many events; choose at most 32");
	if (list_length(attrs[KPROFX_A_TASKS]) > KPROFX_MAX_TASKS)
		return refuse(extack, -ERANGE, "there are over 16000 threads; record CPUs instead");
	if (get_u32(attrs[KPROFX_A_RING_SIZE], 0) > KPROFX_MAX_RING_SIZE)
		return refuse(extack, -ERANGE, "the ring is too large; choose at most 256 MiB");
	if (get_u32(attrs[KPROFX_A_STACK_SIZE], 0) > KPROFX_MAX_STACK_SIZE)
		return refuse(extack, -ERANGE,
			      "the stack copy is too large; choose at most 60 KiB");
	return 0;
}

static int configure_and_start(struct recording *rec, struct genl_info *info,
			       const struct nlattr **events)
{
	const struct nlattr *tasks = info->attrs[KPROFX_A_TASKS];
	const struct nlattr *cpus = info->attrs[KPROFX_A_CPUS];
	struct recording_target target = {
		.tids = tasks ? nla_data(tasks) : NULL,
		.nr_tids = list_length(tasks),
		.all_cpus = !cpus,
	};
	unsigned int i;
	int err = 0;

	for (i = 0; !err && i < rec->nr_sets; i++)
		err = parse_event(&rec->sets[i], events[i], info);
	if (!err && !tasks && rec->nr_sets)
		err = apply_cpus(rec, cpus, info->extack);
	return err ?: recording_start(rec, &target, info->extack);
}

int start_doit(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *events[KPROFX_MAX_EVENTS], *attr;
	unsigned int nr_events = 0;
	struct recording *rec;
	int err, rest;

	err = access_check(skb, info->extack);
	if (err)
		return err;
	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, rest) {
		if (nla_type(attr) == KPROFX_A_EVENT && nr_events++ < KPROFX_MAX_EVENTS)
			events[nr_events - 1] = attr;
	}
	err = check_request(info, nr_events);
	if (err)
		return err;

	rec = recording_create(skb, nr_events, info->extack);
	if (IS_ERR(rec))
		return PTR_ERR(rec);
	err = configure_and_start(rec, info, events);
	if (err)
		recording_destroy(rec);
	return err;
}
