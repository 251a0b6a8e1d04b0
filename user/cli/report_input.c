// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/report_call.h"
#include "record/perf_import.h"

static struct error *explain_unopened(const char *path)
{
	struct error *error = error_errno("cannot open %s", path);

	if (error->code == EACCES)
		return error_remedy(error, "a capture is private to the user who recorded it");
	if (!strcmp(path, DEFAULT_INPUT) && !access("perf.data", F_OK))
		return error_remedy(error, "record with kprofx-rec, or use -i perf.data");
	return error_remedy(error, "record with kprofx-rec, or name a capture with -i");
}

static void progress_show(unsigned int percent)
{
	if (percent < 100)
		message_progress("reading perf's samples, %u%%", percent);
	else
		message_progress("%s", "");
}

struct error *input_open(const struct report *report, const char *path, struct capture **capture)
{
	bool piped = !strcmp(path, "-");
	const char *name = piped ? "standard input" : path;
	AUTO_VEC(char *) debug_dirs = {};
	struct error *error;
	int fd;

	if (piped && isatty(STDIN_FILENO))
		return error_new(EINVAL, "standard input is a terminal; pipe a capture into -i -");
	fd = piped ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return explain_unopened(path);

	vec_for_each(dir, &report->debug_dirs)
		vec_push(&debug_dirs, (char *)*dir);
	vec_push(&debug_dirs, NULL);
	error = perf_import(fd, name, debug_dirs.at, report->shows_progress ? progress_show : NULL);
	if (error)
		close(fd);
	return error ?: capture_open(fd, name, capture);
}
