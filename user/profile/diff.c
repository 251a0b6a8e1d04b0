// SPDX-License-Identifier: GPL-2.0
#include "profile/diff.h"

#include <errno.h>
#include <math.h>

#include "profile/names.h"
#include "profile/walk.h"

/* The input's own ID for one of its profile's events, or 0. */
static u32 event_id(const struct profile *profile, const struct input *input,
		    const struct profile_event *event)
{
	for (u32 id = 1; id < input->capture->events.len; id++)
		if (input->event_of[id] == event - profile->events.at)
			return id;
	return 0;
}

static bool in_every_input(const struct profile *profile, const struct profile_event *event)
{
	vec_for_each(input, &profile->inputs)
		if (!event_id(profile, input, event))
			return false;
	return true;
}

static char *event_names(const struct capture *capture)
{
	char *names = NULL;

	for (size_t id = 1; id < capture->events.len; id++) {
		AUTO_FREE char *earlier = names;

		names = xasprintf("%s%s%s", earlier ?: "", earlier ? " and " : "",
				  capture->events.at[id].name ?: "an unknown event");
	}
	return names ?: xstrdup("no event");
}

/* Names the first input, and one that differs from it. */
static struct error *refuse_events(const struct matching *matching)
{
	const struct capture *first = matching->profile[SIDE_BASE]->inputs.at[0].capture;
	AUTO_FREE char *expected = event_names(first);

	for_each_side(side)
		vec_for_each(input, &matching->profile[side]->inputs) {
			AUTO_FREE char *found = event_names(input->capture);

			if (strcmp(found, expected) != 0)
				return error_new(EINVAL, "%s has %s, but %s has %s; %s",
						 first->name, expected, input->capture->name, found,
						 "record both with the same -e to compare them");
		}
	return error_new(EINVAL, "%s has no event to compare; record it again", first->name);
}

struct error *diff_events_find(const struct matching *matching, struct diff_events *events)
{
	const struct profile *base = matching->profile[SIDE_BASE];
	const struct profile *new = matching->profile[SIDE_NEW];
	AUTO_FREE bool *taken = xcalloc(new->events.len, sizeof(*taken));

	vec_for_each(before, &base->events)
		vec_for_each(after, &new->events) {
			if (taken[after - new->events.at] || !before->name ||
			    text_compare(before->name, after->name) ||
			    !in_every_input(base, before) || !in_every_input(new, after))
				continue;
			taken[after - new->events.at] = true;
			vec_push(events, (struct diff_event){ { before, after } });
			break;
		}
	return events->len ? NULL : refuse_events(matching);
}

static double event_unit(const struct profile_event *event)
{
	return event->is_time ? 1.0 / NSEC_PER_SEC : 1;
}

double diff_scale(const struct profile *profile, const struct profile_event *event)
{
	return event_unit(event) / (double)profile->inputs.len;
}

/* A profile has the sums of periods, but not of their squares, so this goes back to the samples. */
struct counter {
	const struct profile *profile;
	const struct profile_event *event;
	const u32 *item_of_frame;
	struct tally *tallies; /* by item and run; this side's first run of item 0 */
	size_t runs;
};

static bool count_sample(void *context, const struct input *input, const struct sample *sample)
{
	const struct counter *counter = context;
	size_t item = counter->item_of_frame[sample_frame(input, sample)];
	size_t run = input - counter->profile->inputs.at;
	double period = (double)input_period(input, sample);

	if (sample_event(counter->profile, input, sample) == counter->event)
		tally_add(&counter->tallies[item * counter->runs + run],
			  &(struct tally){ 1, period, period * period });
	return true;
}

static void count_side(const struct profile *profile, const struct profile_event *event,
		       const u32 *item_of_site, struct tally *tallies, size_t runs)
{
	AUTO_FREE u32 *item_of_frame = xcalloc(profile->frames.len, sizeof(*item_of_frame));

	for (size_t frame = 0; frame < profile->frames.len; frame++)
		item_of_frame[frame] = item_of_site[profile->frames.at[frame].site];
	profile_walk(profile, count_sample,
		     &(struct counter){ profile, event, item_of_frame, tallies, runs });
}

/* A run without samples still bounds what can have happened in it. */
static double typical_period(const struct input *input, u32 id)
{
	const struct event *event = &input->capture->events.at[id];
	struct weight all = input->by_event[id];

	if (all.samples)
		return (double)all.period / (double)all.samples;
	if (event->frequency && event->flags & EVENT_IS_TIME)
		return (double)NSEC_PER_SEC / (double)event->frequency;
	return (double)(event->period ?: event->count);
}

static struct run describe_run(const struct profile *profile, const struct input *input,
			       const struct profile_event *event, double whole, bool shares)
{
	struct run run = {
		.scale = event_unit(event),
		.period = typical_period(input, event_id(profile, input, event)),
	};

	/* Losses take from the whole as from its parts. */
	if (shares)
		run.scale = run.period > 0 ? 100 / fmax(whole, run.period) : 0;
	else if (input->samples)
		run.lost = (double)input_lost(input) / (double)input->samples;
	return run;
}

static int compare_rows(const void *left, const void *right)
{
	const struct diff_row *a = left, *b = right;
	const struct estimate *x = &a->estimate, *y = &b->estimate;
	int order = COMPARE(y->significant, x->significant) ?:
			    COMPARE(fabs(y->change), fabs(x->change));

	if (!order)
		order = COMPARE(y->value[SIDE_BASE] + y->value[SIDE_NEW],
				x->value[SIDE_BASE] + x->value[SIDE_NEW]);
	return order							    ?:
		       strcmp(a->item->match->label, b->item->match->label) ?:
		       COMPARE(a->item, b->item);
}

/*
 * Leaves in @tallies, which were by item, the total and then the rows. Item 0 has no row, but is
 * part of each run's whole.
 */
static void gather_rows(const struct diff_items *items, struct tally *tallies, size_t runs,
			double *wholes, struct diff *diff)
{
	for (size_t run = 0; run < runs; run++)
		wholes[run] = tallies[run].sum;
	memset(tallies, 0, runs * sizeof(*tallies));
	for (size_t item = 1; item < items->list.len; item++) {
		const struct tally *own = &tallies[item * runs];
		u64 samples = 0;

		for (size_t run = 0; run < runs; run++) {
			samples += own[run].samples;
			wholes[run] += own[run].sum;
			tally_add(&tallies[run], &own[run]);
		}
		if (!samples)
			continue;
		vec_push(&diff->rows, (struct diff_row){ &items->list.at[item] });
		memmove(&tallies[diff->rows.len * runs], own, runs * sizeof(*own));
	}
}

void diff_compute(const struct matching *matching, const struct diff_items *items,
		  const struct diff_event *event, bool shares, struct diff *diff)
{
	const size_t bases = matching->profile[SIDE_BASE]->inputs.len;
	const size_t count = bases + matching->profile[SIDE_NEW]->inputs.len;
	AUTO_FREE struct tally *tallies = xcalloc(items->list.len * count, sizeof(*tallies));
	AUTO_FREE struct run *described = xcalloc(count, sizeof(*described));
	AUTO_FREE double *wholes = xcalloc(count, sizeof(*wholes));
	AUTO_FREE struct estimate *estimates = NULL;
	struct runs runs = { described, { bases, count - bases } };
	size_t next = 0;

	*diff = (struct diff){ .step = INFINITY };
	for_each_side(side)
		count_side(matching->profile[side], event->event[side], items->item_of[side],
			   tallies + side * bases, count);
	gather_rows(items, tallies, count, wholes, diff);
	for_each_side(side) {
		const struct profile *profile = matching->profile[side];

		vec_for_each(input, &profile->inputs) {
			struct run run = describe_run(profile, input, event->event[side],
						      wholes[next], shares);

			diff->whole[side] += wholes[next] * run.scale / (double)runs.count[side];
			diff->step = fmin(diff->step, run.period * run.scale);
			described[next++] = run;
		}
	}

	estimates = xcalloc(diff->rows.len + 1, sizeof(*estimates));
	noise_estimate(&runs, tallies, diff->rows.len + 1, estimates);
	diff->total = estimates[0];
	for (size_t row = 0; row < diff->rows.len; row++)
		diff->rows.at[row].estimate = estimates[row + 1];
	vec_sort(&diff->rows, compare_rows);
}

void diff_free(struct diff *diff)
{
	vec_free(&diff->rows);
}
