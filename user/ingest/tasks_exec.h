/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel announces a new image, and maps it, while the task's saved user registers are still
 * those of the old one. No event marks their change, so it is inferred. All zeroes is a process
 * that is not inside execve.
 */
#ifndef INGEST_TASKS_EXEC_H
#define INGEST_TASKS_EXEC_H

#include "ingest/input.h"
#include "timeline/space.h"

struct exec_window {
	bool open;
	bool vdso_mapped;
	struct space old_code; /* ranges only; empty if they were not all known */
	u64 first_pc;
};

/* @old_code may be NULL. */
void exec_window_open(struct exec_window *window, const struct space *old_code);
void exec_window_close(struct exec_window *window);
void exec_window_note_map(struct exec_window *window, const struct mmap_input *map);

/* May the user address of @sample, which must have one, belong to the old image? */
bool exec_window_covers(struct exec_window *window, const struct sample_input *sample);

#endif
