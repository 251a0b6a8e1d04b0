/* SPDX-License-Identifier: GPL-2.0 */
/* What each architecture provides. All that takes registers must be safe in an NMI. */
#ifndef KPROFX_ARCH_H
#define KPROFX_ARCH_H

#include <linux/module.h>
#include <linux/ptrace.h>
#include <linux/uaccess.h>

#include "uapi/kprofx.h"

#define ARCH_MAX_USER_REGS 34

/* Hardware samples come from a buffer, long after they were taken. */
#define ARCH_DEFERS_SAMPLES IS_ENABLED(CONFIG_S390)

struct chain {
	u64 *entries;
	unsigned int nr;
	bool cut;
	bool no_caller;
};

static inline bool chain_add(struct chain *chain, unsigned long address)
{
	if (unlikely(chain->nr == KPROFX_MAX_DEPTH)) {
		chain->cut = true;
		return false;
	}
	chain->entries[chain->nr++] = address;
	return true;
}

static inline bool chain_add_interrupted(struct chain *chain, unsigned long pc)
{
	if (unlikely(chain->nr + 2 > KPROFX_MAX_DEPTH)) {
		chain->cut = true;
		return false;
	}
	return chain_add(chain, KPROFX_CHAIN_INTERRUPTED) && chain_add(chain, pc);
}

/* Follows a list of { next frame, return address } records, each at @offset from its frame. */
static inline void chain_add_user_frames(struct chain *chain, unsigned long fp, unsigned long sp,
					 long offset)
{
	unsigned long record[2];

	while (fp >= sp && IS_ALIGNED(fp, sizeof(long)) &&
	       !copy_from_user_nofault(record, (const void __user *)(fp + offset),
				       sizeof(record)) &&
	       record[1] && chain_add(chain, record[1])) {
		sp = fp + sizeof(record);
		fp = record[0];
	}
}

/* Both add the callers of the address in @regs, which the chain already has. */
void arch_kernel_chain(struct chain *chain, struct pt_regs *regs);
void arch_user_chain(struct chain *chain, struct pt_regs *regs);

/* Stores them by their PERF_REG_* numbers, and returns how many there are. */
unsigned int arch_user_regs(u64 *to, struct pt_regs *regs);
bool arch_is_compat(struct pt_regs *regs);

/* For an address that has a symbol. */
bool arch_is_kernel_image(unsigned long address);

/* Whether task_pt_regs() was complete when the kernel was interrupted at @regs. */
#ifdef CONFIG_X86
bool arch_user_regs_saved(struct pt_regs *regs);
#else
static inline bool arch_user_regs_saved(struct pt_regs *regs)
{
	return true;
}
#endif

/* The name, address and size of the @index-th text area that is no section; NULL after the last. */
#ifdef CONFIG_S390
const char *arch_loader_area(const struct module *mod, unsigned int index,
			     struct kprofx_entry *area);
#else
static inline const char *arch_loader_area(const struct module *mod, unsigned int index,
					   struct kprofx_entry *area)
{
	return NULL;
}
#endif

#endif
