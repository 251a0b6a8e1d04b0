// SPDX-License-Identifier: GPL-2.0
/* The overflow handler. It may run in an NMI: no locks, no allocation, no wake-ups. */
#include <linux/math64.h>
#include <linux/sched/task_stack.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "compat/compat.h"
#include "pid.h"
#include "sample.h"

/* In hw.interrupts, for the overflow that gets the event throttled. */
#define INTERRUPTS_THROTTLED (~0ULL)

u32 sample_max_size(const struct sampler *sampler)
{
	u32 words = 1;

	if (sampler->chains != KPROFX_CHAINS_NONE)
		words += KPROFX_MAX_DEPTH;
	if (sampler->chains == KPROFX_CHAINS_USER_FP)
		words += KPROFX_MAX_DEPTH;
	if (sampler->chains == KPROFX_CHAINS_USER_STACK)
		words += ARCH_MAX_USER_REGS + sampler->stack_size / sizeof(u64);
	return sizeof(struct kprofx_sample) + words * sizeof(u64);
}

/* Page by page, since a copy that faults does not say how far it got. Returns words. */
static u32 copy_user_stack(void *to, unsigned long sp, u32 size)
{
	u32 done = 0;

	while (done < size) {
		u32 piece = min_t(u32, size - done, PAGE_SIZE - offset_in_page(sp + done));

		if (copy_from_user_nofault(to + done, (const void __user *)(sp + done), piece))
			break;
		done += piece;
	}
	return done / sizeof(u64);
}

/* The registers with which the task left user mode, or NULL if it has none. */
static struct pt_regs *user_regs_of(struct pt_regs *regs)
{
	struct pt_regs *saved = task_pt_regs(current);

	if (user_mode(regs))
		return regs;
	if (!current->mm || current->flags & (PF_KTHREAD | PF_USER_WORKER))
		return NULL;
	/* An NMI can come while the entry code is still saving them. */
	if (in_nmi() && !arch_user_regs_saved(regs))
		return NULL;
	return user_mode(saved) ? saved : NULL;
}

static void fill_user(struct kprofx_sample *sample, const struct sampler *sampler,
		      struct pt_regs *regs)
{
	struct chain chain = { .entries = sample->data + sample->nr_kernel };
	u64 *next;

	if (arch_is_compat(regs))
		sample->flags |= KPROFX_SAMPLE_COMPAT;
	if (current->in_execve)
		sample->flags |= KPROFX_SAMPLE_IN_EXEC;

	chain_add(&chain, instruction_pointer(regs));
	if (sampler->chains == KPROFX_CHAINS_USER_FP && !(sample->flags & KPROFX_SAMPLE_COMPAT))
		arch_user_chain(&chain, regs);
	if (chain.cut)
		sample->flags |= KPROFX_SAMPLE_USER_CUT;
	sample->nr_user = chain.nr;

	if (sampler->chains != KPROFX_CHAINS_USER_STACK)
		return;
	next = chain.entries + chain.nr;
	sample->nr_regs = arch_user_regs(next, regs);
	sample->nr_stack = copy_user_stack(next + sample->nr_regs, user_stack_pointer(regs),
					   sampler->stack_size);
}

static void fill_kernel(struct kprofx_sample *sample, const struct sampler *sampler,
			struct pt_regs *regs)
{
	struct chain chain = { .entries = sample->data };

	chain_add(&chain, instruction_pointer(regs));
	if (sampler->chains != KPROFX_CHAINS_NONE)
		arch_kernel_chain(&chain, regs);
	if (chain.cut)
		sample->flags |= KPROFX_SAMPLE_KERNEL_CUT;
	if (chain.no_caller)
		sample->flags |= KPROFX_SAMPLE_NO_CALLER;
	if (current->flags & PF_VCPU)
		sample->flags |= KPROFX_SAMPLE_GUEST;
	sample->nr_kernel = chain.nr;
}

static void fill_task(struct kprofx_sample *sample, const struct sampler *sampler,
		      struct task_struct *task)
{
	sample->pid = task ? pid_seen_from(task, PIDTYPE_TGID, sampler->pid_ns) : KPROFX_NONE;
	sample->tid = task ? pid_seen_from(task, PIDTYPE_PID, sampler->pid_ns) : KPROFX_NONE;
}

static void fill_current(struct kprofx_sample *sample, const struct sampler *sampler,
			 struct pt_regs *regs)
{
	fill_task(sample, sampler, current);
	if (user_mode(regs)) {
		sample->flags |= KPROFX_SAMPLE_USER;
	} else {
		fill_kernel(sample, sampler, regs);
		if (sampler->chains == KPROFX_CHAINS_NONE)
			return;
	}
	regs = user_regs_of(regs);
	if (regs)
		fill_user(sample, sampler, regs);
}

/* The hardware kept an address, a mode and a thread ID. The running task has no part in it. */
static void fill_deferred(struct kprofx_sample *sample, const struct sampler *sampler,
			  struct pt_regs *regs, pid_t tid)
{
	sample->flags |= KPROFX_SAMPLE_DEFERRED;
	sample->data[0] = instruction_pointer(regs);
	if (user_mode(regs)) {
		sample->flags |= KPROFX_SAMPLE_USER;
		sample->nr_user = 1;
	} else {
		sample->nr_kernel = 1;
	}
	if (!tid)
		return;
	rcu_read_lock();
	fill_task(sample, sampler, pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID));
	rcu_read_unlock();
}

/*
 * A late timer fires once and skips the periods that it has missed. A CPU's own timer keeps its
 * beat, so where every expiry comes here, the count runs on from the last one and is exact. For
 * the others, a delay between this call and the timer's restart goes uncounted.
 */
static void count_skipped(struct ring *ring, const struct perf_event *event, u64 now)
{
	u64 due = ring->clock_due ?: ktime_to_ns(hrtimer_get_expires(&event->hw.hrtimer));
	u64 period = event->hw.sample_period;

	if (unlikely((s64)(now - due) >= (s64)period)) {
		u64 skipped = div64_u64(now - due, period);

		ring_count(&ring->stats.skipped, skipped);
		due += skipped * period;
	}
	if (event->cpu >= 0 && !event->attr.exclude_user && !event->attr.exclude_kernel)
		ring->clock_due = due + period;
}

void sample_overflow(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	const struct sampler *sampler = event->overflow_handler_context;
	struct ring *ring = this_cpu_ptr(sampler->rings);
	struct kprofx_sample *sample;
	u64 now;

	ring_enter(ring);
	now = ktime_get_mono_fast_ns();
	sample = ring_reserve(ring);
	if (sample) {
		*sample = (struct kprofx_sample){ .time = now, .period = data->period };
		if (ARCH_DEFERS_SAMPLES && !sampler->is_clock)
			fill_deferred(sample, sampler, regs, data->tid_entry.pid);
		else
			fill_current(sample, sampler, regs);
		if (ring_commit(ring, kprofx_sample_size(sample)))
			doorbell_ring(sampler->doorbell);
	}
	if (sampler->is_clock)
		count_skipped(ring, event, now);
	if (unlikely(event->hw.interrupts == INTERRUPTS_THROTTLED)) {
		ring_count(&ring->stats.throttled, 1);
		ring->clock_due = 0;
	}
	ring_leave(ring);
}
