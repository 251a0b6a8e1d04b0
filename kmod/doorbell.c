// SPDX-License-Identifier: GPL-2.0
/* Carries a wake-up from NMI through interrupt to process context, where netlink can be used. */
#include "compat/compat.h"
#include "doorbell.h"
#include "netlink.h"

static void doorbell_send(struct work_struct *work)
{
	struct doorbell *bell = container_of(work, struct doorbell, work);

	if (netlink_send_doorbell(bell->net, bell->portid))
		doorbell_rearm(bell);
}

static void doorbell_relay(struct irq_work *irq_work)
{
	struct doorbell *bell = container_of(irq_work, struct doorbell, irq_work);

	/* Unbound, because this CPU may be held by the very kernel loop that is being sampled. */
	queue_work(system_dfl_wq, &bell->work);
}

void doorbell_init(struct doorbell *bell, struct net *net, u32 portid)
{
	bell->net = net;
	bell->portid = portid;
	init_irq_work(&bell->irq_work, doorbell_relay);
	INIT_WORK(&bell->work, doorbell_send);
}

/* Nothing may ring it any more. */
void doorbell_destroy(struct doorbell *bell)
{
	irq_work_sync(&bell->irq_work);
	cancel_work_sync(&bell->work);
}
