// SPDX-License-Identifier: GPL-2.0
#include "record/waiter.h"

#include <errno.h>
#include <sys/pidfd.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

static u64 own_clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

void waiter_add_doorbell(struct waiter *waiter, int fd)
{
	vec_push(&waiter->fds, (struct pollfd){ .fd = fd, .events = POLLIN });
}

struct error *waiter_open(struct waiter *waiter, struct workload *workload,
			  const struct number_list *pids)
{
	struct sigaction hangup;
	sigset_t watched;

	*waiter = (struct waiter){ .workload = workload, .end_signal = SIGTERM };
	sigemptyset(&watched);
	sigaddset(&watched, SIGINT);
	sigaddset(&watched, SIGTERM);
	sigaddset(&watched, SIGCHLD);
	/* A blocked signal is queued even if it is ignored, which would defeat nohup. */
	if (sigaction(SIGHUP, NULL, &hangup) || hangup.sa_handler != SIG_IGN)
		sigaddset(&watched, SIGHUP);
	sigprocmask(SIG_BLOCK, &watched, &waiter->old_mask);
	/* A closed pipe and a file at its limit are to be errors of the write. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	waiter_add_doorbell(waiter, signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK));
	if (waiter->fds.at[0].fd < 0)
		return error_remedy(error_errno("cannot wait for signals"), "check ulimit -n");
	vec_for_each(pid, pids) {
		int fd = pidfd_open(*pid, 0);

		if (fd < 0)
			return error_remedy(error_errno("cannot watch process %u", *pid),
					    "give -p the ID of a running process");
		waiter_add_doorbell(waiter, fd);
		waiter->processes_left = ++waiter->processes;
	}
	return NULL;
}

void waiter_start(struct waiter *waiter, u64 duration_ns)
{
	waiter->started_ns = own_clock_ns();
	waiter->duration_ns = duration_ns;
}

u64 waiter_elapsed_ns(const struct waiter *waiter)
{
	return own_clock_ns() - waiter->started_ns;
}

static void signals_read(struct waiter *waiter)
{
	struct signalfd_siginfo signal;

	while (read(waiter->fds.at[0].fd, &signal, sizeof(signal)) == sizeof(signal)) {
		if (signal.ssi_signo == SIGCHLD)
			continue;
		waiter->interrupted = true;
		/* The terminal has sent its own to the whole foreground group. */
		waiter->end_signal =
			signal.ssi_signo == SIGINT && signal.ssi_code == SI_KERNEL ? 0 : SIGTERM;
	}
}

static bool last_process_ended(struct waiter *waiter)
{
	for (struct pollfd *process = waiter->fds.at + 1;
	     process <= waiter->fds.at + waiter->processes; process++) {
		if (process->fd >= 0 && process->revents) {
			close(process->fd);
			process->fd = -1;
			waiter->processes_left--;
		}
	}
	return waiter->processes && !waiter->processes_left;
}

static u64 time_left_ns(const struct waiter *waiter)
{
	if (!waiter->duration_ns)
		return ~0ULL;
	return waiter->duration_ns - min(waiter->duration_ns, waiter_elapsed_ns(waiter));
}

bool waiter_wait(struct waiter *waiter, u64 longest_ns)
{
	u64 sleep_ns = min(longest_ns, time_left_ns(waiter));
	struct timespec timeout = { sleep_ns / NSEC_PER_SEC, sleep_ns % NSEC_PER_SEC };

	if (ppoll(waiter->fds.at, waiter->fds.len, &timeout, NULL) > 0) {
		if (waiter->fds.at[0].revents) {
			signals_read(waiter);
			if (waiter->interrupted || workload_reap(waiter->workload, false))
				return false;
		}
		if (last_process_ended(waiter))
			return false;
	}
	return time_left_ns(waiter) > 0;
}

int waiter_close(struct waiter *waiter)
{
	struct workload *workload = waiter->workload;
	bool outlived;

	if (!workload)
		return 0;
	signals_read(waiter);
	for (size_t i = 0; i <= waiter->processes; i++)
		if (waiter->fds.at[i].fd >= 0)
			close(waiter->fds.at[i].fd);
	vec_free(&waiter->fds);
	/* The capture is safe by now, so the user can interrupt the wait for a stubborn command. */
	sigprocmask(SIG_SETMASK, &waiter->old_mask, NULL);

	outlived = workload->pid && !workload_reap(workload, false);
	if (outlived) {
		kill(workload->pid, waiter->end_signal);
		workload_reap(workload, true);
	}
	/* Ending it when the time was up is no failure of the command. */
	return outlived && !waiter->interrupted && workload->status == 128 + SIGTERM ?
		       0 :
		       workload->status;
}
