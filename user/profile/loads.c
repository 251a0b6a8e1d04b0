// SPDX-License-Identifier: GPL-2.0
#include "profile/loads.h"

#include "profile/names.h"
#include "profile/walk.h"

static bool passes_objects(const struct filter *filter, const struct binary *binary)
{
	vec_for_each(word, &filter->objects)
		if (binary_matches(*word, binary))
			return true;
	return !filter->objects.len;
}

static int compare_loads(const void *left, const void *right)
{
	const struct load *a = left, *b = right;

	return COMPARE(a->input, b->input)				 ?:
		       COMPARE(a->object->since_ns, b->object->since_ns) ?:
		       COMPARE(a->object, b->object);
}

void loads_list(const struct profile *profile, struct load_list *loads)
{
	*loads = (struct load_list){};
	vec_for_each(input, &profile->inputs)
		for (u32 id = 1; id < input->capture->objects.len; id++) {
			const struct object *object = &input->capture->objects.at[id];
			const struct binary *binary = &profile->binaries.at[input->binary_of[id]];

			if (object->kind == OBJECT_MODULE &&
			    passes_objects(profile->filter, binary))
				vec_push(loads, (struct load){ input, object, binary });
		}
	vec_sort(loads, compare_loads);
}

void loads_free(struct load_list *loads)
{
	vec_for_each(load, loads) {
		vec_free(&load->code.functions);
		vec_free(&load->init.functions);
		free(load->by_section);
	}
	vec_free(loads);
}

/* @places finds a function's place in the list, plus 1, by @load's number and the function. */
static void hot_spots_add(struct hot_spots *spots, struct map *places, u32 load, u32 function,
			  struct weight weight)
{
	struct map_entry *entry = map_insert(places, map_key_pair(load, function));

	if (!entry->value) {
		vec_push(&spots->functions, (struct function_weight){ function });
		entry->value = spots->functions.len;
	}
	weight_add(&spots->functions.at[entry->value - 1].weight, weight);
	weight_add(&spots->weight, weight);
}

static int compare_spots(const void *left, const void *right, void *context)
{
	const struct profile *profile = context;
	const struct function_weight *a = left, *b = right;

	return weight_compare(a->weight, b->weight) ?:
		       function_compare(profile, &profile->functions.at[a->function],
					&profile->functions.at[b->function]);
}

static void hot_spots_sort(const struct profile *profile, struct hot_spots *spots)
{
	if (spots->functions.len)
		qsort_r(spots->functions.at, spots->functions.len, sizeof(*spots->functions.at),
			compare_spots, (void *)profile);
}

static const struct object *site_object(const struct profile *profile, const struct site *site)
{
	return &profile->inputs.at[site->input].capture->objects.at[site->location->object];
}

void loads_count_code(const struct profile *profile, const struct profile_event *event,
		      struct load_list *loads)
{
	AUTO_FREE struct weight *weights = profile_site_weights(profile, event);
	CLEANUP(map_free) struct map by_object = {};
	CLEANUP(map_free) struct map places = {};

	vec_for_each(load, loads)
		map_insert(&by_object, (uintptr_t)load->object)->pointer = load;
	for (size_t i = 1; i < profile->sites.len; i++) {
		const struct site *site = &profile->sites.at[i];
		const struct object *object = site_object(profile, site);
		const struct section *section;
		struct load *load;

		load = weights[i].samples ? map_get_pointer(&by_object, (uintptr_t)object) : NULL;
		if (!load)
			continue;
		hot_spots_add(&load->code, &places, load - loads->at, site->function, weights[i]);
		if (!load->by_section)
			load->by_section = xcalloc(object->sections.len, sizeof(*load->by_section));
		section = object_section_at(object, location_instruction(site->location));
		if (section)
			weight_add(&load->by_section[section - object->sections.at], weights[i]);
	}
	vec_for_each(load, loads)
		hot_spots_sort(profile, &load->code);
}

u64 load_init_end_ns(const struct load *load)
{
	const struct object *object = load->object;

	return object->flags & OBJECT_INIT_FAILED ? object->until_ns : object->live_ns;
}

bool load_init_seen(const struct load *load)
{
	const struct object *object = load->object;

	return !(object->flags & OBJECT_FOUND_LOADED) || object->init_until_ns != object->since_ns;
}

u64 load_unloaded_ns(const struct load *load)
{
	return load->object->flags & OBJECT_LOST_SIGHT ? 0 : load->object->until_ns;
}

struct init_count {
	const struct profile *profile;
	const struct profile_event *event;
	struct load_list *loads;
	size_t begun; /* loads that the samples have reached */
	VEC(struct load *) running;
	struct map places;
};

static bool works_for(const struct profile *profile, const struct load *load,
		      const struct sample *sample)
{
	const struct thread *thread = sample_thread(load->input, sample);
	u32 loader = load->object->loader_pid;

	if (loader && loader != PID_NONE && (thread->pid == loader || thread->tid == loader))
		return true;
	for (u32 frame = sample_frame(load->input, sample); frame;
	     frame = profile->frames.at[frame].caller)
		if (site_object(profile, &profile->sites.at[profile->frames.at[frame].site]) ==
		    load->object)
			return true;
	return false;
}

static void update_running(struct init_count *count, const struct input *input, u64 now_ns)
{
	size_t kept = 0;

	for (; count->begun < count->loads->len; count->begun++) {
		struct load *load = &count->loads->at[count->begun];

		if (load->input > input ||
		    (load->input == input && load->object->since_ns > now_ns))
			break;
		if (load_init_seen(load))
			vec_push(&count->running, load);
	}
	vec_for_each(load, &count->running) {
		u64 end_ns = load_init_end_ns(*load) ?: (*load)->object->until_ns;

		if ((*load)->input == input && (!end_ns || now_ns <= end_ns))
			count->running.at[kept++] = *load;
	}
	count->running.len = kept;
}

static bool count_init_sample(void *context, const struct input *input, const struct sample *sample)
{
	struct init_count *count = context;
	const struct profile *profile = count->profile;
	struct weight weight = { 1, input_period(input, sample) };

	if (sample_event(profile, input, sample) != count->event)
		return true;
	update_running(count, input, sample->time_ns);
	vec_for_each(running, &count->running) {
		u32 site = profile->frames.at[sample_frame(input, sample)].site;
		struct load *load = *running;

		/* Here --object chooses the loads, and what they call is the point of the view. */
		if (profile->filter->symbols.len && !site_function(profile, site)->selected)
			continue;
		if (works_for(profile, load, sample))
			hot_spots_add(&load->init, &count->places, load - count->loads->at,
				      profile->sites.at[site].function, weight);
		else
			weight_add(&load->others, weight);
	}
	return count->running.len || count->begun < count->loads->len;
}

void loads_count_init(const struct profile *profile, const struct profile_event *event,
		      struct load_list *loads)
{
	struct init_count count = { profile, event, loads };

	profile_walk(profile, count_init_sample, &count);
	vec_for_each(load, loads)
		hot_spots_sort(profile, &load->init);
	vec_free(&count.running);
	map_free(&count.places);
}
