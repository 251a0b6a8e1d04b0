/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPROFX_DOORBELL_H
#define KPROFX_DOORBELL_H

#include <linux/irq_work.h>
#include <linux/workqueue.h>

struct doorbell {
	struct net *net;
	u32 portid;
	bool rung;
	struct irq_work irq_work;
	struct work_struct work;
};

void doorbell_init(struct doorbell *bell, struct net *net, u32 portid);
void doorbell_destroy(struct doorbell *bell);

/* From any context, NMI included. Racing callers at worst ring twice. */
static inline void doorbell_ring(struct doorbell *bell)
{
	if (READ_ONCE(bell->rung))
		return;
	WRITE_ONCE(bell->rung, true);
	irq_work_queue(&bell->irq_work);
}

static inline void doorbell_rearm(struct doorbell *bell)
{
	WRITE_ONCE(bell->rung, false);
}

#endif
