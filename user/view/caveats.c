// SPDX-License-Identifier: GPL-2.0
/* What every report says about its own limits. */
#include "view/figure.h"
#include "view/view.h"

#define INPUTS_NAMED 4

static u64 count_losses(const struct capture *capture, enum loss_reason reason)
{
	u64 count = 0;

	vec_for_each(loss, &capture->losses)
		if (loss->reason == reason)
			count += loss->count;
	return count;
}

/* @which is "" or the input's name with a colon. */
static void note_losses(struct report *report, const struct input *input, const char *which)
{
	const struct capture *capture = input->capture;
	u64 lost = input_lost(input), count;

	if (lost)
		report_note(report, "%slost %s (%s)%s", which, figure_things(lost, "sample").text,
			    figure_percent(lost, lost + input->samples).text,
			    count_losses(capture, LOSS_RING_FULL) ?
				    "; record with a larger -m or a lower -F" :
				    "");
	count = count_losses(capture, LOSS_TIMER_LATE);
	/* Every virtual machine has a few. */
	if (count > input->samples / 100)
		report_note(report, "%sthe timer missed %s (%s), so times are too low: %s", which,
			    figure_things(count, "period").text,
			    figure_percent(count, count + input->samples).text,
			    "interrupts were off, or the virtual CPU did not run");
	count = count_losses(capture, LOSS_THROTTLED);
	if (count)
		report_note(report, "%ssampling was throttled %s, so figures are too low; %s",
			    which, figure_things(count, "time").text, "record with a lower -F");
	count = count_losses(capture, LOSS_TASK_EVENTS);
	if (count)
		report_note(report, "%slost %s, so some user code may have no name", which,
			    figure_things(count, "task event").text);
	count = count_losses(capture, LOSS_LAYOUT_GAP);
	if (count)
		report_note(report,
			    "%smodule events overflowed %s, so some modules may have no name",
			    which, figure_things(count, "time").text);
}

static void note_input(struct report *report, const struct input *input, bool by_name)
{
	const struct capture *capture = input->capture;
	AUTO_FREE char *which = by_name ? xasprintf("%s: ", capture->name) : xstrdup("");
	u32 damaged = capture->damaged_chunks + input->bad_chunks;

	note_losses(report, input, which);
	if (damaged)
		report_note(report, "%sthe capture is damaged: %s could not be read", which,
			    figure_things(damaged, "chunk").text);
	if (capture->cut_short)
		report_note(report,
			    "%sthe capture was cut short; this is the part that was written",
			    which);
	if (capture->warnings.len > 1)
		report_note(report, "%sthe recorder gave %s; see --header", which,
			    figure_things(capture->warnings.len - 1, "warning").text);
}

void report_note_merging(struct report *report, const struct profile *profile)
{
	AUTO_FREE char *names = xstrdup(profile->inputs.at[0].capture->name);

	if (profile->inputs.len == 1)
		return;
	for (size_t i = 1; i < profile->inputs.len && i <= INPUTS_NAMED; i++) {
		AUTO_FREE char *earlier = steal(names);

		names = xasprintf("%s, %s", earlier,
				  i < INPUTS_NAMED ? profile->inputs.at[i].capture->name : "...");
	}
	report_note(report, "merged %zu captures by build ID (%s)", profile->inputs.len, names);
}

static void note_event(struct report *report, const struct profile_event *event, bool by_name,
		       const char *which)
{
	const char *of = by_name ? " of " : "", *name = by_name ? event->name ?: "no event" : "";

	if (event->scaled)
		report_note(report, "%s%s took turns with other events; its figures are scaled up",
			    which, event->name ?: "the event");
	if (event->recorded && !event->selected.samples)
		report_note(report, "%sno samples%s%s pass the filters (%s recorded)", which, of,
			    name, figure_count(event->recorded).text);
	if (event->unresolved)
		report_note(report, "%s%s%s%s (%s) unresolved: no symbol is known for the address",
			    which, figure_things(event->unresolved, "sample").text, of, name,
			    figure_percent(event->unresolved, event->selected.samples).text);
}

static void note_emptiness(struct report *report, const struct profile *profile, const char *which)
{
	const struct capture *capture = profile->inputs.at[0].capture;

	if (capture->cut_short || capture->damaged_chunks || capture_lost_samples(capture))
		report_note(report, "%sthe capture has no samples", which);
	else
		report_note(report, "%sthe capture has no samples: %s; %s", which,
			    "what was recorded ran too briefly, or was idle",
			    "run it longer or record with a higher -F");
}

void report_note_side_caveats(struct report *report, const struct profile *profile,
			      const char *which)
{
	vec_for_each(input, &profile->inputs)
		note_input(report, input, report->captures.len > 1);
	vec_for_each(event, &profile->events)
		note_event(report, event, profile->events.len > 1, which);
	if (!profile_recorded(profile))
		note_emptiness(report, profile, which);
}

void report_note_caveats(struct report *report, const struct profile *profile)
{
	report_note_merging(report, profile);
	report_note_side_caveats(report, profile, "");
}
