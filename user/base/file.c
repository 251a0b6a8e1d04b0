// SPDX-License-Identifier: GPL-2.0
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#define READ_STEP 4096

struct error *file_open_regular(int dir, const char *path, int flags, int *fd)
{
	AUTO_CLOSE int handle = openat(dir, path, O_PATH | O_CLOEXEC | flags);
	AUTO_FREE char *same_file = NULL;
	struct stat status;

	if (handle < 0 || fstat(handle, &status))
		return error_errno("cannot open %s", path);
	if (!S_ISREG(status.st_mode))
		return error_new(EINVAL, "%s is not a regular file", path);
	same_file = xasprintf("/proc/self/fd/%d", handle);
	/* O_NONBLOCK: the owner's lease on the file must not make us wait. */
	*fd = open(same_file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	return *fd < 0 ? error_errno("cannot open %s", path) : NULL;
}

struct error *file_read(const char *path, size_t limit, struct buffer *content)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got;

	if (fd < 0)
		return error_errno("cannot open %s", path);
	do {
		vec_reserve(content, content->len + READ_STEP);
		got = TEMP_FAILURE_RETRY(read(fd, content->at + content->len,
					      min(limit, content->room - content->len - 1)));
		if (got < 0)
			return error_errno("cannot read %s", path);
		content->len += got;
		limit -= got;
	} while (got && limit);
	content->at[content->len] = '\0';
	return NULL;
}

char *file_read_line(const char *path_format, ...)
{
	AUTO_BUFFER content = {};
	AUTO_FREE char *path = formatted(path_format);

	if (error_discard(file_read(path, READ_STEP, &content)))
		return NULL;
	return xstrndup((char *)content.at, strcspn((char *)content.at, "\n"));
}

struct error *file_write_all(int fd, const void *data, size_t size)
{
	while (size) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, data, size));

		if (written < 0)
			return error_new(errno, "%s", strerror(errno));
		data = (const char *)data + written;
		size -= written;
	}
	return NULL;
}
