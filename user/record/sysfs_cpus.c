// SPDX-License-Identifier: GPL-2.0
#include "record/sysfs_cpus.h"

#include <sys/stat.h>

#include "base/file.h"

#define CPU_DIR "/sys/devices/system/cpu"

struct number_list sysfs_present_cpus(void)
{
	AUTO_FREE char *text = file_read_line(CPU_DIR "/present");
	struct number_list cpus = {};

	if (text && !error_discard(parse_number_list(text, UINT16_MAX, &cpus)))
		return cpus;
	/* A chroot may have no sysfs. */
	cpus.len = 0;
	for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++)
		vec_push(&cpus, cpu);
	return cpus;
}

/* The directory goes and comes with the CPU, and sysfs does not reuse inode numbers. */
u64 sysfs_cpu_incarnation(u32 cpu)
{
	AUTO_FREE char *path = xasprintf(CPU_DIR "/cpu%u/topology", cpu);
	struct stat status;

	return stat(path, &status) ? 0 : status.st_ino;
}
