// SPDX-License-Identifier: GPL-2.0
#include "ingest/tasks.h"

#include "ingest/tasks_exec.h"
#include "ingest/user_chain.h"

/* A task runs on after its exit event, to free its memory. So many of the latest are kept. */
#define EXITED_KEPT 1024

struct process {
	struct user_space space;
	struct exec_window exec;
	u32 tasks, running; /* those that point here; those of them that have not exited */
	u64 scan_from_ns, scan_until_ns; /* when /proc was last read */
};

struct task {
	struct process *process;
	u32 id; /* in the capture; 0 until it is sampled under this name */
	u32 id_process; /* the address space for which @id holds */
	u64 exit_number; /* counts from 1; 0 while it runs */
	char comm[COMM_SIZE];
};

struct tasks {
	struct user_files files;
	struct map by_tid, by_pid;
	u32 spaces;
	bool in_gap;
	u64 exits;
	u32 exited[EXITED_KEPT]; /* thread IDs, by exit number */
};

/* The idle tasks have ID 0, and all that are outside our PID namespace share PID_NONE. */
static bool id_is_unique(u32 id)
{
	return id && id != PID_NONE;
}

static void process_begin_space(struct tasks *tasks, struct process *process, u32 pid, u64 since_ns)
{
	user_space_free(&process->space);
	process->space = (struct user_space){ &tasks->files, pid, ++tasks->spaces, since_ns };
}

/* It takes the PID from any process that had it. The caller gives it a task. */
static struct process *process_create(struct tasks *tasks, u32 pid, u64 since_ns)
{
	struct process *process = xcalloc(1, sizeof(*process));

	process_begin_space(tasks, process, pid, since_ns);
	map_insert(&tasks->by_pid, pid)->pointer = process;
	return process;
}

static struct process *process_get(struct tasks *tasks, u32 pid)
{
	return map_get_pointer(&tasks->by_pid, pid) ?: process_create(tasks, pid, 0);
}

static void task_destroy(struct tasks *tasks, struct task *task)
{
	struct process *process = task->process;

	process->running -= !task->exit_number;
	free(task);
	if (--process->tasks)
		return;
	if (map_get_pointer(&tasks->by_pid, process->space.pid) == process)
		map_remove(&tasks->by_pid, process->space.pid);
	exec_window_close(&process->exec);
	user_space_free(&process->space);
	free(process);
}

/* It takes the ID from any task that had it. */
static struct task *task_create(struct tasks *tasks, struct process *process, u32 tid)
{
	struct map_entry *entry = map_insert(&tasks->by_tid, tid);
	struct task *task = xcalloc(1, sizeof(*task)), *previous = entry->pointer;

	task->process = process;
	process->tasks++;
	process->running++;
	if (!tid)
		strcpy(task->comm, "swapper");
	entry->pointer = task;
	if (previous)
		task_destroy(tasks, previous);
	return task;
}

static struct task *task_get(struct tasks *tasks, u32 pid, u32 tid)
{
	struct task *task = map_get_pointer(&tasks->by_tid, tid);

	if (task && task->process->space.pid == pid)
		return task;
	return task_create(tasks, process_get(tasks, pid), tid);
}

static void task_rename(struct task *task, const char *comm)
{
	if (!strncmp(task->comm, comm, COMM_SIZE - 1))
		return;
	memcpy(task->comm, comm, COMM_SIZE - 1);
	task->id = 0;
}

static void task_exit(struct tasks *tasks, u32 tid)
{
	struct task *task = map_get_pointer(&tasks->by_tid, tid), *oldest;
	u32 *slot;

	if (!task || task->exit_number)
		return;
	task->exit_number = ++tasks->exits;
	if (!--task->process->running)
		jit_finish(task->process->space.jit);
	slot = &tasks->exited[tasks->exits % EXITED_KEPT];
	oldest = map_get_pointer(&tasks->by_tid, *slot);
	if (oldest && oldest->exit_number && oldest->exit_number + EXITED_KEPT == tasks->exits) {
		map_remove(&tasks->by_tid, *slot);
		task_destroy(tasks, oldest);
	}
	*slot = tid;
}

static void tasks_fork(struct tasks *tasks, const struct task_input *event, u64 time_ns)
{
	const struct task *parent = map_get_pointer(&tasks->by_tid, event->parent_tid);
	const struct process *origin = map_get_pointer(&tasks->by_pid, event->parent_pid);
	char comm[COMM_SIZE] = "";
	struct process *process;

	if (parent && id_is_unique(event->parent_tid))
		memcpy(comm, parent->comm, sizeof(comm));
	if (event->tid != event->pid) {
		process = process_get(tasks, event->pid);
	} else {
		process = process_create(tasks, event->pid, time_ns);
		if (origin)
			user_space_inherit(&process->space, &origin->space, time_ns);
	}
	task_rename(task_create(tasks, process, event->tid), comm);
}

/* A thread that calls exec takes over its leader's ID, and its own ends with no exit event. */
static void process_end_other_tasks(struct tasks *tasks, const struct process *process)
{
	AUTO_VEC(u32) others = {};

	if (process->running == 1)
		return;
	map_for_each(entry, &tasks->by_tid)
		if (((struct task *)entry->pointer)->process == process &&
		    entry->key != process->space.pid)
			vec_push(&others, entry->key);
	vec_for_each(tid, &others)
		task_exit(tasks, *tid);
}

static void tasks_exec(struct tasks *tasks, const struct task_input *event, u64 time_ns)
{
	struct process *process = process_get(tasks, event->pid);

	task_rename(task_create(tasks, process, event->pid), event->comm);
	process_end_other_tasks(tasks, process);
	exec_window_open(&process->exec,
			 process->space.complete && time_ns >= process->scan_until_ns ?
				 &process->space.ranges :
				 NULL);
	process_begin_space(tasks, process, event->pid, time_ns);
	process->space.complete = true;
}

static void tasks_scan(struct tasks *tasks, const struct task_input *event, u64 time_ns)
{
	struct process *process = task_get(tasks, event->pid, event->pid)->process;

	user_space_clear(&process->space);
	process->space.complete = true;
	/* The scan may have met the process half way through execve, and this is no new mapping. */
	process->exec.vdso_mapped = false;
	process->scan_from_ns = time_ns;
	process->scan_until_ns = event->read_until_ns;
}

static void tasks_map(struct tasks *tasks, const struct mmap_input *map, u64 time_ns)
{
	struct process *process = map_get_pointer(&tasks->by_pid, map->pid);
	bool scanned;

	process = process ?: task_get(tasks, map->pid, map->pid)->process;
	scanned = time_ns == process->scan_from_ns;
	if (!scanned)
		exec_window_note_map(&process->exec, map);
	/* What /proc showed may have come about only as it was read. */
	user_space_map(&process->space, map, time_ns, scanned ? process->scan_until_ns : 0);
}

static void tasks_forget(struct tasks *tasks)
{
	map_for_each(entry, &tasks->by_tid)
		task_destroy(tasks, entry->pointer);
	map_free(&tasks->by_tid);
	map_free(&tasks->by_pid);
}

/* While events are being lost, any name or mapping may be out of date by the next sample. */
static void tasks_apply_to_task(struct tasks *tasks, const struct input *input)
{
	const struct task_input *event = (const void *)input->body;

	if (input->kind == INPUT_PROCESS)
		tasks->in_gap = false;
	if (tasks->in_gap || !id_is_unique(event->pid))
		return;
	switch (input->kind) {
	case INPUT_FORK:
		tasks_fork(tasks, event, input->time_ns);
		break;
	case INPUT_EXIT:
		task_exit(tasks, event->tid);
		break;
	case INPUT_COMM:
		task_rename(task_get(tasks, event->pid, event->tid), event->comm);
		break;
	case INPUT_EXEC:
		tasks_exec(tasks, event, input->time_ns);
		break;
	default:
		tasks_scan(tasks, event, input->time_ns);
	}
}

void tasks_apply(struct tasks *tasks, const struct input *input)
{
	const struct mmap_input *map = (const void *)input->body;

	if (input->kind == INPUT_TASK_GAP) {
		tasks_forget(tasks);
		tasks->in_gap = true;
	} else if (input->kind != INPUT_MMAP) {
		tasks_apply_to_task(tasks, input);
	} else if (!tasks->in_gap && id_is_unique(map->pid)) {
		tasks_map(tasks, map, input->time_ns);
	}
}

static void process_resolve(struct process *process, u64 time_ns, const struct sample_input *sample,
			    struct frames *frames)
{
	struct ingest_context *context = process->space.files->context;

	if (exec_window_covers(&process->exec, sample))
		vec_push(frames, context_unknown(context, 0, LOCATION_CUT));
	else /* Early in execve the address is the old image's, but the stack may be the new one's. */
		user_chain_append(&process->space, time_ns, sample,
				  !(sample->flags & SAMPLE_IN_EXEC), frames);
}

u32 tasks_resolve(struct tasks *tasks, u64 time_ns, const struct sample_input *sample,
		  struct frames *frames)
{
	struct task *task = task_get(tasks, sample->pid, sample->tid);
	u32 process = task->process->space.process;

	if (sample->user_depth)
		process_resolve(task->process, time_ns, sample, frames);
	if (!task->id || task->id_process != process) {
		task->id_process = process;
		task->id = writer_define(tasks->files.context->writer, RECORD_THREAD,
					 &(struct thread){ sample->pid, sample->tid, process,
							   *task->comm ? task->comm : NULL });
	}
	return task->id;
}

struct tasks *tasks_create(struct ingest_context *context)
{
	struct tasks *tasks = xcalloc(1, sizeof(*tasks));

	tasks->files = (struct user_files){ context, user_clock_read() };
	return tasks;
}

void tasks_restart(struct tasks *tasks)
{
	/* By task, since a process that has lost its PID may still be winding down. */
	map_for_each(entry, &tasks->by_tid) {
		struct task *task = entry->pointer;

		task->id = 0;
		user_space_restart(&task->process->space);
	}
	user_files_restart(&tasks->files);
}

void tasks_destroy(struct tasks *tasks)
{
	tasks_forget(tasks);
	user_files_free(&tasks->files);
	free(tasks);
}
