/* SPDX-License-Identifier: GPL-2.0 */
/* Figures are integers throughout, so that every machine rounds them alike. */
#ifndef PROFILE_WEIGHT_H
#define PROFILE_WEIGHT_H

#include "base/core.h"

struct weight {
	u64 samples;
	u64 period; /* their sum: nanoseconds or events. Shares are shares of this. */
};

static inline void weight_add(struct weight *sum, struct weight part)
{
	sum->samples += part.samples;
	sum->period += part.period;
}

static inline void weight_subtract(struct weight *sum, struct weight part)
{
	sum->samples -= part.samples;
	sum->period -= part.period;
}

/* Sorts the heavier first. */
static inline int weight_compare(struct weight a, struct weight b)
{
	return COMPARE(b.period, a.period) ?: COMPARE(b.samples, a.samples);
}

/* value * numerator / denominator, rounded; 0 if the denominator is. */
static inline u64 scale(u64 value, u64 numerator, u64 denominator)
{
	if (!denominator)
		return 0;
	return ((unsigned __int128)value * numerator + denominator / 2) / denominator;
}

#define PARTS_PER_PERCENT 10000ULL
#define PARTS_PER_WHOLE (100 * PARTS_PER_PERCENT)

static inline bool weight_reaches(struct weight part, struct weight whole, u64 parts_per_million)
{
	return (unsigned __int128)part.period * PARTS_PER_WHOLE >=
	       (unsigned __int128)whole.period * parts_per_million;
}

#endif
