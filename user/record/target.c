// SPDX-License-Identifier: GPL-2.0
#include "record/target.h"

#include <dirent.h>
#include <errno.h>

#include "base/file.h"
#include "record/proc.h"

static struct error *cpus_check(const struct number_list *cpus)
{
	AUTO_FREE char *text = file_read_line("/sys/devices/system/cpu/online");
	CLEANUP(vec_free) struct number_list online = {};

	/* Without sysfs, the sampler's own refusal has to do. */
	if (!text || error_discard(parse_number_list(text, TARGET_CPU_MAX, &online)))
		return NULL;
	vec_for_each(cpu, cpus)
		if (!number_list_has(&online, *cpu))
			return error_new(
				ENODEV,
				"CPU %u is offline or absent; choose among those that are online: %s",
				*cpu, text);
	return NULL;
}

static struct error *threads_add(struct number_list *tids, u32 pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/task", pid);
	CLEANUP(closedir_p) DIR *threads = opendir(path);
	const struct dirent *thread;

	if (!threads)
		return error_new(ESRCH, "there is no process %u; give -p the ID of a running one",
				 pid);
	while ((thread = readdir(threads)))
		if (thread->d_name[0] != '.')
			vec_push(tids, strtoul(thread->d_name, NULL, 10));
	return NULL;
}

struct error *target_resolve(struct target *target)
{
	if (target->cpus.len)
		TRY(cpus_check(&target->cpus));
	if (target->pids.len && !proc_is_ours())
		return error_new(
			ESRCH,
			"/proc belongs to another PID namespace, so the threads of -p cannot be listed; mount this one's own");
	vec_for_each(pid, &target->pids)
		TRY(threads_add(&target->tids, *pid));
	number_list_sort(&target->tids);
	return NULL;
}

void target_set_command(struct target *target, u32 pid)
{
	vec_push(&target->pids, pid);
	vec_push(&target->tids, pid);
	target->from_exec = true;
}

void target_free(struct target *target)
{
	vec_free(&target->cpus);
	vec_free(&target->pids);
	vec_free(&target->tids);
}
