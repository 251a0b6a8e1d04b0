// SPDX-License-Identifier: GPL-2.0
#include "record/events.h"

#include <ctype.h>
#include <errno.h>
#include <linux/perf_event.h>

#include "base/spelling.h"
#include "record/events_generic.h"
#include "record/events_pfm.h"
#include "record/sysfs_pmu.h"

#define SPACE " \t\r\n"
#define PERF_MODIFIERS "ukhpPGHISDWebR"

static char *trim(char *text)
{
	size_t length;

	text += strspn(text, SPACE);
	for (length = strlen(text); length && strchr(SPACE, text[length - 1]);)
		text[--length] = '\0';
	return text;
}

static bool parse_raw(const char *name, struct event_spec *event)
{
	const char *digits = name + 1;
	size_t length;

	if (tolower((u8)*name) != 'r')
		return false;
	if (!strncasecmp(digits, "0x", 2))
		digits += 2;
	length = strspn(digits, "0123456789abcdefABCDEF");
	if (!length || length > 16 || digits[length])
		return false;
	event->type = PERF_TYPE_RAW;
	event->config = strtoull(digits, NULL, 16);
	event->name = xasprintf("r%llx", event->config);
	return true;
}

static bool parse_generic(const char *name, struct event_spec *event)
{
	struct generic_event generic;

	if (!generic_event_named(name, &generic))
		return false;
	event->type = generic.type;
	event->config = generic.config;
	event->name = xstrdup(generic.name);
	return true;
}

static void offer_native(void *suggestion, const char *pmu, const char *name,
			 const char *description)
{
	suggestion_offer(suggestion, name);
}

static struct error *unknown_event(const char *name)
{
	struct suggestion suggestion = { .typed = name };
	struct generic_event generic, best;

	for (size_t i = 0; generic_event_at(i, &generic); i++) {
		if (suggestion_offer(&suggestion, generic.name)) {
			best = generic;
			suggestion.best = best.name;
		}
	}
	native_events_visit(offer_native, &suggestion);
	if (suggestion.best)
		return error_new(EINVAL, "there is no event '%s'; did you mean '%s'?", name,
				 suggestion.best);
	return error_new(EINVAL, "there is no event '%s'; --list-events shows what can be sampled",
			 name);
}

static struct error *parse_name(const char *name, struct event_spec *event)
{
	struct error *error;

	if (parse_generic(name, event) || parse_raw(name, event))
		return NULL;
	error = native_event_encode(name, event);
	if (error && error->code == ENOENT) {
		error_free(error);
		return unknown_event(name);
	}
	event->name = xstrdup(name);
	return error;
}

static struct error *parse_term_value(const char *text, u64 *value)
{
	char *end;

	/* A whole config may have its top bit set, which no count has. */
	if (strncasecmp(text, "0x", 2) != 0)
		return parse_count(text, value);
	errno = 0;
	*value = strtoull(text, &end, 16);
	return *end || errno ? error_new(EINVAL, "'%s' is not a 64-bit number", text) : NULL;
}

/* @pmu is a directory, or NULL after an event's name. */
static struct error *parse_terms(char *terms, const char *pmu, struct event_spec *event)
{
	while (terms) {
		char *number = strsep(&terms, ","), *name = trim(strsep(&number, "="));
		u64 value = 1;

		if (!*name)
			continue;
		if (number)
			TRY(parse_term_value(trim(number), &value));
		if (number && value && (!strcmp(name, "period") || !strcmp(name, "freq"))) {
			event->period = *name == 'p' ? value : 0;
			event->frequency = *name == 'f' ? value : 0;
		} else if (pmu) {
			TRY(sysfs_pmu_apply(pmu, name, value, event));
		} else {
			return error_new(EINVAL, "cannot use '%s'; give period=N or freq=N above 0",
					 name);
		}
	}
	return NULL;
}

static struct error *parse_modifiers(const char *modifiers, struct event_spec *event)
{
	bool user = strpbrk(modifiers, "uU"), kernel = strpbrk(modifiers, "kK");
	char other = modifiers[strspn(modifiers, "ukUK")];

	if (other)
		return error_new(EINVAL,
				 "the event modifier '%c' is not supported; use only u and k",
				 other);
	if (user != kernel) {
		char *name = xasprintf("%s:%c", event->name, user ? 'u' : 'k');

		free(event->name);
		event->name = name;
		event->exclude_user = kernel;
		event->exclude_kernel = user;
	}
	return NULL;
}

/* NAME/TERMS/MODIFIERS, where the name is an event's or a PMU's. */
static struct error *parse_with_terms(char *text, struct event_spec *event)
{
	const char *name = trim(strsep(&text, "/"));
	char *terms = strsep(&text, "/");
	AUTO_FREE char *pmu = xasprintf(SYSFS_PMU_DIR "/%s", name);

	if (!text)
		return error_new(EINVAL, "'%s/%s' is not closed; end it with '/'", name, terms);
	if (sysfs_pmu_select(pmu, event)) {
		event->name = xasprintf("%s/%s/", name, terms);
		TRY(parse_terms(terms, pmu, event));
	} else {
		TRY(parse_name(name, event));
		TRY(parse_terms(terms, NULL, event));
	}
	return parse_modifiers(text + (*text == ':'), event);
}

/* In libpfm4's names, colons also come before unit masks. */
static struct error *parse_with_colons(char *text, struct event_spec *event)
{
	char *colon = strrchr(text, ':');
	const char *modifiers = "";

	if (colon && !colon[1 + strspn(colon + 1, PERF_MODIFIERS "UK")]) {
		*colon = '\0';
		modifiers = colon + 1;
	}
	TRY(parse_name(trim(text), event));
	return parse_modifiers(modifiers, event);
}

static struct error *parse_event(char *text, struct event_spec *event)
{
	TRY(strchr(text, '/') ? parse_with_terms(text, event) : parse_with_colons(text, event));
	if (event->type == PERF_TYPE_TRACEPOINT || event->type == PERF_TYPE_BREAKPOINT ||
	    (event->type == PERF_TYPE_SOFTWARE && !event_is_time(event)))
		return error_new(
			EINVAL,
			"%s is neither a clock nor a CPU counter; --list-events shows what can be sampled",
			event->name);
	return NULL;
}

/* Up to the next comma that is not among an event's terms. */
static size_t event_length(const char *text)
{
	bool in_terms = false;
	size_t length = 0;

	for (; text[length] && (in_terms || text[length] != ','); length++)
		in_terms ^= text[length] == '/';
	return length;
}

struct error *events_parse(const char *text, struct event_specs *events)
{
	size_t before = events->len;

	if (strpbrk(text, "{}"))
		return error_new(EINVAL, "event groups are not supported; leave out the braces");
	while (*(text += strspn(text, SPACE ","))) {
		AUTO_FREE char *one = xstrndup(text, event_length(text));
		struct event_spec event = {};
		struct error *error;

		text += strlen(one);
		error = parse_event(trim(one), &event);
		if (error) {
			free(event.name);
			return error;
		}
		vec_push(events, event);
	}
	if (events->len == before)
		return error_new(EINVAL,
				 "no event is named; --list-events shows what can be sampled");
	return NULL;
}

void events_free(struct event_specs *events)
{
	vec_for_each(event, events)
		free(event->name);
	vec_free(events);
}
