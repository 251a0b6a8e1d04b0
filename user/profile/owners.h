/* SPDX-License-Identifier: GPL-2.0 */
/* What an address belonged to in the course of the recordings. */
#ifndef PROFILE_OWNERS_H
#define PROFILE_OWNERS_H

#include "profile/address_query.h"
#include "profile/profile.h"
#include "profile/source.h"

struct owner {
	const struct input *input;
	struct code_place place;
	u64 ip; /* where it ran; 0 if the query was a vma, or a name in a program */
	const struct mapping *mapping; /* the first that had a program there, or NULL */
	u32 processes; /* that had it there */
	u64 since_ns, until_ns; /* 0: from before the recording, or beyond it */
};

struct owners {
	struct owner *at;
	size_t len, room;
};

/*
 * Replaces @owners by those that pass --object, --pid and --time, in the order of their arrival.
 * A number may have none. A name that the captures and their files do not have is an error.
 */
struct error *owners_find(const struct profile *profile, struct sources *sources,
			  const struct address_query *query, struct owners *owners);

struct owner_symbol {
	const char *name; /* NULL if no function is known to cover the place */
	u64 offset, size;
	bool size_exact;
};

/* From the capture or, for a function that was never sampled, from the object's file. */
struct owner_symbol owner_symbol(struct sources *sources, const struct owner *owner);

/* As function_vma() has it, but false for the kernel until its file is found. */
bool owner_vma(struct sources *sources, const struct owner *owner, u64 *vma);

static inline const struct object *owner_object(const struct owner *owner)
{
	return &owner->place.capture->objects.at[owner->place.object];
}

#endif
