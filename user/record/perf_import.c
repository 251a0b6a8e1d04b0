// SPDX-License-Identifier: GPL-2.0
/* Finds out whether an input is perf's, and gets it into a file that can be read twice. */
#include "record/perf_import.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/file.h"
#include "record/perf_convert.h"

#define SPOOL_STEP (1 << 20)

/* tee() copies from a pipe without consuming. */
static ssize_t pipe_peek(int fd, void *bytes, size_t size)
{
	ssize_t copied;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return -1;
	copied = TEMP_FAILURE_RETRY(tee(fd, ends[1], size, 0));
	if (copied > 0)
		copied = read(ends[0], bytes, size);
	close(ends[0]);
	close(ends[1]);
	return copied;
}

static bool starts_with_magic(int fd, mode_t mode)
{
	u8 start[PERF_MAGIC_SIZE];
	ssize_t size;

	if (S_ISFIFO(mode))
		size = pipe_peek(fd, start, sizeof(start));
	else if (S_ISSOCK(mode))
		size = recv(fd, start, sizeof(start), MSG_PEEK | MSG_WAITALL);
	else
		size = pread(fd, start, sizeof(start), 0);
	return size == sizeof(start) && perf_file_has_magic(start);
}

static struct error *memory_file_create(int *fd)
{
	*fd = memfd_create("kprofx", MFD_CLOEXEC);
	return *fd < 0 ? error_errno("cannot make a file in memory") : NULL;
}

static struct error *spool(int from, const char *name, int *to)
{
	AUTO_FREE u8 *bytes = xcalloc(1, SPOOL_STEP);
	ssize_t size;

	TRY(memory_file_create(to));
	while ((size = TEMP_FAILURE_RETRY(read(from, bytes, SPOOL_STEP))) > 0)
		TRY(error_context(file_write_all(*to, bytes, size), "cannot hold %s in memory",
				  name));
	return size ? error_errno("cannot read %s", name) : NULL;
}

struct error *perf_import(int fd, const char *name, char *const *debug_dirs,
			  perf_progress_fn *progress)
{
	CLEANUP(perf_file_close) struct perf_file file = {};
	AUTO_CLOSE int other = -1, capture = -1;
	struct stat status;

	if (fstat(fd, &status))
		return error_errno("cannot read %s", name);
	/* With --kcore or --threads, perf makes a directory around its file. */
	if (S_ISDIR(status.st_mode) && error_discard(file_open_regular(fd, "data", 0, &other)))
		return NULL;
	if (!starts_with_magic(other >= 0 ? other : fd, status.st_mode))
		return NULL;
	if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
		TRY(spool(fd, name, &other));

	TRY(perf_file_open(&file, other >= 0 ? other : fd, name));
	TRY(memory_file_create(&capture));
	file.progress = progress;
	TRY(perf_convert(&file, debug_dirs, capture));
	if (progress)
		progress(100);
	if (lseek(capture, 0, SEEK_SET) || dup3(capture, fd, O_CLOEXEC) < 0)
		return error_errno("cannot read %s", name);
	return NULL;
}
