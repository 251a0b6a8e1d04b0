/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which functions of two profiles are the same in the source, although they were built apart.
 * A match takes in a function's clones: probe, probe.cold and probe.isra.0 are one.
 * Exchanging the profiles gives the same matches.
 */
#ifndef PROFILE_MATCH_H
#define PROFILE_MATCH_H

#include "profile/profile.h"

enum side {
	SIDE_BASE,
	SIDE_NEW,
	SIDES
};

#define for_each_side(side) for (enum side side = SIDE_BASE; side < SIDES; side++)

static inline enum side side_other(enum side side)
{
	return side == SIDE_BASE ? SIDE_NEW : SIDE_BASE;
}

/* The builds of one name, or two programs that differ in name and share their functions. */
struct match_object {
	const struct binary *binary[SIDES]; /* the first of its name; NULL if that side has none */
};

struct match {
	u32 object;
	/* The first of its functions, which is no clone if there is a choice; 0 if it has none. */
	u32 function[SIDES];
	bool exists[SIDES]; /* it has a function there, or that side ran a build that has one */
	bool selected; /* one of its functions passes --object and --symbol */
	bool rebuilt; /* it and its namesakes are not all of one build */
	bool pooled; /* it holds namesakes that could not be told apart */
	const char *name; /* demangled, without a clone's suffix; NULL without a symbol */
	const char *label; /* never NULL; tells it from its namesakes: "probe@pci.c" */
	const char *file; /* the symbol table's name for its source, or NULL */
};

struct matching {
	const struct profile *profile[SIDES];
	VEC(struct match_object) objects; /* entry 0 has the code that no object covers */
	VEC(struct match) list; /* entry 0 stands for "none" */
	u32 *object_of[SIDES]; /* by binary */
	u32 *match_of[SIDES]; /* by function */
	u32 *next_function[SIDES]; /* by function: the next of its match, or 0 */
	const char **clone_of[SIDES]; /* by function: ".cold", or "" if it is no clone */
	struct intern strings;
};

/* Borrows the profiles. */
struct matching *matching_create(const struct profile *base, const struct profile *new);
void matching_destroy(struct matching *matching);
DEFINE_CLEANUP(struct matching *, matching_destroy)

/* What on the other side is most like one function, and not just of its match; or 0. */
u32 matching_counterpart(const struct matching *matching, enum side side, u32 function);

#define match_for_each_function(index, matching, match, side) \
	for (u32 index = (match)->function[side]; index;      \
	     index = (matching)->next_function[side][index])

/* The new side's, if it has one. */
static inline const struct binary *match_binary(const struct matching *matching,
						const struct match *match)
{
	const struct match_object *object = &matching->objects.at[match->object];

	return object->binary[SIDE_NEW] ?: object->binary[SIDE_BASE];
}

#endif
