// SPDX-License-Identifier: GPL-2.0
/*
 * Built as programs and libraries that differ only in NAME, so that the wrong file or a stale
 * mapping gives a wrong name. Usage: twin LABEL SLOTS [unlink | rename OTHER] [linger]
 */
#include <string.h>
#include <unistd.h>

#include "spin.h"

void twin_run(const char *label, int slots);

static INTACT void NAME(const char *label, int slots)
{
	SPIN_DOING(label, slots, );
}

INTACT void twin_run(const char *label, int slots)
{
	NAME(label, slots);
	NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
	char byte;

	if (argc < 3)
		return 0;
	if (argc > 3 && !strcmp(argv[3], "unlink"))
		MUST(!unlink(argv[0]));
	if (argc > 4 && !strcmp(argv[3], "rename"))
		MUST(!rename(argv[4], argv[0]));
	twin_run(argv[1], strtol(argv[2], NULL, 10));
	/* Closing the output tells the test that the spin is over; closing the input ends this. */
	if (!strcmp(argv[argc - 1], "linger"))
		MUST(!close(STDOUT_FILENO) && read(STDIN_FILENO, &byte, 1) == 0);
	return 0;
}
