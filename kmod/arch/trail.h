/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the caller of an interrupted function is to be found.
 *
 * Without unwind tables, a chain of frames misses the caller of a function that has no frame at
 * that moment: a leaf, a prologue, an epilogue. The caller is then in the link register, which at
 * other times is stale. What the code does next tells the two apart: it either returns through the
 * register or builds its frame, or else it calls or takes its frame down. Every way on from an
 * instruction gives the same answer, so it is enough to follow one that gets anywhere.
 */
#ifndef KPROFX_ARCH_TRAIL_H
#define KPROFX_ARCH_TRAIL_H

#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#define TRAIL_MAX_STEPS 256
#define TRAIL_MAX_FORKS 24

enum trail_verdict {
	TRAIL_GOES_ON,
	TRAIL_DEAD_END,
	TRAIL_IN_REGISTER,
	TRAIL_IN_FRAME,
};

/* A place on a trail, and what the architecture has noted on the way there. */
struct trail_point {
	unsigned long pc;
	int sp_change;
	int note;
};

struct trail {
	struct trail_point at;
	struct trail_point forks[TRAIL_MAX_FORKS];
	unsigned int nr_forks;
	unsigned int nr_tried;
};

/* Evaluates to false if nothing is mapped there. Inlined, as it is done for each instruction. */
#define trail_fetch(to, address)                                                         \
	({                                                                               \
		__label__ fault;                                                         \
		bool fetched = false;                                                    \
		__get_kernel_nofault(to, (const void *)(address), typeof(*(to)), fault); \
		fetched = true;                                                          \
fault:                                                                                   \
		fetched;                                                                 \
	})

static inline enum trail_verdict trail_next(struct trail *trail, unsigned int length)
{
	trail->at.pc += length;
	return TRAIL_GOES_ON;
}

/* Keeps a place to try after a dead end, once. */
static inline void trail_fork(struct trail *trail, long offset)
{
	unsigned long target = trail->at.pc + offset;
	unsigned int i = 0;

	while (i < trail->nr_forks && trail->forks[i].pc != target)
		i++;
	if (i == trail->nr_forks && i < TRAIL_MAX_FORKS) {
		trail->forks[trail->nr_forks++] = trail->at;
		trail->forks[i].pc = target;
	}
}

static inline enum trail_verdict trail_branch(struct trail *trail, long offset, unsigned int length)
{
	trail_fork(trail, offset);
	return trail_next(trail, length);
}

/* Only forks lead backwards, so no loop is followed for ever. */
static inline enum trail_verdict trail_jump(struct trail *trail, long offset)
{
	if (offset > 0)
		return trail_next(trail, offset);
	trail_fork(trail, offset);
	return TRAIL_DEAD_END;
}

/* @step decodes one instruction. Returns TRAIL_DEAD_END if nothing was proved. */
static __always_inline enum trail_verdict trail_follow(struct trail *trail, unsigned long pc,
						       enum trail_verdict (*step)(struct trail *))
{
	unsigned int steps;

	trail->at = (struct trail_point){ .pc = pc };
	trail->nr_forks = 0;
	trail->nr_tried = 0;
	for (steps = 0; steps < TRAIL_MAX_STEPS; steps++) {
		enum trail_verdict verdict = step(trail);

		if (verdict == TRAIL_DEAD_END && trail->nr_tried < trail->nr_forks)
			trail->at = trail->forks[trail->nr_tried++];
		else if (verdict != TRAIL_GOES_ON)
			return verdict;
	}
	return TRAIL_DEAD_END;
}

/*
 * Whether the bytes are on the task's stack or the one that @regs was interrupted on. Interrupt
 * stacks are not exported, but virtually mapped ones have the size and alignment of a task's.
 */
static inline bool stack_holds(struct pt_regs *regs, unsigned long address, size_t size)
{
	unsigned long interrupted = round_down(kernel_stack_pointer(regs) - 1, THREAD_SIZE);

	if (!IS_ALIGNED(address, sizeof(long)))
		return false;
	return address - (unsigned long)task_stack_page(current) <= THREAD_SIZE - size ||
	       (IS_ENABLED(CONFIG_VMAP_STACK) && address - interrupted <= THREAD_SIZE - size);
}

#endif
