// SPDX-License-Identifier: GPL-2.0
#include "profile/walk.h"

#include <pthread.h>
#include <sched.h>

/* Visits are serial, so more decoders than this would only wait, each holding a chunk. */
#define DECODERS_MAX 16

struct chunk_walk {
	const struct capture *capture;
	size_t input;
	chunk_visitor *visit;
	void *context;

	pthread_mutex_t lock; /* for the rest, and held during a visit */
	pthread_cond_t turn_passed;
	size_t turn; /* the chunk to visit next */
	bool ended;
	size_t claimed; /* atomic */
};

static void *decode_and_visit(void *argument)
{
	struct chunk_walk *walk = argument;
	CLEANUP(vec_free) struct sample_list samples = {};
	bool ended = false;

	while (!ended) {
		size_t chunk = __atomic_fetch_add(&walk->claimed, 1, __ATOMIC_RELAXED);
		bool bad;

		if (chunk >= walk->capture->sample_chunks)
			break;
		bad = error_discard(capture_decode_samples(walk->capture, chunk, &samples));

		pthread_mutex_lock(&walk->lock);
		while (walk->turn != chunk)
			pthread_cond_wait(&walk->turn_passed, &walk->lock);
		if (!walk->ended)
			walk->ended =
				!walk->visit(walk->context, walk->input, bad ? NULL : &samples);
		ended = walk->ended;
		walk->turn++;
		pthread_cond_broadcast(&walk->turn_passed);
		pthread_mutex_unlock(&walk->lock);
	}
	return NULL;
}

static size_t usable_cores(void)
{
	cpu_set_t cores;

	/* It fails on a machine with more CPUs than the set holds. */
	return sched_getaffinity(0, sizeof(cores), &cores) ? DECODERS_MAX : CPU_COUNT(&cores);
}

static void walk_capture(struct chunk_walk *walk)
{
	size_t wanted = min(usable_cores(), walk->capture->sample_chunks), started = 0;
	pthread_t others[DECODERS_MAX - 1];

	while (started + 1 < wanted && started < ARRAY_SIZE(others) &&
	       !pthread_create(&others[started], NULL, decode_and_visit, walk))
		started++;
	decode_and_visit(walk);
	while (started)
		pthread_join(others[--started], NULL);
}

void profile_walk_chunks(const struct profile *profile, chunk_visitor *visit, void *context)
{
	for (size_t input = 0; input < profile->inputs.len; input++) {
		struct chunk_walk walk = {
			.capture = profile->inputs.at[input].capture,
			.input = input,
			.visit = visit,
			.context = context,
			.lock = PTHREAD_MUTEX_INITIALIZER,
			.turn_passed = PTHREAD_COND_INITIALIZER,
		};

		walk_capture(&walk);
		if (walk.ended)
			return;
	}
}

struct sample_walk {
	const struct profile *profile;
	sample_visitor *visit;
	void *context;
};

static bool visit_kept(void *context, size_t input_index, const struct sample_list *samples)
{
	const struct sample_walk *walk = context;
	const struct input *input = &walk->profile->inputs.at[input_index];

	if (!samples)
		return true;
	vec_for_each(sample, samples)
		if (filter_keeps_sample(walk->profile, input, sample) &&
		    !walk->visit(walk->context, input, sample))
			return false;
	return true;
}

void profile_walk(const struct profile *profile, sample_visitor *visit, void *context)
{
	profile_walk_chunks(profile, visit_kept, &(struct sample_walk){ profile, visit, context });
}
