// SPDX-License-Identifier: GPL-2.0
#include "record/proc.h"

#include <dirent.h>

#include "base/file.h"
#include "base/map.h"
#include "record/perf_input.h"

/* Each pass is for children forked during the one before; a busy machine never runs out of them. */
#define SCAN_PASSES 8
#define STATUS_LIMIT (1 << 20)

bool proc_is_ours(void)
{
	AUTO_BUFFER status = {};
	const char *pids;

	if (error_discard(file_read("/proc/self/status", STATUS_LIMIT, &status)))
		return false;
	/* Our PID in each namespace from /proc's down to our own, with a tab before each. */
	pids = strstr((char *)status.at, "\nNSpid:\t");
	if (!pids)
		return true;
	pids += strlen("\nNSpid:\t");
	return pids[strcspn(pids, "\t\n")] == '\n';
}

static struct number_list list_numbers(const char *path)
{
	struct number_list numbers = {};
	DIR *directory = opendir(path);
	const struct dirent *entry;

	if (!directory)
		return numbers;
	while ((entry = readdir(directory))) {
		u32 number = strtoul(entry->d_name, NULL, 10);

		if (number)
			vec_push(&numbers, number);
	}
	closedir(directory);
	return numbers;
}

/* The one character that maps escapes. */
static void restore_newlines(char *path)
{
	while ((path = strstr(path, "\\012"))) {
		*path++ = '\n';
		memmove(path, path + 3, strlen(path + 3) + 1);
	}
}

/* "START-END rwxp OFFSET MAJOR:MINOR INODE   PATH" */
static bool parse_mapping(char *line, struct perf_mmap *mmap)
{
	char *at;

	mmap->start = strtoull(line, &at, 16);
	if (*at != '-')
		return false;
	mmap->size = strtoull(at + 1, &at, 16) - mmap->start;
	if (strnlen(at, 5) < 5 || at[3] != 'x')
		return false;
	mmap->executable = true;
	mmap->file_offset = strtoull(at + 5, &at, 16);
	mmap->device_major = strtoul(at, &at, 16);
	if (*at != ':')
		return false;
	mmap->device_minor = strtoul(at + 1, &at, 16);
	mmap->inode = strtoull(at, &at, 10);
	at += strspn(at, " ");
	at[strcspn(at, "\n")] = '\0';
	restore_newlines(at);
	mmap->path = *at ? at : "//anon";
	return true;
}

/* Says whether the thread has an address space: a leader that has exited shows none. */
static bool scan_mappings(u32 pid, u32 tid, u64 time_ns, struct batch *batch)
{
	struct perf_record record = { .type = PERF_RECORD_MMAP2, .pid = pid, .time_ns = time_ns };
	AUTO_FREE char *path = xasprintf("/proc/%u/task/%u/maps", pid, tid);
	CLEANUP(fclose_p) FILE *maps = fopen(path, "re");
	AUTO_FREE char *line = NULL;
	bool any = false;
	size_t room = 0;

	while (maps && getline(&line, &room, maps) > 0) {
		any = true;
		if (parse_mapping(line, &record.mmap))
			perf_input_sideband(batch, &record);
	}
	return any;
}

static void scan_name(u32 pid, u32 tid, u64 time_ns, struct batch *batch)
{
	AUTO_FREE char *comm = file_read_line("/proc/%u/task/%u/comm", pid, tid);
	struct perf_record record = {
		.type = PERF_RECORD_COMM, .pid = pid, .tid = tid, .time_ns = time_ns, .comm = comm
	};

	if (comm)
		perf_input_sideband(batch, &record);
}

/*
 * All is stamped with @time_ns, which is before the reading, so that records of what changed
 * meanwhile are applied on top. Returns a time after the reading.
 */
static u64 scan_process(u32 pid, u64 time_ns, struct sampler *clock, struct batch *batch)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/task", pid);
	CLEANUP(vec_free) struct number_list tids = list_numbers(path);
	size_t start = batch->len;
	struct task_input *process;
	bool mapped = false;

	if (!tids.len)
		return time_ns;
	batch_add(batch, INPUT_PROCESS, time_ns, sizeof(*process));
	vec_for_each(tid, &tids) {
		scan_name(pid, *tid, time_ns, batch);
		mapped = mapped || scan_mappings(pid, *tid, time_ns, batch);
	}
	process = (struct task_input *)((struct input *)(batch->at + start))->body;
	process->pid = process->tid = pid;
	process->read_until_ns = clock->ops->now(clock);
	return process->read_until_ns;
}

void proc_scan(const struct number_list *pids, struct sampler *clock, struct batch *batch)
{
	CLEANUP(map_free) struct map scanned = {};
	size_t known;
	int passes = 0;

	if (!proc_is_ours())
		return;
	do {
		CLEANUP(vec_free) struct number_list all = {};
		u64 time_ns;

		known = scanned.len;
		if (!pids)
			all = list_numbers("/proc");
		time_ns = clock->ops->now(clock);
		vec_for_each(pid, pids ?: &all) {
			if (map_get(&scanned, *pid))
				continue;
			map_insert(&scanned, *pid)->value = true;
			time_ns = scan_process(*pid, time_ns, clock, batch);
		}
	} while (scanned.len > known && ++passes < SCAN_PASSES);
}
