/* SPDX-License-Identifier: GPL-2.0 */
/* "Did you mean": set @word, offer every name that exists, and add the remedy to the error. */
#ifndef PROFILE_SUGGEST_H
#define PROFILE_SUGGEST_H

#include "base/error.h"

struct suggestions {
	const char *word;
	struct {
		const char *name; /* borrowed */
		size_t distance;
	} best[3];
	size_t len;
};

void suggestions_offer(struct suggestions *near, const char *name);

/* @otherwise is the remedy when no name came near. */
struct error *suggestions_remedy(const struct suggestions *near, struct error *error,
				 const char *otherwise);

#endif
