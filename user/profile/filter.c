// SPDX-License-Identifier: GPL-2.0
#include "profile/filter.h"

#include <errno.h>

#include "profile/names.h"

#define SPACE " \t\r\n"

static char *trimmed_copy(const char *text, size_t length)
{
	size_t leading = min(strspn(text, SPACE), length);

	while (length > leading && strchr(SPACE, text[length - 1]))
		length--;
	return xstrndup(text + leading, length - leading);
}

static size_t word_length(const char *text)
{
	size_t length = 0, depth = 0;

	for (; text[length] && (depth || text[length] != ','); length++) {
		if (strchr("(<", text[length]))
			depth++;
		else if (depth && strchr(")>", text[length]))
			depth--;
	}
	return length;
}

struct error *word_list_add(struct word_list *list, const char *text)
{
	size_t before = list->len;

	while (*text) {
		size_t length = word_length(text);
		AUTO_FREE char *word = trimmed_copy(text, length);

		if (*word)
			vec_push(list, steal(word));
		text += length + (text[length] == ',');
	}
	if (list->len == before)
		return error_new(EINVAL, "the value is empty; give a name, or several with commas");
	return NULL;
}

void word_list_free(struct word_list *list)
{
	vec_for_each(word, list)
		free(*word);
	vec_free(list);
}

static struct error *parse_moment(struct filter *filter, const char *text, size_t length,
				  bool *given, u64 *ns)
{
	AUTO_FREE char *word = trimmed_copy(text, length);

	filter->absolute |= *word == '@';
	*given = *word;
	return *given ? parse_duration(word + (*word == '@'), ns) : NULL;
}

struct error *filter_set_time(struct filter *filter, const char *text)
{
	size_t first = strcspn(text, ",");
	const char *second = text + first + (text[first] == ',');

	if (filter->timed)
		return error_new(EINVAL, "it is given twice; give one range, like 1.5,3");
	filter->timed = true;
	TRY(parse_moment(filter, text, first, &filter->from_given, &filter->from_ns));
	TRY(parse_moment(filter, second, strlen(second), &filter->until_given, &filter->until_ns));
	if (!filter->from_given && !filter->until_given)
		return error_new(EINVAL, "'%s' has no time; write it like 1.5,3 or ,250ms", text);
	if (filter->until_given && filter->until_ns < filter->from_ns)
		return error_new(EINVAL, "'%s' ends before it starts; write it like 1.5,3", text);
	return NULL;
}

struct error *filter_set_limit(struct filter *filter, const char *text)
{
	double percent;

	TRY(parse_percent(text, 100, &percent));
	filter->limited = true;
	filter->limit = __builtin_llround(percent * PARTS_PER_PERCENT);
	return NULL;
}

void filter_free(struct filter *filter)
{
	word_list_free(&filter->objects);
	word_list_free(&filter->symbols);
	word_list_free(&filter->under);
	word_list_free(&filter->comms);
	word_list_free(&filter->events);
	vec_free(&filter->pids);
	vec_free(&filter->tids);
	vec_free(&filter->cpus);
}

bool filter_picks_code(const struct filter *filter)
{
	return filter->objects.len || filter->symbols.len;
}

static bool passes(const struct word_list *words, const char *name,
		   bool (*matches)(const char *word, const char *name))
{
	vec_for_each(word, words)
		if (matches(*word, name))
			return true;
	return !words->len;
}

bool filter_keeps_event(const struct filter *filter, const char *name)
{
	return passes(&filter->events, name, event_matches);
}

/* Sets the flag of each function that one of @words names; of all, if there are no words. */
static bool *mark_functions(const struct profile *profile, const struct word_list *words,
			    enum name_kinds kinds)
{
	bool *marks = xcalloc(profile->functions.len, sizeof(*marks));

	memset(marks, !words->len, profile->functions.len);
	vec_for_each(word, words)
		names_mark(profile, *word, kinds, marks);
	return marks;
}

static void select_functions(struct profile *profile)
{
	const struct filter *filter = profile->filter;
	AUTO_FREE bool *in_object = mark_functions(profile, &filter->objects, NAME_OBJECT);
	AUTO_FREE bool *named = mark_functions(profile, &filter->symbols, NAME_FUNCTION);

	for (size_t i = 0; i < profile->functions.len; i++)
		profile->functions.at[i].selected = in_object[i] && named[i];
}

static void keep_frames_under(struct profile *profile)
{
	AUTO_FREE bool *marks =
		mark_functions(profile, &profile->filter->under, NAME_OBJECT | NAME_FUNCTION);
	bool *kept = profile->frame_kept = xcalloc(profile->frames.len, sizeof(*kept));

	for (size_t i = 1; i < profile->frames.len; i++) {
		const struct frame *frame = &profile->frames.at[i];

		kept[i] = kept[frame->caller] || marks[profile->sites.at[frame->site].function];
	}
}

static void keep_threads(const struct filter *filter, struct input *input)
{
	const struct capture *capture = input->capture;

	input->thread_kept = xcalloc(capture->threads.len, sizeof(*input->thread_kept));
	for (size_t id = 0; id < capture->threads.len; id++) {
		const struct thread *thread = &capture->threads.at[id];

		input->thread_kept[id] =
			passes(&filter->comms, thread->comm, comm_matches) &&
			(!filter->pids.len ||
			 (id && number_list_has(&filter->pids, thread->pid))) &&
			(!filter->tids.len || (id && number_list_has(&filter->tids, thread->tid)));
	}
}

static void keep_times(const struct filter *filter, struct input *input)
{
	u64 origin = filter->timed && !filter->absolute ? input->capture->recording.start_ns : 0;

	input->from_ns = filter->from_given ? origin + filter->from_ns : 0;
	input->until_ns = filter->until_given ? origin + filter->until_ns : UINT64_MAX;
}

void filter_apply(struct profile *profile)
{
	select_functions(profile);
	if (profile->filter->under.len)
		keep_frames_under(profile);
	vec_for_each(input, &profile->inputs) {
		keep_threads(profile->filter, input);
		keep_times(profile->filter, input);
	}
}

static struct error *check_code(const struct profile *profile, const struct word_list *words,
				enum name_kinds kinds)
{
	AUTO_FREE bool *marks = xcalloc(profile->functions.len, sizeof(*marks));

	vec_for_each(word, words)
		if (!names_mark(profile, *word, kinds, marks))
			return names_unknown(profile, *word, kinds);
	return NULL;
}

static struct error *check_comm(const struct profile *profile, const char *word)
{
	struct suggestions near = { .word = word };

	vec_for_each(input, &profile->inputs)
		vec_for_each(thread, &input->capture->threads) {
			if (comm_matches(word, thread->comm))
				return NULL;
			suggestions_offer(&near, thread->comm);
		}
	return suggestions_remedy(&near, error_new(ENOENT, "no sampled task is named '%s'", word),
				  "-s comm lists them");
}

static struct error *check_event(const struct profile *profile, const char *word)
{
	struct suggestions near = { .word = word };

	vec_for_each(input, &profile->inputs)
		vec_for_each(event, &input->capture->events) {
			if (event_matches(word, event->name))
				return NULL;
			suggestions_offer(&near, event->name);
		}
	return suggestions_remedy(&near, error_new(ENOENT, "event '%s' was not recorded", word),
				  "--header lists the events");
}

struct error *filter_check(const struct profile *profile)
{
	const struct filter *filter = profile->filter;

	vec_for_each(word, &filter->events)
		TRY(check_event(profile, *word));
	/* Only what was sampled has a name here, so an empty capture can refute none. */
	if (!profile_recorded(profile))
		return NULL;
	TRY(check_code(profile, &filter->objects, NAME_OBJECT));
	TRY(check_code(profile, &filter->symbols, NAME_FUNCTION));
	TRY(check_code(profile, &filter->under, NAME_OBJECT | NAME_FUNCTION));
	vec_for_each(word, &filter->comms)
		TRY(check_comm(profile, *word));
	return NULL;
}
