// SPDX-License-Identifier: GPL-2.0
#include "profile/groups.h"

#include <errno.h>
#include <strings.h>

#include "profile/names.h"
#include "profile/walk.h"

/*
 * Goes through the tree depth first with a running sum of samples. What the sum gains between
 * entering a group's outermost frame and leaving it is that group's, so recursion counts once.
 */
void frames_sum(const struct frame *frames, const struct weight *self, const u32 *group_of,
		size_t count, struct figures *figures, size_t groups)
{
	struct links {
		u32 callee, sibling;
	};
	AUTO_FREE struct links *links = xcalloc(count, sizeof(*links));
	AUTO_FREE u32 *open_frames = xcalloc(groups, sizeof(*open_frames));
	struct weight running = {};
	u32 frame;

	for (frame = count - 1; frame; frame--) {
		links[frame].sibling = links[frames[frame].caller].callee;
		links[frames[frame].caller].callee = frame;
	}
	frame = links[0].callee;
	while (frame) {
		u32 group = group_of[frame], next = links[frame].callee;

		if (!open_frames[group]++)
			weight_subtract(&figures[group].total, running);
		weight_add(&figures[group].self, self[frame]);
		weight_add(&running, self[frame]);
		for (; frame && !next; frame = frames[frame].caller) {
			if (!--open_frames[group_of[frame]])
				weight_add(&figures[group_of[frame]].total, running);
			next = links[frame].sibling;
		}
		frame = next;
	}
}

static const struct key_name {
	const char *name;
	u32 keys;
} key_names[] = {
	{ "object", KEY_OBJECT },
	{ "section", KEY_OBJECT | KEY_SECTION },
	{ "symbol", KEY_OBJECT | KEY_SECTION | KEY_SYMBOL },
	{ "file", KEY_FILE },
	{ "line", KEY_FILE | KEY_LINE },
	{ "comm", KEY_COMM },
	{ "pid", KEY_PID },
	{ "tid", KEY_TID },
	{ "cpu", KEY_CPU },
	/* What perf and other tools call them. */
	{ "dso", KEY_OBJECT },
	{ "module", KEY_OBJECT },
	{ "sym", KEY_OBJECT | KEY_SECTION | KEY_SYMBOL },
	{ "function", KEY_OBJECT | KEY_SECTION | KEY_SYMBOL },
	{ "srcfile", KEY_FILE },
	{ "srcline", KEY_FILE | KEY_LINE },
};

static struct error *parse_key(const char *word, u32 *keys)
{
	struct suggestions near = { .word = word };

	array_for_each(key, key_names) {
		if (!strcasecmp(word, key->name)) {
			*keys |= key->keys;
			return NULL;
		}
		suggestions_offer(&near, key->name);
	}
	return suggestions_remedy(
		&near, error_new(EINVAL, "'%s' is not a key to group by", word),
		"choose from object, section, symbol, file, line, comm, pid, tid and cpu");
}

struct error *group_keys_parse(const char *text, u32 *keys)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest, *word = strtok_r(copy, ", \t\r\n", &rest);

	do
		TRY(parse_key(word ?: "", keys));
	while ((word = strtok_r(NULL, ", \t\r\n", &rest)));
	return NULL;
}

/* Groups are numbered as they turn up. Group 0 takes the code that is to get none. */
struct grouping {
	const struct profile *profile;
	const struct profile_event *event;
	u32 keys;
	struct groups *groups;
	u32 *code_of; /* by site: equal for sites that agree in the keys */
	VEC(const struct site *) codes; /* a site for each of those numbers */

	/* With keys of the task, each task gets a copy of the frames that it ran. */
	struct intern task_keys;
	struct map task_by_thread; /* of one input */
	const struct input *input;
	struct map frame_by_task, group_by_task;
	VEC(struct frame) frames;
	VEC(struct weight) self;
	VEC(u32) group_of;
	VEC(u32) path;
};

/* Hashed as bytes, so they have no padding. */
struct code_key {
	u32 function, binary, line, marker;
	const char *section, *file;
};

struct task_key {
	u32 comm, pid, tid, cpu;
};

static u32 number_code(struct grouping *grouping, struct intern *numbers, const struct site *site)
{
	const struct function *function = &grouping->profile->functions.at[site->function];
	u32 keys = grouping->keys, number;
	const struct code_key key = {
		.function = keys & KEY_SYMBOL ? site->function : 0,
		.binary = keys & KEY_OBJECT ? function->binary : 0,
		.section = keys & KEY_SECTION ? function->section : NULL,
		.file = keys & KEY_FILE ? site->file : NULL,
		.line = keys & KEY_LINE ? site->line : 0,
		.marker = function->marker,
	};

	if (!function->selected)
		return 0;
	number = intern_bytes(numbers, &key, sizeof(key));
	if (number == grouping->codes.len)
		vec_push(&grouping->codes, site);
	return number;
}

static void number_sites(struct grouping *grouping)
{
	const struct profile *profile = grouping->profile;
	AUTO_FREE u32 *code_of_function = xcalloc(profile->functions.len, sizeof(u32));
	CLEANUP(intern_free) struct intern numbers = {};

	grouping->code_of = xcalloc(profile->sites.len, sizeof(*grouping->code_of));
	vec_push(&grouping->codes, profile->sites.at);
	for (size_t i = 1; i < profile->sites.len; i++) {
		const struct site *site = &profile->sites.at[i];
		u32 *code = &code_of_function[site->function];

		if (!*code || grouping->keys & KEYS_OF_SOURCE)
			*code = number_code(grouping, &numbers, site);
		grouping->code_of[i] = *code;
	}
}

static void sum_groups(struct grouping *grouping, const struct frame *frames,
		       const struct weight *self, size_t count)
{
	struct groups *groups = grouping->groups;
	AUTO_FREE struct figures *figures = xcalloc(groups->list.len, sizeof(*figures));
	struct figures picked[2] = {};
	size_t kept = 0;

	frames_sum(frames, self, grouping->group_of.at, count, figures, groups->list.len);
	for (size_t i = 1; i < groups->list.len; i++) {
		struct group group = groups->list.at[i];
		bool marker = grouping->profile->functions.at[group.site->function].marker;

		group.figures = figures[i];
		if ((marker ? group.figures.self : group.figures.total).samples)
			groups->list.at[kept++] = group;
	}
	groups->list.len = kept;

	groups->all = (struct figures){ grouping->event->selected, grouping->event->whole };
	if (!filter_picks_code(grouping->profile->filter))
		return;
	vec_for_each(group, &grouping->group_of)
		*group = *group != 0;
	frames_sum(frames, self, grouping->group_of.at, count, picked, ARRAY_SIZE(picked));
	groups->all = picked[1];
}

static void group_by_code(struct grouping *grouping)
{
	const struct profile *profile = grouping->profile;
	static const struct thread no_thread;

	vec_for_each(site, &grouping->codes)
		vec_push(&grouping->groups->list,
			 (struct group){ .site = *site, .thread = &no_thread });
	vec_reserve(&grouping->group_of, profile->frames.len);
	vec_for_each(frame, &profile->frames)
		grouping->group_of.at[grouping->group_of.len++] = grouping->code_of[frame->site];
	sum_groups(grouping, profile->frames.at, grouping->event->self, profile->frames.len);
}

static u32 number_task(struct grouping *grouping, const struct input *input,
		       const struct sample *sample)
{
	const struct thread *thread = sample_thread(input, sample);
	u32 keys = grouping->keys, cpu = keys & KEY_CPU ? sample->cpu : 0;
	struct map_entry *entry;

	if (grouping->input != input)
		map_free(&grouping->task_by_thread);
	grouping->input = input;
	entry = map_insert(&grouping->task_by_thread, map_key_pair(sample->thread, cpu));
	if (!entry->value) {
		const struct task_key key = {
			.comm = keys & KEY_COMM && thread->comm ?
					intern_string(&grouping->task_keys, thread->comm) :
					0,
			.pid = keys & KEY_PID ? thread->pid : 0,
			.tid = keys & KEY_TID ? thread->tid : 0,
			.cpu = cpu,
		};

		entry->value = intern_bytes(&grouping->task_keys, &key, sizeof(key));
	}
	return entry->value;
}

static u32 task_group(struct grouping *grouping, u32 task, u32 frame, const struct sample *sample)
{
	u32 code = grouping->code_of[grouping->profile->frames.at[frame].site];
	struct map_entry *entry;

	if (!code)
		return 0;
	entry = map_insert(&grouping->group_by_task, map_key_pair(task, code));
	if (!entry->value) {
		entry->value = grouping->groups->list.len;
		vec_push(&grouping->groups->list,
			 (struct group){
				 .site = grouping->codes.at[code],
				 .thread = sample_thread(grouping->input, sample),
				 .cpu = sample->cpu,
			 });
	}
	return entry->value;
}

static bool count_for_task(void *context, const struct input *input, const struct sample *sample)
{
	struct grouping *grouping = context;
	const struct profile *profile = grouping->profile;
	u32 task, frame = sample_frame(input, sample), copy = 0;

	if (sample_event(profile, input, sample) != grouping->event)
		return true;
	task = number_task(grouping, input, sample);
	for (; frame && !(copy = map_get(&grouping->frame_by_task, map_key_pair(task, frame)));
	     frame = profile->frames.at[frame].caller)
		vec_push(&grouping->path, frame);
	while (grouping->path.len) {
		frame = grouping->path.at[--grouping->path.len];
		vec_push(&grouping->frames, (struct frame){ .caller = copy });
		vec_push(&grouping->self, (struct weight){});
		vec_push(&grouping->group_of, task_group(grouping, task, frame, sample));
		copy = grouping->frames.len - 1;
		map_insert(&grouping->frame_by_task, map_key_pair(task, frame))->value = copy;
	}
	weight_add(&grouping->self.at[copy], (struct weight){ 1, input_period(input, sample) });
	return true;
}

static void group_by_task(struct grouping *grouping)
{
	vec_extend(&grouping->groups->list, 1);
	vec_extend(&grouping->frames, 1);
	vec_extend(&grouping->self, 1);
	vec_extend(&grouping->group_of, 1);
	profile_walk(grouping->profile, count_for_task, grouping);
	sum_groups(grouping, grouping->frames.at, grouping->self.at, grouping->frames.len);
}

static int compare_code(const struct grouping *grouping, const struct site *a, const struct site *b)
{
	const struct profile *profile = grouping->profile;
	const struct function *in_a = &profile->functions.at[a->function];
	const struct function *in_b = &profile->functions.at[b->function];
	u32 keys = grouping->keys;
	int order = 0;

	if (keys & KEY_SYMBOL)
		order = function_compare(profile, in_a, in_b);
	else if (keys & KEY_OBJECT)
		order = text_compare(function_binary(profile, in_a)->label,
				     function_binary(profile, in_b)->label);
	if (!order && keys & KEY_SECTION)
		order = text_compare(in_a->section, in_b->section);
	if (!order && keys & KEY_FILE)
		order = text_compare(a->file, b->file);
	return order || !(keys & KEY_LINE) ? order : COMPARE(a->line, b->line);
}

static int compare_groups(const void *left, const void *right, void *context)
{
	const struct grouping *grouping = context;
	const struct group *a = left, *b = right;
	u32 keys = grouping->keys;
	int order = weight_compare(a->figures.self, b->figures.self)	       ?:
			    weight_compare(a->figures.total, b->figures.total) ?:
			    compare_code(grouping, a->site, b->site);

	if (!order && keys & KEY_COMM)
		order = text_compare(a->thread->comm, b->thread->comm);
	if (!order && keys & KEY_PID)
		order = COMPARE(a->thread->pid, b->thread->pid);
	if (!order && keys & KEY_TID)
		order = COMPARE(a->thread->tid, b->thread->tid);
	return order ?: COMPARE(a->cpu, b->cpu);
}

void groups_build(const struct profile *profile, const struct profile_event *event, u32 keys,
		  struct groups *groups)
{
	struct grouping grouping = { profile, event, keys, groups };

	*groups = (struct groups){};
	number_sites(&grouping);
	if (keys & KEYS_OF_TASK)
		group_by_task(&grouping);
	else
		group_by_code(&grouping);
	qsort_r(groups->list.at, groups->list.len, sizeof(*groups->list.at), compare_groups,
		&grouping);

	free(grouping.code_of);
	vec_free(&grouping.codes);
	intern_free(&grouping.task_keys);
	map_free(&grouping.task_by_thread);
	map_free(&grouping.frame_by_task);
	map_free(&grouping.group_by_task);
	vec_free(&grouping.frames);
	vec_free(&grouping.self);
	vec_free(&grouping.group_of);
	vec_free(&grouping.path);
}

void groups_free(struct groups *groups)
{
	vec_free(&groups->list);
}
