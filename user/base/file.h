/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/error.h"

static inline void close_p(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

#define AUTO_CLOSE CLEANUP(close_p)
DEFINE_CLEANUP(FILE *, fclose)
DEFINE_CLEANUP(DIR *, closedir)

/*
 * Opens for reading a path that somebody else may control. A FIFO or device is refused without
 * being opened, since opening one can block or act. @flags may add O_NOFOLLOW.
 */
struct error *file_open_regular(int dir, const char *path, int flags, int *fd);

/* Appends at most @limit bytes of the file, and a NUL that @content's length does not count. */
struct error *file_read(const char *path, size_t limit, struct buffer *content);

/* The first line of a small file such as a sysfs attribute, to be freed; NULL if unreadable. */
PRINTF(1, 2) char *file_read_line(const char *path_format, ...);

/* The error's message is the bare cause: the caller knows what the descriptor is. */
struct error *file_write_all(int fd, const void *data, size_t size);

#endif
