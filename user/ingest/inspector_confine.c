// SPDX-License-Identifier: GPL-2.0
#include "ingest/inspector_confine.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/file.h"

#define MEMORY_MAX (2ULL << 30)
#define DESCRIPTORS_MAX 16
#define STATM_DATA 5

/*
 * An ordinary user is refused (EPERM) and stays who they are, as does root in a user namespace that
 * has no other user (EINVAL).
 */
static bool changed_or_refused(int result)
{
	return !result || errno == EPERM || errno == EINVAL;
}

static bool drop_identity(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};

	return changed_or_refused(setgroups(0, NULL)) &&
	       changed_or_refused(setresgid(NOBODY, NOBODY, NOBODY)) &&
	       changed_or_refused(setresuid(NOBODY, NOBODY, NOBODY)) &&
	       !syscall(SYS_capset, &header, none) && !prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) &&
	       !prctl(PR_SET_DUMPABLE, 0L, 0L, 0L, 0L);
}

/* Next to nothing, except that a sanitizer has reserved terabytes. */
static u64 data_in_use(void)
{
	AUTO_FREE char *line = file_read_line("/proc/self/statm");
	char *field = line;
	u64 pages = 0;

	for (int i = 0; field && i <= STATM_DATA; i++)
		pages = strtoull(field, &field, 10);
	return pages * getpagesize();
}

static bool lower_limit(int resource, rlim_t value)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit))
		return false;
	limit.rlim_cur = limit.rlim_max = min(limit.rlim_cur, value);
	return !setrlimit(resource, &limit);
}

bool inspector_confine(void)
{
	return lower_limit(RLIMIT_DATA, data_in_use() + MEMORY_MAX) && !chdir("/") &&
	       drop_identity() && lower_limit(RLIMIT_NOFILE, DESCRIPTORS_MAX) &&
	       lower_limit(RLIMIT_NPROC, 0) && lower_limit(RLIMIT_FSIZE, 0) &&
	       lower_limit(RLIMIT_CORE, 0);
}
