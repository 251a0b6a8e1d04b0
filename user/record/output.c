// SPDX-License-Identifier: GPL-2.0
#include "record/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/parse.h"

bool output_is_stdout(const char *path)
{
	return !strcmp(path, "-");
}

bool output_is_stream(const char *path)
{
	return output_is_stdout(path) || !strcmp(path, "/dev/null");
}

struct error *output_explain(const struct output *output, struct error *cause)
{
	const char *remedy = "choose another place with -o";

	if (!cause || cause->code == EPIPE)
		return cause;
	if (cause->code == ENOSPC || cause->code == EDQUOT)
		remedy = "make room, or choose another place with -o";
	error_context(cause, "cannot write %s",
		      output_is_stdout(output->path) ? "to standard output" : output->path);
	return error_remedy(cause, "%s", remedy);
}

static struct error *output_errno(const struct output *output)
{
	return output_explain(output, error_new(errno, "%s", strerror(errno)));
}

/* Whoever ran sudo should be able to read the report without it. */
static void give_to_sudo_caller(int fd)
{
	const char *user = getenv("SUDO_UID"), *group = getenv("SUDO_GID");
	u64 uid, gid;

	if (geteuid() || !user || !group || error_discard(parse_count(user, &uid)) ||
	    error_discard(parse_count(group, &gid)))
		return;
	/* Some file systems have no owners to change. */
	if (fchown(fd, uid, gid))
		return;
}

struct error *output_open(struct output *output, const char *path)
{
	AUTO_FREE char *draft = NULL;
	struct stat existing;

	*output = (struct output){ .fd = -1, .path = path };
	if (output_is_stdout(path)) {
		if (isatty(STDOUT_FILENO))
			return error_new(
				EINVAL,
				"a capture is binary, and standard output is a terminal; pipe it into 'kprofx-report -i -' or name a file");
		output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	} else if (output_is_stream(path)) {
		output->fd = open(path, O_WRONLY | O_CLOEXEC);
	} else if (!lstat(path, &existing) && !S_ISREG(existing.st_mode)) {
		return error_new(EINVAL, "%s is %s; name a file, or use '-o -' and redirect", path,
				 S_ISLNK(existing.st_mode) ? "a symbolic link" :
				 S_ISDIR(existing.st_mode) ? "a directory" :
							     "not a regular file");
	} else {
		/* A new file, renamed into place, follows no link that someone slips in meanwhile. */
		draft = xasprintf("%s.XXXXXX", path);
		output->fd = mkostemp(draft, O_CLOEXEC);
	}
	if (output->fd < 0)
		return output_errno(output);
	if (draft)
		give_to_sudo_caller(output->fd);
	output->draft = steal(draft);
	return NULL;
}

struct error *output_publish(struct output *output)
{
	AUTO_FREE char *old = NULL;

	if (!output->draft)
		return NULL;
	old = xasprintf("%s.old", output->path);
	if (rename(output->path, old) && errno != ENOENT)
		return error_remedy(error_errno("cannot rename %s to %s", output->path, old),
				    "move one of them away, or choose another name with -o");
	if (rename(output->draft, output->path))
		return output_errno(output);
	free(steal(output->draft));
	return NULL;
}

struct error *output_close(struct output *output)
{
	AUTO_FREE char *draft = steal(output->draft);
	int fd = output->fd;

	output->fd = -1;
	if (draft)
		unlink(draft);
	return fd >= 0 && close(fd) ? output_errno(output) : NULL;
}
