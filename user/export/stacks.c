// SPDX-License-Identifier: GPL-2.0
#include "export/stacks.h"

static u32 add_node(struct stacks *stacks, struct stack_node node)
{
	if (!stacks->nodes.len)
		vec_extend(&stacks->nodes, 1);
	vec_push(&stacks->nodes, node);
	return stacks->nodes.len - 1;
}

static u32 node_of_name(struct stacks *stacks, const struct thread *thread)
{
	const char *name = thread->comm && *thread->comm ? thread->comm : "[unknown task]";
	u32 number = intern_string(&stacks->names, name);
	bool idle = !thread->tid;
	struct map_entry *entry = map_insert(&stacks->by_name, map_key_pair(number, idle));

	name = intern_data(&stacks->names, number);
	if (!entry->value)
		entry->value = add_node(stacks, (struct stack_node){ .task = name, .idle = idle });
	return entry->value;
}

static u32 node_of_thread(struct stacks *stacks, const struct thread *thread)
{
	struct map_entry *entry = map_insert(&stacks->by_thread, (uintptr_t)thread);

	if (!entry->value)
		entry->value = node_of_name(stacks, thread);
	return entry->value;
}

u32 stacks_add(struct stacks *stacks, const struct profile *profile, const struct input *input,
	       const struct sample *sample)
{
	u32 task = node_of_thread(stacks, sample_thread(input, sample));
	u32 frame = sample_frame(input, sample), node;

	while (!(node = map_get(&stacks->by_frame, map_key_pair(task, frame)))) {
		vec_push(&stacks->path, frame);
		frame = profile->frames.at[frame].caller;
		if (!frame) {
			node = task;
			break;
		}
	}
	while (stacks->path.len) {
		frame = stacks->path.at[--stacks->path.len];
		node = add_node(stacks,
				(struct stack_node){ node, profile->frames.at[frame].site });
		map_insert(&stacks->by_frame, map_key_pair(task, frame))->value = node;
	}
	return node;
}

void stacks_free(struct stacks *stacks)
{
	vec_free(&stacks->nodes);
	map_free(&stacks->by_thread);
	map_free(&stacks->by_name);
	map_free(&stacks->by_frame);
	intern_free(&stacks->names);
	vec_free(&stacks->path);
}
