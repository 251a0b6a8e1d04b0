// SPDX-License-Identifier: GPL-2.0
#include "record/perf_input.h"

#include <elf.h>

#include "capture/model.h"

/* The kernel's, for an event that sets none. */
#define DEFAULT_MAX_STACK 127

/* The runs of addresses that follow the markers of a call chain. */
struct chains {
	struct cursor kernel, user;
	bool full; /* the kernel stopped for lack of room */
};

static size_t depth_of(const struct cursor *chain)
{
	return chain->left / sizeof(u64);
}

static struct chains chains_split(const struct perf_event_attr *attr, struct cursor rest)
{
	struct cursor other, *run = &other;
	struct chains chains = {};

	while (rest.left) {
		u64 entry = cursor_u64(&rest);

		if (likely(entry < PERF_CONTEXT_MAX)) {
			if (run != &other)
				run->left += sizeof(entry);
			continue;
		}
		if (entry == PERF_CONTEXT_KERNEL)
			run = &chains.kernel;
		else
			run = entry == PERF_CONTEXT_USER ? &chains.user : &other;
		*run = cursor_over(rest.at, 0, rest.big_endian);
	}
	chains.full = depth_of(&chains.kernel) + depth_of(&chains.user) >=
		      (attr->sample_max_stack ?: DEFAULT_MAX_STACK);
	return chains;
}

/* The sampled address replaces the first entry. For precise events that is a little later. */
static struct cursor callers_of(struct cursor chain)
{
	cursor_u64(&chain);
	return chain;
}

static u64 *user_chain_copy(u64 *words, u64 ip, struct cursor callers)
{
	for (*words++ = ip; callers.left;)
		*words++ = cursor_u64(&callers);
	return words;
}

static void registers_copy(u64 *words, u64 mask, struct cursor registers)
{
	for (; mask; mask &= mask - 1)
		words[__builtin_ctzll(mask)] = cursor_u64(&registers);
}

/* Where the task entered the kernel. 0 if it never ran in user space, or that was not recorded. */
static u64 entry_address(const struct perf_sample_source *source, const struct perf_sample *sample,
			 struct cursor user_chain)
{
	u64 mask = source->attr->sample_regs_user, bit;
	struct cursor registers = sample->registers;

	if (user_chain.left || !source->abi)
		return cursor_u64(&user_chain);
	bit = 1ULL << source->abi->sampled_pc;
	cursor_take(&registers, __builtin_popcountll(mask & (bit - 1)) * sizeof(u64));
	return mask & bit ? cursor_u64(&registers) : 0;
}

static u32 kernel_flags(const struct perf_sample_source *source, const struct chains *chains)
{
	u16 machine = source->abi ? source->abi->elf_machine : EM_NONE;
	u32 flags = 0;

	/* No kernel stack is one frame deep: the unwinder gave up. */
	if (depth_of(&chains->kernel) == 1 || (chains->full && !chains->user.left))
		flags |= SAMPLE_KERNEL_CUT;
	/* These unwinders ignore the link register, which is where a leaf keeps its caller. */
	if (depth_of(&chains->kernel) > 1 && (machine == EM_AARCH64 || machine == EM_S390))
		flags |= SAMPLE_MISSING_CALLER;
	return flags;
}

static u32 task_number(const struct perf_sample_source *source, u32 number, u32 flags)
{
	if (!(source->attr->sample_type & PERF_SAMPLE_TID))
		return PID_NONE;
	/* The idle task never runs in user mode. */
	return !number && (source->hides_tasks || flags & SAMPLE_USER) ? PID_NONE : number;
}

static u32 cpu_number(const struct perf_record *record)
{
	return record->has_cpu ? record->cpu : CPU_NONE;
}

static void add_sample(struct batch *batch, const struct perf_sample_source *source,
		       const struct perf_record *record)
{
	const struct perf_sample *from = &record->sample;
	struct chains chains = chains_split(source->attr, from->chain);
	struct sample_input head = { .period = from->period,
				     .cpu = cpu_number(record),
				     .event = source->event };
	u64 register_mask = source->attr->sample_regs_user, user_ip = 0, *words;
	const u64 *kernel_chain = &from->ip;
	struct sample_input *sample;

	switch (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_USER:
		head.flags = SAMPLE_USER;
		user_ip = from->ip;
		break;
	case PERF_RECORD_MISC_KERNEL:
		head.flags = kernel_flags(source, &chains);
		perf_interrupts_mark(source->interrupts, from->ip, callers_of(chains.kernel));
		kernel_chain = source->interrupts->chain.at;
		head.kernel_depth = source->interrupts->chain.len;
		user_ip = entry_address(source, from, chains.user);
		break;
	default:
		head.flags = SAMPLE_GUEST;
		head.kernel_depth = 1;
		break;
	}
	if (user_ip || head.flags & SAMPLE_USER) {
		head.user_depth = depth_of(&chains.user) ?: 1;
		if (chains.full && chains.user.left)
			head.flags |= SAMPLE_USER_CUT;
		if (from->register_abi == PERF_SAMPLE_REGS_ABI_32)
			head.flags |= SAMPLE_COMPAT;
		if (source->attr->sample_type & PERF_SAMPLE_STACK_USER && from->registers.left) {
			head.register_count = 64 - __builtin_clzll(register_mask);
			head.stack_size = from->stack.left;
		}
	}
	head.pid = task_number(source, record->pid, head.flags);
	head.tid = task_number(source, record->tid, head.flags);

	sample = batch_add(batch, INPUT_SAMPLE, record->time_ns,
			   sizeof(head) + head.stack_size +
				   (head.kernel_depth + head.user_depth + head.register_count) *
					   sizeof(u64));
	*sample = head;
	words = mempcpy(sample->words, kernel_chain, head.kernel_depth * sizeof(u64));
	if (head.user_depth)
		words = user_chain_copy(words, user_ip, callers_of(chains.user));
	if (head.register_count)
		registers_copy(words, register_mask, from->registers);
	if (head.stack_size)
		memcpy(words + head.register_count, from->stack.at, head.stack_size);
}

void perf_input_sample(struct batch *batch, const struct perf_sample_source *source,
		       const struct perf_record *record)
{
	struct loss_input loss = { .cpu = cpu_number(record), .event = source->event };

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		add_sample(batch, source, record);
		return;
	case PERF_RECORD_THROTTLE:
		loss.reason = LOSS_THROTTLED;
		loss.count = 1;
		break;
	case PERF_RECORD_LOST_SAMPLES:
		loss.reason = LOSS_RING_FULL;
		loss.count = record->lost;
		break;
	default:
		return;
	}
	batch_loss(batch, loss);
}
