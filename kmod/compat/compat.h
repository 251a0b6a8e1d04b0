/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernels. Features are probed, because stable kernels backport them. */
#ifndef KPROFX_COMPAT_H
#define KPROFX_COMPAT_H

#include <linux/sched.h>
#include <linux/timer.h>
#include <linux/workqueue.h>

#if !defined(CONFIG_64BIT) || !defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_KALLSYMS) || \
	!defined(CONFIG_SYSFS) || !defined(CONFIG_NET)
#error "kprofx needs a 64-bit kernel with CONFIG_PERF_EVENTS, KALLSYMS, SYSFS and NET"
#endif

/* Since 6.2, and in later 6.1 releases. */
#ifndef HAVE_TIMER_DELETE_SYNC
#define timer_delete_sync del_timer_sync
#endif

/* Renamed in 6.17. */
#ifndef HAVE_SYSTEM_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

/* Before 6.4, io_uring made the only threads that have an mm and never run in user mode. */
#ifndef PF_USER_WORKER
#define PF_USER_WORKER PF_IO_WORKER
#endif

#endif
