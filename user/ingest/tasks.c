// SPDX-License-Identifier: GPL-2.0
#include "ingest/tasks.h"

struct task {
	u32 pid, id;
	char comm[COMM_SIZE];
};

struct tasks {
	struct ingest_context *context;
	struct map by_tid;
};

struct tasks *tasks_create(struct ingest_context *context)
{
	return xmemdup(&(struct tasks){ .context = context }, sizeof(struct tasks));
}

void tasks_destroy(struct tasks *tasks)
{
	map_for_each(entry, &tasks->by_tid)
		free(entry->pointer);
	map_free(&tasks->by_tid);
	free(tasks);
}

static struct task *task_get(struct tasks *tasks, u32 tid)
{
	struct map_entry *entry = map_insert(&tasks->by_tid, tid);

	if (!entry->pointer)
		entry->pointer = xcalloc(1, sizeof(struct task));
	return entry->pointer;
}

void tasks_apply(struct tasks *tasks, const struct input *input)
{
	const struct task_input *event = (const void *)input->body;
	const char *comm = event->comm;
	struct task *task;

	if (input->kind == INPUT_FORK)
		comm = task_get(tasks, event->parent_tid)->comm;
	else if (input->kind != INPUT_COMM && input->kind != INPUT_EXEC)
		return;
	task = task_get(tasks, event->tid);
	memmove(task->comm, comm, COMM_SIZE - 1);
	task->id = 0;
}

u32 tasks_resolve(struct tasks *tasks, u64 time_ns, const struct sample_input *sample,
		  struct frames *frames)
{
	struct task *task = task_get(tasks, sample->tid);

	if (sample->user_depth)
		vec_push(frames, context_unknown(tasks->context, *sample_user_chain(sample),
						 LOCATION_USER));
	if (!task->id)
		task->id =
			writer_define(tasks->context->writer, RECORD_THREAD,
				      &(struct thread){ .pid = sample->pid,
							.tid = sample->tid,
							.comm = *task->comm ? task->comm : NULL });
	return task->id;
}
