/* SPDX-License-Identifier: GPL-2.0 */
/* The steps of matching_create() that go by names alone. */
#ifndef PROFILE_MATCH_NAME_H
#define PROFILE_MATCH_NAME_H

#include "profile/match.h"

/* A function's name without what varies between builds. Equal texts are equal pointers. */
struct source_name {
	const char *key; /* with its parameters; without a symbol, its section or label */
	const char *shown; /* NULL without a symbol */
	const char *clone; /* ".cold", ".part.0.isra.0"; "" for the function itself */
	bool renamed; /* a static function that link-time optimisation made global */
};

struct source_name source_name_of(struct intern *strings, const struct function *function);

/* Fills the matching's objects. @names are by side and function. */
void match_objects(struct matching *matching, struct source_name *const names[SIDES]);

#endif
