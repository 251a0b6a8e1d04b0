// SPDX-License-Identifier: GPL-2.0
#include "ingest/tasks_exec.h"

#include "ingest/user_reach.h"

void exec_window_open(struct exec_window *window, const struct space *old_code)
{
	exec_window_close(window);
	window->open = true;
	if (old_code)
		space_copy(&window->old_code, old_code);
}

void exec_window_close(struct exec_window *window)
{
	vec_free(&window->old_code);
	*window = (struct exec_window){};
}

/* execve maps the vDSO last. Any file after it is the new program's own doing. */
void exec_window_note_map(struct exec_window *window, const struct mmap_input *map)
{
	if (window->vdso_mapped && map->path[0] == '/')
		exec_window_close(window);
	else if (window->open && !strcmp(map->path, VDSO_PATH))
		window->vdso_mapped = true;
}

bool exec_window_covers(struct exec_window *window, const struct sample_input *sample)
{
	u64 pc = *sample_user_chain(sample);

	if (!window->open || (sample->flags & SAMPLE_IN_EXEC))
		return window->open;
	window->first_pc = window->first_pc ?: pc;
	/* The old image is stopped at one address, which lies in its code. */
	if ((sample->flags & SAMPLE_USER) || pc != window->first_pc ||
	    (window->old_code.len && !space_owner(&window->old_code, pc)))
		exec_window_close(window);
	return window->open;
}
