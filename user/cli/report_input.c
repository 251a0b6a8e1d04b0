// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/report_call.h"

static const char *open_remedy(int code)
{
	if (code == EACCES)
		return "a capture is private to the user who recorded it";
	return "record with kprofx-rec, or name a capture with -i";
}

struct error *input_open(const struct report *report, const char *path, struct capture **capture)
{
	bool piped = !strcmp(path, "-");
	int fd;

	if (piped && isatty(STDIN_FILENO))
		return error_new(EINVAL, "standard input is a terminal; pipe a capture into -i -");
	fd = piped ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		struct error *error = error_errno("cannot open %s", path);

		return error_remedy(error, "%s", open_remedy(error->code));
	}
	return capture_open(fd, piped ? "standard input" : path, capture);
}
