/* SPDX-License-Identifier: GPL-2.0 */
/* How far chance could have moved the differences between two sets of runs; see docs/diff.md. */
#ifndef PROFILE_NOISE_H
#define PROFILE_NOISE_H

#include "profile/match.h"

/* That all the intervals of a table hold together. */
#define NOISE_CONFIDENCE_PERCENT 98

/* The samples of one row in one run. */
struct tally {
	u64 samples;
	double sum; /* of their periods */
	double squares; /* of the same: the variance that sampling gives @sum */
};

static inline void tally_add(struct tally *sum, const struct tally *part)
{
	sum->samples += part->samples;
	sum->sum += part->sum;
	sum->squares += part->squares;
}

struct run {
	double scale; /* from periods to the figures that are compared */
	double period; /* of a typical sample */
	double lost; /* samples that were lost, for each one that was kept */
};

struct runs {
	struct run *at; /* the base's, and then the new side's */
	size_t count[SIDES]; /* at least 1 */
};

struct estimate {
	double value[SIDES]; /* the mean of the side's runs */
	u64 samples[SIDES]; /* their sum */
	double change, low, high; /* new less base, and its interval */
	double ratio_low, ratio_high; /* the interval of new over base; may be infinite */
	bool significant; /* the interval does not hold 0 */
};

/* @tallies has those of all runs for the first row, then for the second, and so on. */
void noise_estimate(const struct runs *runs, const struct tally *tallies, size_t rows,
		    struct estimate *estimates);

/* The distance from 0 that Student's t exceeds with this chance. With 0 degrees it is normal. */
double noise_critical_value(double chance, size_t degrees);

#endif
