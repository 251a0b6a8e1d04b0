// SPDX-License-Identifier: GPL-2.0
#include "ingest/jit_file.h"

#include <fcntl.h>

#include "base/file.h"
#include "ingest/user_reach.h"

#define PROC_TEXT_MAX 65536
/* In /proc/PID/stat, how many fields the start time is after the name. */
#define START_TIME_FIELD 20

/* Whose map is looked for. */
struct author {
	u32 pid; /* as the process itself sees it */
	uid_t uid;
	s64 start_ns;
};

static char *proc_read(u32 pid, const char *name)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/%s", pid, name);
	AUTO_BUFFER text = {};

	return error_discard(file_read(path, PROC_TEXT_MAX, &text)) ? NULL : (char *)steal(text.at);
}

/* The last number on a line of /proc/PID/status: the innermost PID, or the UID for files. */
static u32 status_last_number(const char *status, const char *key, u32 otherwise)
{
	const char *line = strstr(status, key);
	const char *tab = line ? memrchr(line, '\t', 1 + strcspn(line + 1, "\n")) : NULL;

	return tab ? strtoul(tab, NULL, 10) : otherwise;
}

static bool author_read(const struct user_clock *clock, u32 pid, struct author *author)
{
	AUTO_FREE char *status = proc_read(pid, "status");
	AUTO_FREE char *stat = proc_read(pid, "stat");
	const char *field = stat ? strrchr(stat, ')') : NULL;
	u64 ticks, hertz = sysconf(_SC_CLK_TCK);

	for (int i = 0; field && i < START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	if (!status || !field)
		return false;
	ticks = strtoull(field, NULL, 10);
	author->pid = status_last_number(status, "\nNSpid:", pid);
	author->uid = status_last_number(status, "\nUid:", 0);
	author->start_ns = user_clock_convert(
		clock, CLOCK_BOOTTIME,
		(struct timespec){ ticks / hertz, ticks % hertz * NSEC_PER_SEC / hertz });
	return true;
}

static int author_open_map(const struct author *author, int root, const struct user_clock *clock)
{
	AUTO_CLOSE int tmp = openat(root, "tmp", O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	AUTO_FREE char *name = xasprintf("perf-%u.map", author->pid);
	struct stat status;
	int fd;

	if (tmp < 0 || error_discard(file_open_regular(tmp, name, O_NOFOLLOW, &fd)))
		return -1;
	/* Root's will do, as a server may drop its privilege. An older one is another process's. */
	if (!fstat(fd, &status) && (status.st_uid == author->uid || !status.st_uid) &&
	    status.st_nlink == 1 &&
	    user_clock_convert(clock, CLOCK_REALTIME, status.st_mtim) + USER_CLOCK_SLACK_NS >=
		    author->start_ns)
		return fd;
	close(fd);
	return -1;
}

int jit_file_open(const struct user_clock *clock, u32 pid, u64 since_ns, u64 time_ns)
{
	struct author author = { .pid = pid, .uid = geteuid() };
	AUTO_CLOSE int root = process_root_open(pid);
	bool listed = author_read(clock, pid, &author);

	if (author.start_ns > (s64)time_ns)
		return -1;
	author.start_ns = max(author.start_ns, (s64)since_ns);
	if (root < 0) {
		/* It is gone. Our /tmp will do if the map there dates from its life. */
		if (!listed && !since_ns)
			return -1;
		author.pid = pid;
		root = open("/", O_PATH | O_CLOEXEC);
	}
	return author_open_map(&author, root, clock);
}
