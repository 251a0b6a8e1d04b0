// SPDX-License-Identifier: GPL-2.0
#include "export/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/file.h"

#define LINKS_MAX 40 /* as many as the kernel follows */

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool holds_capture(const struct report *report, const char *path)
{
	struct capture *capture = NULL;
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode) ||
	    error_discard(report->open(report, path, &capture)))
		return false;
	capture_close(capture);
	return true;
}

static bool is_among(const struct arguments *inputs, const char *path)
{
	struct stat output, input;

	if (stat(path, &output))
		return false;
	vec_for_each(each, inputs)
		if (!stat(*each, &input) && is_same_file(&input, &output))
			return true;
	return false;
}

struct error *export_check(const struct report *report, const struct arguments *paths)
{
	vec_for_each(each, paths) {
		const char *path = *each;

		if (!strcmp(path, "-"))
			continue;
		if (!*path || *path == '-')
			return error_new(EINVAL, "'%s' stands where the output file belongs; %s",
					 path, "name a file, or - for standard output");
		if (is_among(&report->inputs, path) || is_among(&report->bases, path) ||
		    holds_capture(report, path))
			return error_new(EEXIST, "%s is a capture, and would be overwritten; %s",
					 path, "name the output here, and the capture with -i");
	}
	return NULL;
}

static struct error *error_bare(void)
{
	return error_new(errno, "%s", strerror(errno));
}

/* Another name in the directory of @path. */
static char *path_beside(const char *path, const char *name)
{
	const char *slash = strrchr(path, '/');

	return xasprintf("%.*s%s", slash && *name != '/' ? (int)(slash + 1 - path) : 0, path, name);
}

/* Unlike realpath(), this follows a link whose target is yet to be made. */
static char *path_behind_links(const char *start)
{
	char *path = xstrdup(start);

	for (int links = 0; links < LINKS_MAX; links++) {
		char target[PATH_MAX] = "";
		AUTO_FREE char *link = NULL;

		if (readlink(path, target, sizeof(target) - 1) < 0)
			break;
		link = path;
		path = path_beside(link, target);
	}
	return path;
}

static struct error *fill(int fd, mode_t mode, const struct buffer *content)
{
	/* Some file systems have no modes. */
	fchmod(fd, mode);
	TRY(file_write_all(fd, content->at, content->len));
	/* Others tell of a full disk only now. */
	return fsync(fd) ? error_bare() : NULL;
}

static struct error *replace(const char *path, mode_t mode, const struct buffer *content)
{
	AUTO_FREE char *target = path_behind_links(path);
	AUTO_FREE char *draft = path_beside(target, ".kprofx-XXXXXX");
	AUTO_CLOSE int fd = mkostemp(draft, O_CLOEXEC);
	struct error *error;

	if (fd < 0)
		return error_bare();
	error = fill(fd, mode, content);
	if (!error && rename(draft, target))
		error = error_bare();
	if (error)
		unlink(draft);
	return error;
}

/* A signal must not leave the draft behind, so it waits. */
static struct error *replace_undisturbed(const char *path, mode_t mode,
					 const struct buffer *content)
{
	sigset_t all, before;
	struct error *error;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	error = replace(path, mode, content);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error;
}

static mode_t mode_of_new_files(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return DEFFILEMODE & ~mask;
}

static struct error *write_path(const char *path, const struct buffer *content)
{
	/* Opening it lets the kernel say whether it may be written, and its links followed. */
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	struct stat status;

	if (fd < 0 && errno == ENOENT)
		return replace_undisturbed(path, mode_of_new_files(), content);
	if (fd < 0 || fstat(fd, &status))
		return error_bare();
	if (S_ISREG(status.st_mode))
		return replace_undisturbed(path, status.st_mode & ACCESSPERMS, content);
	return file_write_all(fd, content->at, content->len);
}

static bool is_standard_output(const char *path)
{
	struct stat named, output;

	return !strcmp(path, "-") || (!stat(path, &named) && !fstat(STDOUT_FILENO, &output) &&
				      is_same_file(&named, &output));
}

struct error *export_write(struct report *report, const struct arguments *paths,
			   const struct buffer *content)
{
	vec_for_each(path, paths)
		if (is_standard_output(*path))
			output_put(report->output, content->at, content->len);
		else
			TRY(error_remedy(
				error_context(write_path(*path, content), "cannot write %s", *path),
				"name another file"));
	return NULL;
}
