/* SPDX-License-Identifier: GPL-2.0 */
/* Call trees by function, of an event's selected samples. Marker frames are nodes like any other. */
#ifndef PROFILE_TREE_H
#define PROFILE_TREE_H

#include "profile/groups.h"

struct call_node {
	u32 function;
	u32 parent; /* a node with a lower index */
	u32 child, sibling; /* the heaviest child, and the parent's next one; or 0 */
	u32 depth; /* 1 for the root's children */
	struct figures figures; /* self: the samples whose path ends here */
};

/* Node 0 is the root. It has no function, and the total of all. */
struct call_tree {
	VEC(struct call_node) nodes;
	bool pruned; /* some were below the limit */
};

enum tree_direction {
	TREE_TOP_DOWN, /* children are callees */
	TREE_BOTTOM_UP, /* the root's children are the sampled functions; theirs are callers */
};

/* Nodes whose total is below @limit, in parts per million, are linked to from nowhere. */
void call_tree_build(const struct profile *profile, const struct profile_event *event,
		     enum tree_direction direction, u64 limit, struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

/* Depth first, from node 0 until it returns 0 again. */
u32 call_tree_next(const struct call_tree *tree, u32 node);

struct call {
	u32 function; /* the other one; 0 for a caller that the chain does not have */
	struct weight weight; /* of the samples with this call on their stack, each once */
};

struct call_list {
	struct call *at;
	size_t len, room;
};

/* One function between its callers and callees, heaviest first. --object and --symbol do not apply. */
struct neighbours {
	struct figures figures;
	struct call_list callers, callees;
};

void neighbours_build(const struct profile *profile, const struct profile_event *event,
		      u32 function, struct neighbours *neighbours);
void neighbours_free(struct neighbours *neighbours);

#endif
