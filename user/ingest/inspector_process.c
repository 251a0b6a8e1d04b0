// SPDX-License-Identifier: GPL-2.0
/*
 * The child is this program run afresh rather than a fork of it: a fork would hold the recorder's
 * kernel addresses and other users' stacks, and could not safely be made once threads run.
 */
#include "ingest/inspector_process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>

#include "base/file.h"

/* A constructor, so that every program with an inspector can be its child, whatever its main(). */
static __attribute__((constructor)) void become_child(int argc, char **argv)
{
	if (argc == 1 && !strcmp(argv[0], INSPECTOR_NAME))
		inspector_serve();
}

static int spawn(int socket, pid_t *pid)
{
	const char *libraries = getenv("LD_LIBRARY_PATH");
	AUTO_FREE char *variable = libraries ? xasprintf("LD_LIBRARY_PATH=%s", libraries) : NULL;
	char name[] = INSPECTOR_NAME;
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	int failure;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, socket, INSPECTOR_SOCKET);
	posix_spawn_file_actions_addclosefrom_np(&actions, INSPECTOR_SOCKET + 1);
	for (int fd = 0; fd < INSPECTOR_SOCKET; fd++)
		posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);

	/* In a session of its own it has no terminal, and gets none of a terminal's signals. */
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigaddset(&signals, SIGALRM);
	posix_spawnattr_setsigdefault(&attributes, &signals);

	failure = posix_spawn(pid, "/proc/self/exe", &actions, &attributes,
			      (char *[]){ name, NULL }, (char *[]){ variable, NULL });
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return failure;
}

static struct error *start(struct inspector_process *process)
{
	int sockets[2], failure;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return error_errno("cannot make a socket for the process that reads files");
	failure = spawn(sockets[1], &pid);
	close(sockets[1]);
	if (failure) {
		close(sockets[0]);
		errno = failure;
		return error_errno("cannot start the process that reads files");
	}
	process->pid = pid;
	process->socket = sockets[0];
	return NULL;
}

/* It never waits: a child that is stuck in a file system may take any time to die. */
void inspector_process_kill(struct inspector_process *process)
{
	size_t kept = 0;

	if (process->pid) {
		kill(process->pid, SIGKILL);
		close(process->socket);
		vec_push(&process->killed, process->pid);
		process->pid = 0;
	}
	vec_for_each(pid, &process->killed)
		if (!waitpid(*pid, NULL, WNOHANG))
			process->killed.at[kept++] = *pid;
	process->killed.len = kept;
}

void inspector_process_end(struct inspector_process *process)
{
	/* This one is between questions, so it does end, and its CPU time is counted as ours. */
	if (process->pid && !kill(process->pid, SIGKILL))
		waitid(P_PID, process->pid, &(siginfo_t){}, WEXITED | WNOWAIT);
	inspector_process_kill(process);
	vec_free(&process->killed);
}

static bool send_request(int socket, const struct request *request,
			 const int fds[INSPECTOR_DESCRIPTORS])
{
	size_t size = (fds[1] < 0 ? 1 : INSPECTOR_DESCRIPTORS) * sizeof(int);
	union {
		char bytes[CMSG_SPACE(INSPECTOR_DESCRIPTORS * sizeof(int))];
		struct cmsghdr header;
	} control = {};
	struct msghdr message = {
		.msg_iov = &(struct iovec){ (void *)request, sizeof(*request) },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = CMSG_SPACE(size),
	};

	control.header.cmsg_len = CMSG_LEN(size);
	control.header.cmsg_level = SOL_SOCKET;
	control.header.cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(&control.header), fds, size);
	return sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT) == sizeof(*request);
}

static s64 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / (s64)NSEC_PER_MSEC;
}

static struct error *child_crashed(void)
{
	return error_new(EPIPE, "the process that read it crashed");
}

static struct error *receive(int socket, void *data, size_t size, s64 deadline_ms)
{
	while (size) {
		struct pollfd wait = { .fd = socket, .events = POLLIN };
		ssize_t got;

		if (!poll(&wait, 1, max(deadline_ms - now_ms(), 0)))
			return error_new(ETIMEDOUT, "reading it took over %d seconds",
					 INSPECTOR_TIMEOUT_SECONDS);
		got = recv(socket, data, size, MSG_DONTWAIT);
		if (got < 0 && errno == EAGAIN)
			continue;
		if (got <= 0)
			return child_crashed();
		data = (char *)data + got;
		size -= got;
	}
	return NULL;
}

static struct error *exchange(struct inspector_process *process, const struct request *request,
			      const int fds[INSPECTOR_DESCRIPTORS], struct buffer *answer)
{
	s64 deadline_ms = now_ms() + INSPECTOR_TIMEOUT_SECONDS * 1000LL;
	u32 size = 0;

	if (!process->pid)
		TRY(start(process));
	if (!send_request(process->socket, request, fds))
		return child_crashed();
	TRY(receive(process->socket, &size, sizeof(size), deadline_ms));
	if (size > INSPECTOR_ANSWER_MAX)
		return error_new(E2BIG, "its tables are too large");
	vec_reserve(answer, size);
	answer->len = size;
	return receive(process->socket, answer->at, size, deadline_ms);
}

struct error *inspector_process_ask(struct inspector_process *process,
				    const struct request *request,
				    const int fds[INSPECTOR_DESCRIPTORS], struct buffer *answer)
{
	for (;;) {
		bool fresh = !process->pid;
		struct error *error = exchange(process, request, fds, answer);

		if (error)
			inspector_process_kill(process);
		/* What ended a used child may have been earlier files, or a signal. */
		if (!error || fresh || error->code != EPIPE)
			return error;
		error_free(error);
	}
}
