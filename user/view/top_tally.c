// SPDX-License-Identifier: GPL-2.0
#include "view/top_tally.h"

#include "profile/names.h"
#include "profile/walk.h"

#define SLICE_NS (NSEC_PER_SEC / 2)
#define RECENT_SLICES (TALLY_RECENT_SECONDS * NSEC_PER_SEC / SLICE_NS)

/* What counting needs of one profile. */
struct counter {
	struct tally *tally;
	const struct capture *capture;
	const bool *under; /* by function; NULL without --under */
	u64 *function_seen, *binary_seen; /* the number of the last sample that had it */
};

static void counts_add(struct location_counts *sum, const struct location_counts *part)
{
	weight_add(&sum->self, part->self);
	weight_add(&sum->function, part->function);
	weight_add(&sum->object, part->object);
}

static struct location_counts *slice_counts(struct tally_slice *slice, u32 event, u32 location)
{
	struct map_entry *entry = map_insert(&slice->index, map_key_pair(event, location));

	if (!entry->value) {
		vec_push(&slice->entries, (struct tally_entry){ event, location });
		entry->value = slice->entries.len;
	}
	return &slice->entries.at[entry->value - 1].counts;
}

static void slice_free(struct tally_slice *slice)
{
	map_free(&slice->index);
	vec_free(&slice->entries);
}

static bool slice_is_recent(const struct tally_slice *slice, u64 now_ns)
{
	return slice->number + RECENT_SLICES > now_ns / SLICE_NS;
}

static struct tally_slice *slice_at(struct tally *tally, u64 time_ns)
{
	if (tally->recent.len && vec_last(&tally->recent)->number >= time_ns / SLICE_NS)
		return vec_last(&tally->recent);
	while (tally->recent.len && !slice_is_recent(tally->recent.at, time_ns)) {
		vec_for_each(entry, &tally->recent.at->entries)
			counts_add(slice_counts(&tally->earlier, entry->event, entry->location),
				   &entry->counts);
		slice_free(tally->recent.at);
		vec_splice(&tally->recent, 0, 1, 0);
	}
	vec_push(&tally->recent, (struct tally_slice){ time_ns / SLICE_NS });
	return vec_last(&tally->recent);
}

static bool is_under(const struct counter *counter, u32 stack)
{
	const struct stack *stacks = counter->capture->stacks.at;

	for (; stack; stack = stacks[stack].callers)
		if (counter->under[tally_site(counter->tally, stacks[stack].location)->function])
			return true;
	return false;
}

static bool is_first_sight(u64 *seen, u64 sample_number)
{
	bool first = *seen != sample_number;

	*seen = sample_number;
	return first;
}

static void count_frame(const struct counter *counter, struct tally_slice *slice,
			const struct sample *sample, u32 location)
{
	const struct tally *tally = counter->tally;
	const struct function *function = tally_function(tally, location);
	const struct weight weight = { 1, sample->period };
	struct location_counts *counts;

	if (function->marker || !function->selected ||
	    !is_first_sight(&counter->function_seen[tally_site(tally, location)->function],
			    tally->samples))
		return;
	counts = slice_counts(slice, sample->event, location);
	weight_add(&counts->function, weight);
	if (is_first_sight(&counter->binary_seen[function->binary], tally->samples))
		weight_add(&counts->object, weight);
}

static void count_sample(const struct counter *counter, const struct sample *sample)
{
	const struct stack *stacks = counter->capture->stacks.at;
	struct tally *tally = counter->tally;
	struct tally_slice *slice;
	u32 stack = sample->stack;

	tally->samples++;
	tally->last_sample_ns = sample->time_ns;
	if (!filter_keeps_sample(tally->profile, tally_input(tally), sample) ||
	    (counter->under && !is_under(counter, stack)))
		return;
	slice = slice_at(tally, sample->time_ns);
	weight_add(&slice_counts(slice, sample->event, stacks[stack].location)->self,
		   (struct weight){ 1, sample->period });
	do
		count_frame(counter, slice, sample, stacks[stack].location);
	while ((stack = stacks[stack].callers));
}

static void count_chunks(struct tally *tally, const struct capture *capture,
			 const struct word_list *under)
{
	const struct profile *profile = tally->profile;
	AUTO_FREE u64 *function_seen = xcalloc(profile->functions.len, sizeof(u64));
	AUTO_FREE u64 *binary_seen = xcalloc(profile->binaries.len, sizeof(u64));
	AUTO_FREE bool *marks = xcalloc(profile->functions.len, sizeof(*marks));
	const struct counter counter = { tally, capture, under->len ? marks : NULL, function_seen,
					 binary_seen };
	CLEANUP(vec_free) struct sample_list samples = {};

	vec_for_each(word, under)
		names_mark(profile, *word, NAME_OBJECT | NAME_FUNCTION, marks);
	for (; tally->chunks < capture->sample_chunks; tally->chunks++) {
		tally->bad_chunks +=
			error_discard(capture_decode_samples(capture, tally->chunks, &samples));
		vec_for_each(sample, &samples)
			count_sample(&counter, sample);
	}
}

void tally_update(struct tally *tally, const struct capture *capture, const struct filter *filter)
{
	struct capture *outline = &tally->outline;

	profile_destroy_p(&tally->profile);
	*outline = *capture;
	outline->stacks.len = 1;
	outline->sample_chunks = 0;
	tally->filter = *filter;
	tally->filter.under = (struct word_list){};
	tally->profile = profile_create(&outline, 1, &tally->filter);

	/* How long an event was off its counter is known only at the end, and changes no share. */
	vec_for_each(event, &tally->profile->events)
		event->scaled = false;
	count_chunks(tally, capture, &filter->under);
	tally->profile->inputs.at->samples = tally->samples;
	tally->profile->inputs.at->last_sample_ns = tally->last_sample_ns;
	tally->profile->inputs.at->bad_chunks = tally->bad_chunks;
}

void tally_forget(struct tally *tally)
{
	vec_for_each(slice, &tally->recent)
		slice_free(slice);
	vec_free(&tally->recent);
	slice_free(&tally->earlier);
}

void tally_free(struct tally *tally)
{
	tally_forget(tally);
	profile_destroy_p(&tally->profile);
}

static void sum_add_slice(struct tally_sum *sum, const struct tally_slice *slice, u32 event)
{
	vec_for_each(entry, &slice->entries) {
		if (entry->event != event)
			continue;
		counts_add(&sum->by_location.at[entry->location], &entry->counts);
		weight_add(&sum->whole, entry->counts.self);
	}
}

void tally_sum(const struct tally *tally, u32 event, bool all, u64 now_ns, struct tally_sum *sum)
{
	sum->whole = (struct weight){};
	sum->by_location.len = 0;
	vec_extend(&sum->by_location, tally->outline.locations.len);
	if (all)
		sum_add_slice(sum, &tally->earlier, event);
	vec_for_each(slice, &tally->recent)
		if (all || slice_is_recent(slice, now_ns))
			sum_add_slice(sum, slice, event);
}
