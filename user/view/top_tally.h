/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running figures of a capture that grows. Each sample is counted once, as it arrives, and by
 * location: unlike a profile's indices those IDs never change, and unlike stacks their number is
 * bounded by the code that runs. So nothing here takes longer as the recording goes on.
 */
#ifndef VIEW_TOP_TALLY_H
#define VIEW_TOP_TALLY_H

#include "profile/profile.h"

#define TALLY_RECENT_SECONDS 5

struct location_counts {
	struct weight self;
	/* Samples in which it is the innermost frame of its function, and of its object. */
	struct weight function, object;
};

struct tally_entry {
	u32 event, location;
	struct location_counts counts;
};

struct tally_slice {
	u64 number; /* its time, in slices */
	struct map index; /* into @entries, plus 1 */
	VEC(struct tally_entry) entries;
};

struct tally {
	/* Names for all that has been counted. It has no frames, and its events have no figures. */
	struct profile *profile;
	u64 samples, last_sample_ns; /* before any filter */
	u32 bad_chunks;

	struct capture outline; /* what @profile is made of */
	struct filter filter; /* and under */
	size_t chunks;
	VEC(struct tally_slice) recent;
	struct tally_slice earlier;
};

/* Counts the chunks that are new, and replaces the profile. All zeroes is an empty tally. */
void tally_update(struct tally *tally, const struct capture *capture, const struct filter *filter);
void tally_forget(struct tally *tally);
void tally_free(struct tally *tally);

struct tally_sum {
	VEC(struct location_counts) by_location; /* those beyond its end have none */
	struct weight whole;
};

/* Replaces @sum by an event's figures: all, or those that are recent at @now_ns. */
void tally_sum(const struct tally *tally, u32 event, bool all, u64 now_ns, struct tally_sum *sum);

static inline const struct input *tally_input(const struct tally *tally)
{
	return tally->profile->inputs.at;
}

static inline const struct site *tally_site(const struct tally *tally, u32 location)
{
	return &tally->profile->sites.at[tally_input(tally)->first_site + location];
}

static inline const struct function *tally_function(const struct tally *tally, u32 location)
{
	return &tally->profile->functions.at[tally_site(tally, location)->function];
}

#endif
