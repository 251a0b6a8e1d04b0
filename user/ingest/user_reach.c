// SPDX-License-Identifier: GPL-2.0
#include "ingest/user_reach.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "base/file.h"

#define VDSO_MAX_SIZE (1 << 20)

static char *perf_cache_path(const char *cache, const struct mmap_input *map)
{
	char id[BUILD_ID_TEXT_SIZE];

	if (!cache || !build_id_format(&map->build_id, id))
		return NULL;
	return xasprintf("%s/.build-id/%.2s/%s/%s", cache, id, id + 2,
			 strcmp(map->path, VDSO_PATH) ? "elf" : "vdso");
}

/* NULL if there is no such way. */
static char *route_path(enum route route, const struct ingest_options *options,
			const struct mmap_input *map, const char *path)
{
	if (route == ROUTE_PERF_CACHE)
		return perf_cache_path(options->perf_cache, map);
	if (path[0] != '/' || (route != ROUTE_OUR_ROOT && !options->live))
		return NULL;
	switch (route) {
	case ROUTE_MAP_FILES:
		return xasprintf("/proc/%u/map_files/%llx-%llx", map->pid, map->start,
				 map->start + map->size);
	case ROUTE_PROCESS_ROOT:
		return xasprintf("/proc/%u/root%s", map->pid, path);
	case ROUTE_EXECUTABLE:
		return xasprintf("/proc/%u/exe", map->pid);
	default:
		return xstrdup(path);
	}
}

int route_open(enum route route, const struct ingest_options *options, const struct mmap_input *map,
	       const char *path)
{
	AUTO_FREE char *way = route_path(route, options, map, path);
	int fd;

	return !way || error_discard(file_open_regular(AT_FDCWD, way, 0, &fd)) ? -1 : fd;
}

int process_root_open(u32 pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/root", pid);

	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* On btrfs and overlayfs, stat() and a mapping give different devices. So map it, and look. */
static bool maps_as_device(int fd, const struct mmap_input *map)
{
	CLEANUP(fclose_p) FILE *maps = fopen("/proc/self/maps", "re");
	void *page = maps ? mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0) : MAP_FAILED;
	AUTO_FREE char *start = xasprintf("%08lx-", (unsigned long)page);
	AUTO_FREE char *identity = xasprintf(" 00000000 %02x:%02x %llu ", map->device_major,
					     map->device_minor, map->inode);
	AUTO_FREE char *line = NULL;
	bool same = false;
	size_t room = 0;

	if (page == MAP_FAILED)
		return false;
	while (!same && getline(&line, &room, maps) > 0)
		same = !strncmp(line, start, strlen(start)) && strstr(line, identity);
	munmap(page, 1);
	return same;
}

/*
 * While it is mapped, an inode's number cannot go to another file. So a file with that number that
 * has not changed since before the sample is the one that ran.
 */
enum proof route_prove(enum route route, const struct mmap_input *map, int fd,
		       const struct stat *status, const struct user_clock *clock, u64 time_ns)
{
	s64 changed_ns = user_clock_convert(clock, CLOCK_REALTIME, status->st_ctim);

	if (!map->inode || status->st_ino != map->inode)
		return PROOF_NONE;
	if (status->st_dev != makedev(map->device_major, map->device_minor) &&
	    route != ROUTE_MAP_FILES && !maps_as_device(fd, map))
		return PROOF_NONE;
	/* Unlinking counts as a change, but a file that the process still holds is no new one. */
	if (route == ROUTE_MAP_FILES || route == ROUTE_EXECUTABLE)
		changed_ns =
			min(changed_ns, user_clock_convert(clock, CLOCK_REALTIME, status->st_mtim));
	if (changed_ns + USER_CLOCK_SLACK_NS <= (s64)time_ns)
		return PROOF_HOLDS;
	return changed_ns <= (s64)time_ns ? PROOF_TOO_NEW : PROOF_NONE;
}

static void vdso_read_ours(struct buffer *image)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel hands it over */
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (header)
		buffer_put(image, header,
			   header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);
}

static void vdso_read_theirs(const struct mmap_input *map, struct buffer *image)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/mem", map->pid);
	AUTO_CLOSE int memory = open(path, O_RDONLY | O_CLOEXEC);

	if (memory < 0 || map->size > VDSO_MAX_SIZE)
		return;
	vec_reserve(image, map->size);
	if (pread(memory, image->at, map->size, map->start) == (ssize_t)map->size)
		image->len = map->size;
}

void vdso_read(const struct mmap_input *map, bool live, struct buffer *image)
{
	/* A 32-bit task has a vDSO of its own kind. */
	if (map->start > UINT32_MAX)
		vdso_read_ours(image);
	else if (live)
		vdso_read_theirs(map, image);
}
