// SPDX-License-Identifier: GPL-2.0
/* kprofx-rec */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/rec_options.h"
#include "record/events.h"
#include "record/output.h"

static char *totals_format(const struct totals *totals)
{
	bool large = totals->bytes >= 1 << 20;

	return xasprintf("%llu samples, %llu lost, %.1f %s", totals->samples, totals->lost,
			 (double)totals->bytes / (large ? 1 << 20 : 1 << 10),
			 large ? "MiB" : "KiB");
}

static void progress_show(const struct totals *totals, u64 elapsed_ns)
{
	AUTO_FREE char *text = totals_format(totals);

	if (elapsed_ns >= NSEC_PER_SEC)
		message_progress("%llu s, %s", elapsed_ns / NSEC_PER_SEC, text);
}

static void warning_show(const char *text)
{
	message_print("%s", text);
}

static int record(struct rec_options *options)
{
	struct session_options *session = &options->session;
	bool to_pipe = output_is_stdout(session->output);
	struct session_result result = {};
	AUTO_FREE char *totals = NULL;
	struct error *error;

	if (!options->quiet) {
		session->warn = warning_show;
		/* The terminal may be the live view's, at the other end of the pipe. */
		session->progress = to_pipe ? NULL : progress_show;
	}
	error = session_run(session, &result);
	/* That is how the live view ends. */
	if (error && error->code == EPIPE && to_pipe) {
		error_free(error);
		message_print("stopped, since the pipe's reader has gone");
		return result.status;
	}
	if (error)
		return message_fail(error, EXIT_FAILURE);
	totals = totals_format(&result.totals);
	if (!options->quiet)
		message_print("%s in %s%s", totals, to_pipe ? "the pipe" : session->output,
			      session->rotate_ns ? ".*" : "");
	return result.status;
}

int main(int argc, char **argv)
{
	CLEANUP(rec_options_free) struct rec_options options = {};
	struct error *error = rec_options_parse(argc, argv, &options);

	if (error)
		return message_fail(error, EXIT_USAGE);
	switch (options.action) {
	case REC_HELP:
		fputs(rec_help, stdout);
		break;
	case REC_VERSION:
		puts("kprofx-rec " KPROFX_VERSION);
		break;
	case REC_LIST_EVENTS:
		events_list(stdout);
		break;
	case REC_RECORD:
		return record(&options);
	}
	return EXIT_SUCCESS;
}
