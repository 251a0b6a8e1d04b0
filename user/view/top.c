// SPDX-License-Identifier: GPL-2.0
#include "view/top.h"

#include <errno.h>
#include <time.h>

#include "view/top_screen.h"

#define REFRESH_MS 1000
#define FIRST_REFRESH_MS 100 /* until there is something to show */

struct pace {
	u64 due_ms;
	u64 arrival_ms; /* of the last sample */
	bool told_end;
};

static u64 clock_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (now.tv_sec * NSEC_PER_SEC + now.tv_nsec) / NSEC_PER_MSEC;
}

static void top_free(struct top *top)
{
	feed_close(&top->feed);
	tally_free(&top->tally);
	vec_free(&top->sum.by_location);
	word_list_free(&top->notes);
	vec_free(&top->rows);
	vec_free(&top->sampled_lines);
}

void top_sum(struct top *top, bool next_event)
{
	const struct input *input = tally_input(&top->tally);
	u32 count = input->capture->events.len, event = top->event;

	for (u32 tries = next_event || !event ? count : 0; tries; tries--) {
		event = (event + 1) % count;
		if (event && input->event_of[event] != EVENT_NONE) {
			top->event = event;
			break;
		}
	}
	tally_sum(&top->tally, top->event, top->all, top->now_ns, &top->sum);
}

static void collect_notes(struct top *top)
{
	const struct capture *capture = top->feed.capture;
	struct capture *outline = &top->tally.outline;
	CLEANUP(error_free_p) struct error *unmatched = NULL;
	struct profile filtered = *top->tally.profile;
	struct report scratch = {};

	/* Until the end, a name in a filter may yet turn up. */
	filtered.filter = &top->report->filter;
	if (top->feed.ended)
		unmatched = filter_check(&filtered);
	if (unmatched)
		report_note(&scratch, "%s", unmatched->message);
	/* Nothing is missing before the end, and the warnings are given in full. */
	outline->cut_short = capture->cut_short && top->feed.ended;
	outline->warnings.len = 1;
	if (top->tally.samples || top->feed.ended)
		report_note_caveats(&scratch, top->tally.profile);
	vec_for_each(warning, &capture->warnings)
		if (warning->text)
			report_note(&scratch, "%s", warning->text);
	/* The recorder may have written the same over the screen. */
	if (scratch.notes.len != top->notes.len)
		screen_distrust();
	word_list_free(&top->notes);
	top->notes = scratch.notes;
}

static struct error *top_update(struct top *top, struct pace *pace)
{
	const struct feed *feed = &top->feed;
	u64 samples = top->tally.samples;
	bool grown, ended = feed->ended;

	TRY(feed_read(&top->feed, &grown));
	if (grown || !top->tally.profile)
		tally_update(&top->tally, feed->capture, &top->report->filter);
	if (top->tally.samples > samples)
		pace->arrival_ms = clock_ms();
	/* Without new samples, the old ones must still age. */
	top->now_ns = top->tally.last_sample_ns;
	if (top->tally.samples && !feed->ended)
		top->now_ns += (clock_ms() - pace->arrival_ms) * NSEC_PER_MSEC;
	top->all |= feed->ended && !ended && !top->paused;
	if (!top->paused)
		top_sum(top, false);
	collect_notes(top);

	/* The recorder's last line follows the end of its capture. */
	if (feed->ended && feed->spool)
		screen_distrust();
	pace->told_end = ended;
	pace->due_ms = clock_ms();
	if (!feed->behind)
		pace->due_ms += top->tally.samples ? REFRESH_MS : FIRST_REFRESH_MS;
	return NULL;
}

static struct error *run_top(struct report *report, const struct arguments *arguments)
{
	CLEANUP(top_free) struct top top = { report, .level = TOP_FUNCTIONS };
	CLEANUP(screen_close_p) struct terminal *terminal = NULL;
	struct pace pace = {};
	int key;

	TRY(screen_check());
	TRY(feed_open(&top.feed, report, report->inputs.at[0]));
	top.all = !top.feed.spool;
	TRY(screen_open(report->output->colour, &terminal));
	do {
		u64 now_ms;

		if (!pace.told_end && clock_ms() >= pace.due_ms)
			TRY(top_update(&top, &pace));
		top_draw(&top);
		now_ms = min(clock_ms(), pace.due_ms);
		key = screen_key(terminal, pace.told_end ? -1 : (int)(pace.due_ms - now_ms));
	} while (top_take_key(&top, key));
	return NULL;
}

static struct error *check_top(const struct report *report, const struct arguments *arguments)
{
	if (report->inputs.len > 1)
		return error_new(EINVAL, "--top shows one capture; %s",
				 "give one -i, or merge them with --functions");
	if (report->output->format != FORMAT_TEXT)
		return error_new(EINVAL, "--top has no other format than text; %s",
				 "use --functions or --samples with --format");
	return NULL;
}

VIEW(top, .help = "a live view of a pipe, or a browser for a saved capture", .rank = 190,
     .flags = VIEW_LIVE, .check = check_top, .run = run_top);
