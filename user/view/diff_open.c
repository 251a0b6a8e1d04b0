// SPDX-License-Identifier: GPL-2.0
#include "profile/names.h"
#include "view/diff.h"
#include "view/figure.h"

#define RUNS_NAMED 3

static struct error *check_filter(const struct report *report)
{
	CLEANUP(profile_destroy_p) struct profile *both = NULL;

	if (profile_recorded(report->profile) && !error_discard(filter_check(report->profile)))
		return NULL;
	both = profile_create(report->captures.at, report->captures.len, &report->filter);
	return filter_check(both);
}

struct error *comparison_open(struct report *report)
{
	struct comparison *comparison = report->comparison = xcalloc(1, sizeof(*comparison));

	TRY(report_load(report, &report->bases, &comparison->base));
	TRY(check_filter(report));
	comparison->matching = matching_create(comparison->base, report->profile);
	return diff_events_find(comparison->matching, &comparison->events);
}

void comparison_destroy(struct comparison *comparison)
{
	matching_destroy_p(&comparison->matching);
	profile_destroy_p(&comparison->base);
	vec_free(&comparison->events);
	free(comparison);
}

static bool is_compared(const struct comparison *comparison, enum side side,
			const struct profile_event *event)
{
	vec_for_each(compared, &comparison->events)
		if (compared->event[side] == event)
			return true;
	return false;
}

void comparison_note_caveats(struct report *report)
{
	static const char *const names[] = { "base: ", "new: " };
	const struct matching *matching = report->comparison->matching;

	for_each_side(side) {
		report_note_side_caveats(report, matching->profile[side], names[side]);
		vec_for_each(event, &matching->profile[side]->events)
			if (!is_compared(report->comparison, side, event))
				report_note(report, "%s%s is left out, as not every capture has it",
					    names[side], event->name ?: "an unknown event");
	}
	vec_for_each(object, &matching->objects) {
		const struct binary *base = object->binary[SIDE_BASE],
				    *new = object->binary[SIDE_NEW];

		if (base && new &&text_compare(base->name, new->name))
			report_note(report, "%s is compared with %s, whose functions it shares",
				    new->name, base->name);
	}
}

static char *name_runs(const struct profile *profile)
{
	const struct input *first = profile->inputs.at, *last = vec_last(&profile->inputs);
	size_t runs = profile->inputs.len;

	if (runs == 1)
		return xstrdup(first->capture->name);
	return xasprintf("%zu runs (%s, %s%s%s)", runs, first->capture->name,
			 runs == RUNS_NAMED ? first[1].capture->name :
			 runs > RUNS_NAMED  ? "..." :
					      "",
			 runs >= RUNS_NAMED ? ", " : "", last->capture->name);
}

static u64 recorded_ns(const struct profile *profile)
{
	u64 sum = 0;

	vec_for_each(input, &profile->inputs)
		sum += max(input_end_ns(input), input->capture->recording.start_ns) -
		       input->capture->recording.start_ns;
	return sum;
}

void comparison_heading(struct report *report, const struct diff_event *event)
{
	static const char *const titles[] = { "Base:", "New: " };
	const struct matching *matching = report->comparison->matching;

	for_each_side(side) {
		const struct profile *profile = matching->profile[side];
		const struct recording *own = &profile->inputs.at->capture->recording;
		const struct recording *other =
			&matching->profile[side_other(side)]->inputs.at->capture->recording;
		AUTO_FREE char *runs = name_runs(profile);
		bool kernel = own->kernel && text_compare(own->kernel, other->kernel);
		bool host = own->host && text_compare(own->host, other->host);

		output_line(report->output, STYLE_STRONG, "%s %s, %s of %s in %s%s%s%s%s",
			    titles[side], runs,
			    figure_things(event->event[side]->whole.samples, "sample").text,
			    event->event[side]->name, figure_duration(recorded_ns(profile)).text,
			    kernel ? ", Linux " : "", kernel ? own->kernel : "",
			    host ? ", on " : "", host ? own->host : "");
	}
}
