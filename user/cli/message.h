/* SPDX-License-Identifier: GPL-2.0 */
/* How both tools speak on standard error: one line each time, behind the tool's name. */
#ifndef CLI_MESSAGE_H
#define CLI_MESSAGE_H

#include "base/error.h"

#define EXIT_USAGE 2

PRINTF(1, 2) void message_print(const char *format, ...);

/*
 * Keeps one line up to date at the right edge of a terminal, out of the way of what a command is
 * printing. The next message wipes it. Does nothing elsewhere.
 */
PRINTF(1, 2) void message_progress(const char *format, ...);

/* Prints and frees @error, and returns @status for main() to return. */
int message_fail(struct error *error, int status);

/*
 * The error for a getopt_long() that returned '?' or ':'. The option string must begin with ':',
 * after any '+'.
 */
struct error *message_bad_option(int returned, char *const argv[]);

#endif
