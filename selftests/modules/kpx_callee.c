// SPDX-License-Identifier: GPL-2.0
/* The inner end of a call chain that crosses two modules. */
#include <linux/jiffies.h>
#include <linux/module.h>
#include <linux/sched.h>

#include "callee.h"

/* It counts the ticks that it sees, so it is sampled however slow the machine is. */
int callee_spin(void)
{
	for (int ticks = HZ / 4; ticks; ticks--) {
		unsigned long seen = jiffies;

		while (time_before_eq(jiffies, seen))
			barrier();
		cond_resched();
	}
	return 0;
}
EXPORT_SYMBOL_GPL(callee_spin);

MODULE_DESCRIPTION("Spins when another module calls, for kprofx's tests");
MODULE_LICENSE("GPL");
