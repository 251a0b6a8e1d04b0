// SPDX-License-Identifier: GPL-2.0
#include "record/workload.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_NOT_RUN 127

static __attribute__((noreturn)) void child_run(int channel, char *const *command,
						bool stdout_is_taken)
{
	char go;

	/* If the recorder gives up or dies first, the read finds the end of the stream. */
	if (TEMP_FAILURE_RETRY(read(channel, &go, 1)) == 1) {
		int code;

		if (stdout_is_taken)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		execvp(command[0], command);
		code = errno;
		send(channel, &code, sizeof(code), MSG_NOSIGNAL);
	}
	_exit(STATUS_NOT_RUN);
}

struct error *workload_prepare(struct workload *workload, char *const *command,
			       bool stdout_is_taken)
{
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_remedy(error_errno("cannot start %s", command[0]), "check ulimit -n");
	pid = fork();
	if (!pid) {
		close(ends[0]);
		child_run(ends[1], command, stdout_is_taken);
	}
	if (pid < 0) {
		struct error *error = error_errno("cannot start %s", command[0]);

		close(ends[0]);
		close(ends[1]);
		return error_remedy(error, "check ulimit -u");
	}
	close(ends[1]);
	/* If this were inherited as ignored, the status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	*workload = (struct workload){ .pid = pid, .channel = ends[0], .name = command[0] };
	return NULL;
}

static void channel_close(struct workload *workload)
{
	close(workload->channel);
	workload->channel = -1;
}

struct error *workload_start(struct workload *workload)
{
	int code = 0;

	/* A successful exec closes the other end. */
	if (send(workload->channel, "", 1, MSG_NOSIGNAL) < 0 ||
	    TEMP_FAILURE_RETRY(read(workload->channel, &code, sizeof(code))) < 0)
		code = errno;
	channel_close(workload);
	if (!code)
		return NULL;
	workload_reap(workload, true);
	return error_new(code, "cannot run %s: %s; check the command's name and PATH",
			 workload->name, strerror(code));
}

bool workload_reap(struct workload *workload, bool wait)
{
	int status;

	if (!workload->pid ||
	    TEMP_FAILURE_RETRY(waitpid(workload->pid, &status, wait ? 0 : WNOHANG)) <= 0)
		return false;
	workload->pid = 0;
	workload->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	return true;
}

void workload_cancel(struct workload *workload)
{
	if (workload->pid && workload->channel >= 0) {
		channel_close(workload);
		workload_reap(workload, true);
	}
}
