/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what a mistyped name was meant to be. */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include "base/core.h"

/* Set @typed, offer every candidate, then read @best, which stays NULL if none is near. */
struct suggestion {
	const char *typed;
	const char *best;
	size_t distance;
};

/* Case does not count. Says whether @candidate became the best. */
bool suggestion_offer(struct suggestion *suggestion, const char *candidate);

#endif
