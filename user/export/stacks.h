/* SPDX-License-Identifier: GPL-2.0 */
/* The profile's frames, with the name of the task for a root. All zeroes is an empty forest. */
#ifndef EXPORT_STACKS_H
#define EXPORT_STACKS_H

#include "profile/walk.h"

struct stack_node {
	u32 parent; /* a node with a lower index; 0 if this one stands for a task */
	u32 site;
	const char *task; /* not NULL if it stands for a task */
	bool idle; /* that task is the idle task */
};

struct stacks {
	VEC(struct stack_node) nodes; /* from 1, once there are any */
	struct map by_thread, by_name, by_frame;
	struct intern names;
	VEC(u32) path;
};

/* The node in which a sample ended, which is added with its callers if it is new. */
u32 stacks_add(struct stacks *stacks, const struct profile *profile, const struct input *input,
	       const struct sample *sample);
void stacks_free(struct stacks *stacks);

#endif
