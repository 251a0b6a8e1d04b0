// SPDX-License-Identifier: GPL-2.0
#include "profile/profile.h"

#include "profile/names.h"
#include "profile/sites.h"
#include "profile/walk.h"

#define PREFETCH_AHEAD 16

const char *profile_string(struct profile *profile, const char *text)
{
	return text ? intern_data(&profile->strings, intern_string(&profile->strings, text)) : NULL;
}

static void add_frames(struct profile *profile, struct input *input)
{
	const struct capture *capture = input->capture;

	input->first_frame = profile->frames.len;
	vec_reserve(&profile->frames, profile->frames.len + capture->stacks.len);
	vec_for_each(stack, &capture->stacks)
		profile->frames.at[profile->frames.len++] = (struct frame){
			.caller = stack->callers ? input->first_frame + stack->callers : 0,
			.site = input->first_site + stack->location,
		};
}

/* One recording may count an event twice, so the n-th of a name merges only with other n-ths. */
static u32 add_event(struct profile *profile, const struct input *input, u32 id)
{
	const struct event *event = &input->capture->events.at[id];
	const char *name = profile_string(profile, event->name);
	size_t namesakes = 0, index;

	if (!filter_keeps_event(profile->filter, name))
		return EVENT_NONE;
	for (u32 earlier = 1; earlier < id; earlier++)
		namesakes += !text_compare(input->capture->events.at[earlier].name, name);
	for (index = 0; index < profile->events.len; index++)
		if (profile->events.at[index].name == name && !namesakes--)
			break;
	if (index == profile->events.len)
		vec_push(&profile->events,
			 (struct profile_event){ name, .is_time = event->flags & EVENT_IS_TIME });
	if (event->running_ns && event->running_ns < event->enabled_ns)
		profile->events.at[index].scaled = true;
	return index;
}

static void add_events(struct profile *profile)
{
	vec_for_each(input, &profile->inputs) {
		size_t count = input->capture->events.len;

		input->event_of = xcalloc(count, sizeof(*input->event_of));
		input->by_event = xcalloc(count, sizeof(*input->by_event));
		for (u32 id = 1; id < count; id++)
			input->event_of[id] = add_event(profile, input, id);
	}
	/* The last one takes samples of no known event, and goes again if there are none. */
	vec_for_each(input, &profile->inputs)
		input->event_of[0] = profile->filter->events.len ? EVENT_NONE : profile->events.len;
	vec_extend(&profile->events, 1);
	vec_for_each(event, &profile->events)
		event->self = xcalloc(profile->frames.len, sizeof(*event->self));
}

/* Samples land all over the counts, so waiting for memory would be most of the work. */
static inline __attribute__((always_inline)) void prefetch_count(const struct profile *profile,
								 const struct input *input,
								 const struct sample *sample)
{
	if (input->event_of[sample->event] != EVENT_NONE)
		__builtin_prefetch(
			&sample_event(profile, input, sample)->self[sample_frame(input, sample)],
			true);
}

static bool count_chunk(void *context, size_t input_index, const struct sample_list *samples)
{
	struct profile *profile = context;
	struct input *input = &profile->inputs.at[input_index];

	if (!samples) {
		input->bad_chunks++;
		return true;
	}
	vec_for_each(sample, samples) {
		struct weight weight = { 1, input_period(input, sample) };
		struct profile_event *event;

		if (vec_last(samples) - sample >= PREFETCH_AHEAD)
			prefetch_count(profile, input, sample + PREFETCH_AHEAD);
		weight_add(&input->by_event[sample->event], weight);
		if (!filter_keeps_sample(profile, input, sample))
			continue;
		event = &profile->events.at[input->event_of[sample->event]];
		weight_add(&event->self[input->first_frame + sample->stack], weight);
		weight_add(&event->whole, weight);
	}
	input->samples += samples->len;
	if (samples->len)
		input->last_sample_ns = vec_last(samples)->time_ns;
	return true;
}

static void sum_selected(const struct profile *profile, struct profile_event *event)
{
	for (u32 frame = 1; event->whole.samples && frame < profile->frames.len; frame++) {
		const struct function *function;

		if (!event->self[frame].samples)
			continue;
		function = frame_function(profile, frame);
		if (!function->selected)
			continue;
		weight_add(&event->selected, event->self[frame]);
		if (!function->symbol)
			event->unresolved += event->self[frame].samples;
	}
}

static void count_samples(struct profile *profile)
{
	profile_walk_chunks(profile, count_chunk, profile);
	vec_for_each(input, &profile->inputs)
		for (u32 id = 0; id < input->capture->events.len; id++)
			if (input->event_of[id] != EVENT_NONE)
				profile->events.at[input->event_of[id]].recorded +=
					input->by_event[id].samples;
	if (profile->events.len > 1 && !vec_last(&profile->events)->recorded)
		free(profile->events.at[--profile->events.len].self);
	vec_for_each(event, &profile->events)
		sum_selected(profile, event);
}

struct profile *profile_create(struct capture *const *captures, size_t count,
			       const struct filter *filter)
{
	struct profile *profile = xcalloc(1, sizeof(*profile));

	profile->filter = filter;
	for (size_t i = 0; i < count; i++)
		vec_push(&profile->inputs, (struct input){ .capture = captures[i] });
	sites_build(profile);
	labels_assign(profile);
	vec_extend(&profile->frames, 1);
	vec_for_each(input, &profile->inputs)
		add_frames(profile, input);
	add_events(profile);
	filter_apply(profile);
	count_samples(profile);
	return profile;
}

void profile_destroy(struct profile *profile)
{
	vec_for_each(input, &profile->inputs) {
		free(input->binary_of);
		free(input->event_of);
		free(input->by_event);
		free(input->thread_kept);
	}
	vec_for_each(event, &profile->events)
		free(event->self);
	vec_free(&profile->inputs);
	vec_free(&profile->events);
	vec_free(&profile->binaries);
	vec_free(&profile->functions);
	vec_free(&profile->sites);
	vec_free(&profile->frames);
	free(profile->frame_kept);
	intern_free(&profile->strings);
	free(profile);
}

u64 profile_recorded(const struct profile *profile)
{
	u64 samples = 0;

	vec_for_each(input, &profile->inputs)
		samples += input->samples;
	return samples;
}

struct weight *profile_site_weights(const struct profile *profile,
				    const struct profile_event *event)
{
	struct weight *weights = xcalloc(profile->sites.len, sizeof(*weights));

	for (u32 frame = 1; frame < profile->frames.len; frame++)
		if (event->self[frame].samples && frame_selected(profile, frame))
			weight_add(&weights[profile->frames.at[frame].site], event->self[frame]);
	return weights;
}

u64 input_end_ns(const struct input *input)
{
	return input->capture->ending.end_ns ?: input->last_sample_ns;
}

u64 input_lost(const struct input *input)
{
	return capture_lost_samples(input->capture) + input->capture->samples - input->samples;
}
