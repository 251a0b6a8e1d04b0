// SPDX-License-Identifier: GPL-2.0
#include "export/flame.h"

#include "profile/names.h"

static const struct profile_event *choose_event(struct report *report, const char *option)
{
	const struct profile_event *chosen = NULL;

	vec_for_each(event, &report->profile->events) {
		if (!event->selected.samples)
			continue;
		if (chosen) {
			report_note(report, "--%s holds one event, %s; choose another with --event",
				    option, chosen->name ?: "the first");
			break;
		}
		chosen = event;
	}
	return chosen ?: report->profile->events.at;
}

void flame_start(struct flame *flame)
{
	*flame = (struct flame){};
	vec_push(&flame->nodes, (struct flame_node){ .name = "all" });
}

u32 flame_child(struct flame *flame, const struct flame_node *like)
{
	struct map_entry *entry =
		map_insert(&flame->children, map_key_pair(like->parent, like->key));

	if (!entry->value) {
		entry->value = flame->nodes.len;
		vec_push(&flame->nodes, *like);
		vec_last(&flame->nodes)->depth = flame->nodes.at[like->parent].depth + 1;
	}
	return entry->value;
}

static int compare_siblings(const void *left, const void *right)
{
	const struct flame_node *a = *(const struct flame_node *const *)left;
	const struct flame_node *b = *(const struct flame_node *const *)right;

	if (a->parent != b->parent)
		return COMPARE(a->parent, b->parent);
	return strcmp(a->name, b->name) ?: text_compare(a->object, b->object) ?: COMPARE(a, b);
}

static void pass_up(struct figures *figures, struct figures *parent)
{
	weight_add(&figures->total, figures->self);
	weight_add(&parent->total, figures->total);
}

void flame_finish(struct flame *flame)
{
	struct flame_node *nodes = flame->nodes.at;
	AUTO_VEC(struct flame_node *) sampled = {};

	for (struct flame_node *node = vec_last(&flame->nodes); node > nodes; node--) {
		pass_up(&node->figures, &nodes[node->parent].figures);
		pass_up(&node->base, &nodes[node->parent].base);
		if (node->figures.total.samples || node->base.total.samples)
			vec_push(&sampled, node);
	}
	vec_sort(&sampled, compare_siblings);
	while (sampled.len) {
		struct flame_node *node = sampled.at[--sampled.len];

		node->sibling = nodes[node->parent].child;
		nodes[node->parent].child = node - nodes;
	}
	map_free(&flame->children);
}

struct gathering {
	const struct profile *profile;
	const struct profile_event *event;
	struct flame *flame;
	VEC(u32) node_of; /* by node of the stacks */
};

static u32 fold_node(const struct gathering *gathering, u32 index)
{
	const struct profile *profile = gathering->profile;
	const struct stack_node *stack = &gathering->flame->stacks.nodes.at[index];
	struct flame_node node = { .key = index, .name = stack->task };

	if (!stack->task) {
		const struct function *function = site_function(profile, stack->site);

		node.parent = gathering->node_of.at[stack->parent];
		node.key = function - profile->functions.at;
		node.name = export_label(profile, function);
		node.object = function_binary(profile, function)->label;
		node.kind = code_kind_of(function_binary(profile, function));
	}
	return flame_child(gathering->flame, &node);
}

static bool gather_sample(void *context, const struct input *input, const struct sample *sample)
{
	struct gathering *gathering = context;
	const struct profile *profile = gathering->profile;
	struct flame *flame = gathering->flame;
	u32 stack;

	if (sample_event(profile, input, sample) != gathering->event ||
	    !frame_selected(profile, sample_frame(input, sample)))
		return true;
	stack = stacks_add(&flame->stacks, profile, input, sample);
	while (gathering->node_of.len <= stack)
		vec_push(&gathering->node_of, fold_node(gathering, gathering->node_of.len));
	weight_add(&flame->nodes.at[gathering->node_of.at[stack]].figures.self,
		   (struct weight){ 1, input_period(input, sample) });
	return true;
}

const struct profile_event *flame_of_report(struct report *report, const char *option,
					    struct flame *flame)
{
	struct gathering gathering = { report->profile, .flame = flame };

	if (report->comparison)
		return flame_compare(report, option, flame);
	gathering.event = choose_event(report, option);
	flame_start(flame);
	vec_extend(&gathering.node_of, 1);
	profile_walk(report->profile, gather_sample, &gathering);
	vec_free(&gathering.node_of);
	flame_finish(flame);
	return gathering.event;
}

void flame_free(struct flame *flame)
{
	vec_free(&flame->nodes);
	stacks_free(&flame->stacks);
}

u32 flame_next(const struct flame *flame, u32 node)
{
	const struct flame_node *nodes = flame->nodes.at;

	if (nodes[node].child)
		return nodes[node].child;
	while (node && !nodes[node].sibling)
		node = nodes[node].parent;
	return nodes[node].sibling;
}
