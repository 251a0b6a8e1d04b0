// SPDX-License-Identifier: GPL-2.0
#include "profile/tree.h"

static u32 child_node(struct call_tree *tree, struct map *children, u32 parent, u32 function)
{
	struct map_entry *entry = map_insert(children, map_key_pair(parent, function));

	if (!entry->value) {
		entry->value = tree->nodes.len;
		vec_push(&tree->nodes,
			 (struct call_node){ function, parent,
					     .depth = tree->nodes.at[parent].depth + 1 });
	}
	return entry->value;
}

static void build_top_down(const struct profile *profile, const struct profile_event *event,
			   struct call_tree *tree)
{
	AUTO_FREE u32 *node_of = xcalloc(profile->frames.len, sizeof(*node_of));
	CLEANUP(map_free) struct map children = {};

	vec_extend(&tree->nodes, 1);
	for (u32 i = 1; i < profile->frames.len; i++) {
		const struct frame *frame = &profile->frames.at[i];

		node_of[i] = child_node(tree, &children, node_of[frame->caller],
					profile->sites.at[frame->site].function);
		if (event->self[i].samples && frame_selected(profile, i))
			weight_add(&tree->nodes.at[node_of[i]].figures.self, event->self[i]);
	}
	for (size_t i = tree->nodes.len - 1; i; i--) {
		struct call_node *node = &tree->nodes.at[i];

		weight_add(&node->figures.total, node->figures.self);
		weight_add(&tree->nodes.at[node->parent].figures.total, node->figures.total);
	}
}

/* One stack on its way outwards: the next node of the top-down tree, and where it has got to. */
struct climber {
	u32 next, node;
	struct weight weight;
};

/* Grows a level at a time, so that branches below the limit are never followed. */
static void build_bottom_up(const struct call_tree *top_down, struct weight whole, u64 limit,
			    struct call_tree *tree)
{
	AUTO_VEC(struct climber) climbers = {};
	CLEANUP(map_free) struct map children = {};

	vec_push(&tree->nodes, (struct call_node){ .figures = top_down->nodes.at[0].figures });
	for (u32 i = 1; i < top_down->nodes.len; i++)
		if (top_down->nodes.at[i].figures.self.samples)
			vec_push(&climbers,
				 (struct climber){ i, 0, top_down->nodes.at[i].figures.self });
	while (climbers.len) {
		size_t kept = 0;

		vec_for_each(climber, &climbers) {
			const struct call_node *next = &top_down->nodes.at[climber->next];
			struct figures *figures;

			climber->node = child_node(tree, &children, climber->node, next->function);
			climber->next = next->parent;
			figures = &tree->nodes.at[climber->node].figures;
			weight_add(&figures->total, climber->weight);
			if (!climber->next)
				weight_add(&figures->self, climber->weight);
		}
		vec_for_each(climber, &climbers)
			if (climber->next &&
			    weight_reaches(tree->nodes.at[climber->node].figures.total, whole,
					   limit))
				climbers.at[kept++] = *climber;
		climbers.len = kept;
		map_free(&children);
	}
}

struct tree_order {
	const struct profile *profile;
	const struct call_node *nodes;
};

static int compare_siblings(const void *left, const void *right, void *context)
{
	const struct tree_order *order = context;
	const struct call_node *a = &order->nodes[*(const u32 *)left];
	const struct call_node *b = &order->nodes[*(const u32 *)right];
	const struct function *functions = order->profile->functions.at;

	return COMPARE(a->parent, b->parent)				  ?:
		       weight_compare(a->figures.total, b->figures.total) ?:
		       function_compare(order->profile, &functions[a->function],
					&functions[b->function]);
}

static void link_nodes(const struct profile *profile, struct weight whole, u64 limit,
		       struct call_tree *tree)
{
	struct call_node *nodes = tree->nodes.at;
	AUTO_FREE u32 *shown = xcalloc(tree->nodes.len, sizeof(*shown));
	size_t count = 0;

	for (u32 i = 1; i < tree->nodes.len; i++) {
		if (!nodes[i].figures.total.samples)
			continue;
		if (weight_reaches(nodes[i].figures.total, whole, limit))
			shown[count++] = i;
		else
			tree->pruned = true;
	}
	qsort_r(shown, count, sizeof(*shown), compare_siblings,
		&(struct tree_order){ profile, nodes });
	while (count--) {
		struct call_node *node = &nodes[shown[count]];

		node->sibling = nodes[node->parent].child;
		nodes[node->parent].child = shown[count];
	}
}

void call_tree_build(const struct profile *profile, const struct profile_event *event,
		     enum tree_direction direction, u64 limit, struct call_tree *tree)
{
	CLEANUP(call_tree_free) struct call_tree top_down = {};

	*tree = (struct call_tree){};
	build_top_down(profile, event, direction == TREE_TOP_DOWN ? tree : &top_down);
	if (direction == TREE_BOTTOM_UP)
		build_bottom_up(&top_down, event->whole, limit, tree);
	link_nodes(profile, event->whole, limit, tree);
}

void call_tree_free(struct call_tree *tree)
{
	vec_free(&tree->nodes);
}

u32 call_tree_next(const struct call_tree *tree, u32 node)
{
	const struct call_node *nodes = tree->nodes.at;

	if (nodes[node].child)
		return nodes[node].child;
	while (node && !nodes[node].sibling)
		node = nodes[node].parent;
	return nodes[node].sibling;
}

static int compare_calls(const void *left, const void *right, void *context)
{
	const struct profile *profile = context;
	const struct call *a = left, *b = right;

	return weight_compare(a->weight, b->weight) ?:
		       function_compare(profile, &profile->functions.at[a->function],
					&profile->functions.at[b->function]);
}

/* @other_of has, for each frame that is a call of the wanted kind, the other function plus 1. */
static void sum_calls(const struct profile *profile, const struct profile_event *event,
		      const u32 *other_of, struct call_list *calls)
{
	size_t groups = profile->functions.len + 1;
	AUTO_FREE struct figures *figures = xcalloc(groups, sizeof(*figures));

	frames_sum(profile->frames.at, event->self, other_of, profile->frames.len, figures, groups);
	for (u32 group = 1; group < groups; group++)
		if (figures[group].total.samples)
			vec_push(calls, (struct call){ group - 1, figures[group].total });
	if (calls->len)
		qsort_r(calls->at, calls->len, sizeof(*calls->at), compare_calls, (void *)profile);
}

void neighbours_build(const struct profile *profile, const struct profile_event *event,
		      u32 function, struct neighbours *neighbours)
{
	size_t count = profile->frames.len;
	AUTO_FREE u32 *caller_of = xcalloc(count, sizeof(*caller_of));
	AUTO_FREE u32 *callee_of = xcalloc(count, sizeof(*callee_of));
	struct figures figures[2] = {};

	for (u32 i = 1; i < count; i++) {
		const struct frame *frame = &profile->frames.at[i];
		u32 callee = profile->sites.at[frame->site].function;
		u32 caller = profile->sites.at[profile->frames.at[frame->caller].site].function;

		if (callee == function)
			caller_of[i] = caller + 1;
		if (caller == function)
			callee_of[i] = callee + 1;
	}
	*neighbours = (struct neighbours){};
	sum_calls(profile, event, caller_of, &neighbours->callers);
	sum_calls(profile, event, callee_of, &neighbours->callees);

	for (u32 i = 1; i < count; i++)
		caller_of[i] = caller_of[i] != 0;
	frames_sum(profile->frames.at, event->self, caller_of, count, figures, ARRAY_SIZE(figures));
	neighbours->figures = figures[1];
}

void neighbours_free(struct neighbours *neighbours)
{
	vec_free(&neighbours->callers);
	vec_free(&neighbours->callees);
}
