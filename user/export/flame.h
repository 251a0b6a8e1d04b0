/* SPDX-License-Identifier: GPL-2.0 */
/* The tree that a flame graph draws. */
#ifndef EXPORT_FLAME_H
#define EXPORT_FLAME_H

#include "export/names.h"
#include "export/stacks.h"
#include "profile/groups.h"
#include "view/view.h"

struct flame_node {
	u32 parent; /* a node with a lower index */
	u32 child, sibling; /* by name, so that the order does not depend on the figures; or 0 */
	u32 depth; /* 1 for the root's children */
	u32 key; /* what its builder tells it from its siblings by */
	const char *name; /* not escaped */
	const char *object; /* NULL for a task, and for code that has none */
	enum code_kind kind;
	struct figures figures;
	/* In a comparison, where periods are means per run: */
	struct figures base;
	int heat; /* its own change, from -100 to 100; 0 unless its function's is significant */
};

/* Node 0 is the root, with the total of all. */
struct flame {
	VEC(struct flame_node) nodes;
	struct map children;
	struct stacks stacks;
};

/*
 * The selected samples by task name and then by function. With --diff, those of both sides by
 * function alone: the names of tasks often differ between runs. A flame graph holds one event,
 * which is returned; a note names @option if there are others.
 */
const struct profile_event *flame_of_report(struct report *report, const char *option,
					    struct flame *flame);
void flame_free(struct flame *flame);

/* The steps of building: start, find or add the nodes and give them their own samples, finish. */
void flame_start(struct flame *flame);
u32 flame_child(struct flame *flame, const struct flame_node *like);
void flame_finish(struct flame *flame);

/* The part of flame_of_report() that is for --diff. */
const struct profile_event *flame_compare(struct report *report, const char *option,
					  struct flame *flame);

/* With the base's share, so that code which only one side ran has room too. */
static inline u64 flame_width(const struct flame_node *node)
{
	return node->figures.total.period + node->base.total.period;
}

/* Depth first, from node 0 until it returns 0 again. Nodes without samples are passed over. */
u32 flame_next(const struct flame *flame, u32 node);

#endif
