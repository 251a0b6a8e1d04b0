// SPDX-License-Identifier: GPL-2.0
#include "cli/message.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

#define WIPE_REST_OF_LINE "\033[K"

static bool progress_shown;

void message_progress(const char *format, ...)
{
	AUTO_FREE char *text = NULL;
	struct winsize terminal;

	/* A job in the background has no claim to the terminal. */
	if (tcgetpgrp(STDERR_FILENO) != getpgrp() || ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal))
		return;
	text = formatted(format);
	if (strlen(text) >= terminal.ws_col)
		return;
	fprintf(stderr, "\0337" WIPE_REST_OF_LINE "\033[%zuG%s\0338",
		terminal.ws_col - strlen(text), text);
	progress_shown = true;
}

void message_print(const char *format, ...)
{
	AUTO_FREE char *text = formatted(format);
	AUTO_BUFFER plain = {};

	text_escape(&plain, text);
	fprintf(stderr, "%s%s: %s\n", progress_shown ? WIPE_REST_OF_LINE : "",
		program_invocation_short_name, (char *)plain.at);
	progress_shown = false;
}

int message_fail(struct error *error, int status)
{
	message_print("%s", error->message);
	error_free(error);
	return status;
}

struct error *message_bad_option(int returned, char *const argv[])
{
	const char letter[] = { '-', (char)optopt, '\0' };
	const char *word = argv[optind - 1];

	if (optopt > 0 && optopt < 0x80 && !text_has_prefix(word, "--"))
		word = letter;
	return error_new(EINVAL, "option '%s' %s; see %s --help", word,
			 returned == ':' ? "needs a value" : "is not known",
			 program_invocation_short_name);
}
