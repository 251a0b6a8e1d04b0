/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPROFX_PID_H
#define KPROFX_PID_H

#include <linux/pid_namespace.h>
#include <linux/sched.h>

#include "uapi/kprofx.h"

/* The number by which a recording knows @task's thread or process. NMI-safe. */
static inline u32 pid_seen_from(struct task_struct *task, enum pid_type type,
				struct pid_namespace *ns)
{
	pid_t nr;

	if (likely(!ns->level) || !task->pid)
		return type == PIDTYPE_PID ? task->pid : task->tgid;
	nr = __task_pid_nr_ns(task, type, ns);
	return nr ?: KPROFX_NONE;
}

#endif
