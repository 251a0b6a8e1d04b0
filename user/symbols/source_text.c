// SPDX-License-Identifier: GPL-2.0
#include "symbols/source_text.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "base/file.h"

#define FILE_BYTES_MAX (32 << 20)
#define ALL_BYTES_MAX (128 << 20)
#define LINE_LENGTH_MAX 1000
#define TAB_WIDTH 8

struct source_file {
	char *content;
	VEC(const char *) lines;
};

/* The user's groups are not known, so both the group and the others must have the right. */
static bool user_may(uid_t user, int fd, mode_t others_bit)
{
	mode_t needed = others_bit | others_bit << 3;
	struct stat status;

	if (fstat(fd, &status))
		return false;
	if (status.st_uid == user)
		needed = others_bit << 6;
	return !user || user == geteuid() || (status.st_mode & needed) == needed;
}

/* One component at a time and through no link, so that what is checked is what is opened. */
static int open_as(uid_t user, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);
	AUTO_CLOSE int directory = open("/", O_PATH | O_CLOEXEC);
	char *rest = real ? real + 1 : NULL;
	int fd = -1;

	while (rest && user_may(user, directory, S_IXOTH)) {
		const char *name = strsep(&rest, "/");

		if (!rest) {
			error_free(file_open_regular(directory, name, O_NOFOLLOW, &fd));
			break;
		}
		fd = openat(directory, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
		close(directory);
		directory = fd;
		fd = -1;
	}
	if (fd < 0 || user_may(user, fd, S_IROTH))
		return fd;
	close(fd);
	return -1;
}

static bool is_newer(const struct stat *a, const struct stat *b)
{
	return (COMPARE(a->st_mtim.tv_sec, b->st_mtim.tv_sec) ?:
			COMPARE(a->st_mtim.tv_nsec, b->st_mtim.tv_nsec)) > 0;
}

static void split_lines(struct source_file *file, char *end)
{
	for (char *line = file->content, *next; line < end; line = next + 1) {
		next = memchr(line, '\n', end - line) ?: end;
		*next = '\0';
		vec_push(&file->lines, line);
	}
}

/* Views would have to escape a tab or a form feed, as they do all control characters. */
static const char *tidy(struct source_texts *texts, const char *line)
{
	char text[LINE_LENGTH_MAX + TAB_WIDTH];
	size_t length = 0;

	for (; *line && length < LINE_LENGTH_MAX; line++) {
		size_t next = *line == '\t' ? ALIGN_UP(length + 1, TAB_WIDTH) : length + 1;

		while (length < next)
			text[length++] = (char)(strchr("\t\f\r", *line) ? ' ' : *line);
	}
	while (length && text[length - 1] == ' ')
		length--;
	return intern_data(&texts->tidied, intern_bytes(&texts->tidied, text, length));
}

static void read_file(struct source_texts *texts, const char *path, struct source_file *file)
{
	AUTO_CLOSE int fd = open_as(texts->binary.st_uid, path);
	struct statfs system;
	struct stat status;
	size_t size;

	/* What /proc (size 0) and /sys say depends on who asks, whatever the mode. */
	if (fd < 0 || fstat(fd, &status) || !status.st_size || status.st_size > FILE_BYTES_MAX ||
	    fstatfs(fd, &system) || system.f_type == SYSFS_MAGIC || texts->bytes > ALL_BYTES_MAX)
		return;
	size = status.st_size;
	file->content = xcalloc(size + 1, 1);
	if (read(fd, file->content, size) == (ssize_t)size && !fstat(fd, &status) &&
	    !is_newer(&status, &texts->binary))
		split_lines(file, file->content + size);
	texts->bytes += size + file->lines.room * sizeof(*file->lines.at);
}

const char *source_texts_line(struct source_texts *texts, const char *path, u32 line)
{
	const struct source_file *file;
	u32 number;

	if (!path || !line)
		return NULL;
	number = intern_string(&texts->paths, path);
	if (number > texts->files.len)
		read_file(texts, path, vec_extend(&texts->files, 1));
	file = &texts->files.at[number - 1];
	return line <= file->lines.len ? tidy(texts, file->lines.at[line - 1]) : NULL;
}

void source_texts_free(struct source_texts *texts)
{
	vec_for_each(file, &texts->files) {
		free(file->content);
		vec_free(&file->lines);
	}
	vec_free(&texts->files);
	intern_free(&texts->paths);
	intern_free(&texts->tidied);
}
