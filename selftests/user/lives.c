// SPDX-License-Identifier: GPL-2.0
/* Changes what is mapped, and which processes there are. The first argument says how. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

/* More mapping events than the recorder's ring holds. */
#define FLOOD 30000

static void *library;

static INTACT void run_library(const char *path, const char *label)
{
	void (*run)(const char *, int);

	if (path) {
		if (library)
			dlclose(library);
		library = dlopen(path, RTLD_NOW);
	}
	MUST(library && (run = dlsym(library, "twin_run")));
	printf("%s %p\n", label, run);
	run(label, SPIN_SLOTS);
	NO_TAIL_CALL();
}

/* LIBRARY OTHER: one takes the other's place, then comes back at a new one. */
static INTACT void swap(char **args)
{
	run_library(args[0], "first");
	run_library(args[1], "second");
	library = NULL;
	run_library(args[0], "moved");
	NO_TAIL_CALL();
}

static void wait_for_growth(const char *path)
{
	struct stat before, now;

	MUST(!stat(path, &before));
	while (!stat(path, &now) && now.st_size == before.st_size)
		for (volatile int i = 0; i < SPIN_ROUND; i += 1)
			;
}

static void stay_on_cpu(void)
{
	cpu_set_t here;

	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	MUST(!sched_setaffinity(0, sizeof(here), &here));
}

/* LIBRARY OTHER CAPTURE: the swap happens while the recorder, our parent, loses events. */
static INTACT void gap(char **args)
{
	stay_on_cpu();
	run_library(args[0], "before");
	kill(getppid(), SIGSTOP);
	for (int i = 0; i < FLOOD; i++)
		prctl(PR_SET_NAME, "flood of events");
	run_library(args[1], "lost");
	kill(getppid(), SIGCONT);
	for (int i = 0; i < 2; i++)
		wait_for_growth(args[2]);
	run_library(NULL, "after");
}

static pid_t fork_and_wait(void)
{
	pid_t child = fork();
	int status;

	MUST(child >= 0);
	if (child)
		MUST(waitpid(child, &status, 0) == child && !status);
	return child;
}

static INTACT void forked(void)
{
	SPIN_DOING("forked", 20, );
}

/* COUNT PROGRAM: short children, every other one with exec. */
static INTACT void brood(char **args)
{
	for (long i = strtol(args[0], NULL, 10); i > 0; i--) {
		if (fork_and_wait())
			continue;
		if (i % 2)
			MUST(!execl(args[1], args[1], "execed", "20", NULL));
		forked();
		_exit(0);
	}
}

/* PROGRAM OTHER: each runs under one PID. For a PID namespace of the test's own. */
static void reuse(char **args)
{
	for (int i = 0; i < 2; i++) {
		int last = open("/proc/sys/kernel/ns_last_pid", O_WRONLY);

		MUST(last >= 0 && write(last, "499", 3) == 3 && !close(last));
		if (fork_and_wait())
			continue;
		MUST(getpid() == 500);
		MUST(!execl(args[i], args[i], i ? "second" : "first", "60", NULL));
	}
}

/* COUNT PROGRAM: without randomisation, the old image's address is code in the new one too. */
static void execs(char **args)
{
	if (!(personality(0xffffffff) & ADDR_NO_RANDOMIZE)) {
		MUST(personality(ADDR_NO_RANDOMIZE) >= 0);
		MUST(!execv("/proc/self/exe", args - 2));
	}
	/* Else execve moves the child to an idle CPU, where its period starts anew. */
	stay_on_cpu();
	for (long i = strtol(args[0], NULL, 10); i > 0; i--) {
		if (fork_and_wait())
			continue;
		/* A child's first period starts at its birth: vary where in execve that ends. */
		for (clock_t until = clock() + i * 617 % (CLOCKS_PER_SEC / 1000); clock() < until;)
			;
		MUST(!execl(args[1], args[1], NULL));
	}
}

static void *exec_arguments(void *args)
{
	MUST(!execv(*(char **)args, args));
	return NULL;
}

/* COMMAND...: run by a thread that is not the leader. */
static void thread_exec(char **args)
{
	pthread_t thread;

	MUST(!pthread_create(&thread, NULL, exec_arguments, args));
	pause();
}

/* COMMAND... */
static void from_memory(char **args)
{
	int file = open(args[0], O_RDONLY | O_CLOEXEC), memory = memfd_create("twin", MFD_CLOEXEC);

	MUST(sendfile(memory, file, NULL, 1 << 30) > 0);
	MUST(!fexecve(memory, args, environ));
}

/* PATH: a write to it runs a module's code. */
static INTACT void poke(char **args)
{
	int file = open(args[0], O_WRONLY);

	MUST(file >= 0 && write(file, "1", 1) == 1);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(char **args);
	} lives[] = {
		{ "swap", swap },	  { "gap", gap },     { "brood", brood },
		{ "reuse", reuse },	  { "execs", execs }, { "thread-exec", thread_exec },
		{ "memfd", from_memory }, { "poke", poke },
	};

	for (size_t i = 0; argc > 2 && i < sizeof(lives) / sizeof(*lives); i++) {
		if (strcmp(argv[1], lives[i].name) != 0)
			continue;
		lives[i].run(argv + 2);
		return 0;
	}
	return 2;
}
