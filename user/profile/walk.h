/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Goes through the samples themselves, input by input and in time order. Chunks are decoded on all
 * cores, but a visitor's calls never overlap and always come in that order, so it needs no lock.
 * It returns false to end the walk.
 */
#ifndef PROFILE_WALK_H
#define PROFILE_WALK_H

#include "profile/profile.h"

/* No filter applies. @samples is NULL for a chunk that cannot be decoded. */
typedef bool chunk_visitor(void *context, size_t input, const struct sample_list *samples);
void profile_walk_chunks(const struct profile *profile, chunk_visitor *visit, void *context);

/* Visits what counts towards an event's @whole: frame_selected() is left to the visitor. */
typedef bool sample_visitor(void *context, const struct input *input, const struct sample *sample);
void profile_walk(const struct profile *profile, sample_visitor *visit, void *context);

static inline u32 sample_frame(const struct input *input, const struct sample *sample)
{
	return input->first_frame + sample->stack;
}

/* Its IDs are PID_NONE if the task is not known. */
static inline const struct thread *sample_thread(const struct input *input,
						 const struct sample *sample)
{
	static const struct thread unknown = { PID_NONE, PID_NONE };

	return sample->thread ? &input->capture->threads.at[sample->thread] : &unknown;
}

static inline const struct profile_event *
sample_event(const struct profile *profile, const struct input *input, const struct sample *sample)
{
	return &profile->events.at[input->event_of[sample->event]];
}

static inline bool filter_keeps_sample(const struct profile *profile, const struct input *input,
				       const struct sample *sample)
{
	const struct number_list *cpus = &profile->filter->cpus;

	return input->event_of[sample->event] != EVENT_NONE && input->thread_kept[sample->thread] &&
	       sample->time_ns >= input->from_ns && sample->time_ns <= input->until_ns &&
	       (!profile->frame_kept || profile->frame_kept[sample_frame(input, sample)]) &&
	       (!cpus->len || number_list_has(cpus, sample->cpu));
}

#endif
