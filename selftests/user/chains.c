// SPDX-License-Identifier: GPL-2.0
/* Spins at the end of call chains of every shape. Each argument names one; none runs them all. */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

#include "spin.h"

static volatile sig_atomic_t handled;

static INTACT void plain_inner(void)
{
	SPIN("plain");
}

static INTACT void plain(void)
{
	plain_inner();
	NO_TAIL_CALL();
}

static INTACT void leaf_inner(void)
{
	for (int i = 0; i < 8; i++)
		__asm__ volatile("nop");
}

static INTACT void leaf(void)
{
	SPIN_DOING("leaf", SPIN_SLOTS, leaf_inner());
}

/* Saves and restores registers at each call, so that samples land in prologues and epilogues. */
static INTACT long edges_inner(long a, long b, long c)
{
	leaf_inner();
	return a * b + c;
}

/* A frame of varying size is found by the frame pointer, which the callee must give back. */
static INTACT void edges(void)
{
	volatile char *room = alloca(64 + handled);

	SPIN_DOING("edges", SPIN_SLOTS, *room = edges_inner(1, 2, 3));
}

static INTACT void library(void)
{
	struct timespec now;

	SPIN_DOING("library", SPIN_SLOTS, i_ += 20; clock_gettime(CLOCK_MONOTONIC, &now));
}

static INTACT void stubs(void)
{
	SPIN_DOING("stubs", 2 * SPIN_SLOTS, handled = pthread_getconcurrency());
}

static INTACT void on_signal(int number)
{
	SPIN(number == SIGALRM ? "signal" : "altstack");
	handled = 1;
}

static INTACT void on_signal_info(int number, siginfo_t *info, void *context)
{
	(void)number, (void)info, (void)context;
	SPIN("siginfo");
}

/* Wherever the timer interrupts, it is below this function. */
static INTACT void interrupted(void)
{
	const struct itimerval soon = { .it_value.tv_usec = 2000 };

	handled = 0;
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_signal }, NULL);
	setitimer(ITIMER_REAL, &soon, NULL);
	while (!handled)
		leaf_inner();
}

static INTACT void raising(void)
{
	struct sigaction action = { .sa_sigaction = on_signal_info, .sa_flags = SA_SIGINFO };

	sigaction(SIGUSR1, &action, NULL);
	raise(SIGUSR1);
	NO_TAIL_CALL();
}

static INTACT void switching(void)
{
	static char room[1 << 17];
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_ONSTACK };

	MUST(!sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof(room) }, NULL));
	sigaction(SIGUSR2, &action, NULL);
	raise(SIGUSR2);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static INTACT void recurse(const char *label, int depth)
{
	if (depth > 1)
		recurse(label, depth - 1);
	else
		SPIN(label);
	NO_TAIL_CALL();
}

static INTACT void shallow(void)
{
	recurse("shallow", 20);
	NO_TAIL_CALL();
}

static INTACT void deep(void)
{
	recurse("deep", 5000);
	NO_TAIL_CALL();
}

static INTACT void *thread_main(void *unused)
{
	SPIN("thread");
	return unused;
}

static void threads(void)
{
	pthread_t thread;

	MUST(!pthread_create(&thread, NULL, thread_main, NULL));
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} shapes[] = {
		{ "plain", plain },	{ "leaf", leaf },	   { "edges", edges },
		{ "library", library }, { "stubs", stubs },	   { "signal", interrupted },
		{ "siginfo", raising }, { "altstack", switching }, { "shallow", shallow },
		{ "deep", deep },	{ "thread", threads },
	};

	for (size_t i = 0; i < sizeof(shapes) / sizeof(*shapes); i++) {
		int wanted = argc == 1;

		for (int j = 1; j < argc; j++)
			wanted |= !strcmp(argv[j], shapes[i].name);
		if (wanted)
			shapes[i].run();
	}
	return 0;
}
