// SPDX-License-Identifier: GPL-2.0
#include "record/perf_input.h"

static struct task_input *add_task(struct batch *batch, enum input_kind kind,
				   const struct perf_record *record)
{
	struct task_input *task = batch_add(batch, kind, record->time_ns, sizeof(*task));

	task->pid = record->pid;
	task->tid = record->tid;
	return task;
}

static void add_mmap(struct batch *batch, const struct perf_record *record)
{
	const struct perf_mmap *from = &record->mmap;
	size_t path_size = strlen(from->path) + 1;
	struct mmap_input *mmap =
		batch_add(batch, INPUT_MMAP, record->time_ns, sizeof(*mmap) + path_size);

	mmap->pid = record->pid;
	mmap->start = from->start;
	mmap->size = from->size;
	mmap->file_offset = from->file_offset;
	mmap->build_id = from->build_id;
	mmap->device_major = from->device_major;
	mmap->device_minor = from->device_minor;
	mmap->inode = from->inode;
	memcpy(mmap->path, from->path, path_size);
}

static void add_text(struct batch *batch, const struct perf_record *record)
{
	const struct perf_ksymbol *from = &record->ksymbol;
	size_t name_size = strlen(from->name) + 1;
	struct text_input *text =
		batch_add(batch, from->removed ? INPUT_TEXT_REMOVE : INPUT_TEXT_ADD,
			  record->time_ns, sizeof(*text) + name_size);

	text->start = from->start;
	text->size = from->size;
	memcpy(text->name, from->name, name_size);
}

void perf_input_sideband(struct batch *batch, const struct perf_record *record)
{
	struct task_input *task;

	if (record->type == PERF_RECORD_KSYMBOL) {
		add_text(batch, record);
		return;
	}
	/* Tasks outside the PID namespace all have 0, and one that was reaped has -1. */
	if ((s32)record->pid <= 0)
		return;
	switch (record->type) {
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		task = add_task(batch, record->type == PERF_RECORD_FORK ? INPUT_FORK : INPUT_EXIT,
				record);
		task->parent_pid = record->parent.pid;
		task->parent_tid = record->parent.tid;
		break;
	case PERF_RECORD_COMM:
		task = add_task(batch,
				record->misc & PERF_RECORD_MISC_COMM_EXEC ? INPUT_EXEC : INPUT_COMM,
				record);
		memcpy(task->comm, record->comm, strnlen(record->comm, COMM_SIZE - 1));
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (record->mmap.executable)
			add_mmap(batch, record);
		break;
	default:
		break;
	}
}

void perf_input_gap(struct batch *batch, u64 start_ns, u64 end_ns)
{
	batch_add(batch, INPUT_TASK_GAP, start_ns, 0);
	/* Any process ends a gap, even number 0, which has no mappings. */
	batch_add(batch, INPUT_PROCESS, end_ns, sizeof(struct task_input));
}
