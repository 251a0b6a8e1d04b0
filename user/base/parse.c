// SPDX-License-Identifier: GPL-2.0
#include "base/parse.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

#define SPACE " \t\r\n"

struct unit {
	const char *suffix;
	u64 factor;
};

static const char *skip_space(const char *text)
{
	return text + strspn(text, SPACE);
}

/* @units ends with the entry for a bare number. */
static struct error *parse_scaled(const char *text, const struct unit *units, const char *wanted,
				  u64 *result)
{
	const char *digits = skip_space(text), *suffix;
	char *end;
	long double value = strtold(digits, &end);
	size_t length;

	suffix = skip_space(end);
	length = strcspn(suffix, SPACE);
	if (end == digits || !(isdigit((u8)*digits) || *digits == '.') ||
	    *skip_space(suffix + length))
		return error_new(EINVAL, "'%s' is not %s", text, wanted);
	while (strlen(units->suffix) != length || strncasecmp(units->suffix, suffix, length) != 0)
		if (!*units++->suffix)
			return error_new(EINVAL, "'%s' is not %s", text, wanted);

	/* "1.000" is one to some people and a thousand to others. */
	if (units->factor == 1 && memchr(digits, '.', end - digits) && !strpbrk(digits, "eE"))
		return error_new(EINVAL, "'%s' has a fraction; give a whole number", text);
	value = value * units->factor + 0.5L;
	if (value >= (long double)INT64_MAX)
		return error_new(ERANGE, "'%s' is too large; give a smaller value", text);
	*result = value;
	return NULL;
}

struct error *parse_count(const char *text, u64 *count)
{
	static const struct unit units[] = {
		{ "k", 1000 }, { "m", 1000000 }, { "g", 1000000000 },
		{ "hz", 1 },   { "khz", 1000 },	 { "", 1 },
	};

	return parse_scaled(text, units, "a number; write it like 4000 or 4k", count);
}

struct error *parse_size(const char *text, u64 bare_unit, u64 *bytes)
{
	const struct unit units[] = {
		{ "b", 1 },	   { "k", 1 << 10 },   { "kb", 1 << 10 },  { "kib", 1 << 10 },
		{ "m", 1 << 20 },  { "mb", 1 << 20 },  { "mib", 1 << 20 }, { "g", 1 << 30 },
		{ "gb", 1 << 30 }, { "gib", 1 << 30 }, { "", bare_unit },
	};

	return parse_scaled(text, units, "a size; write it like 512K or 4M", bytes);
}

struct error *parse_duration(const char *text, u64 *ns)
{
	static const struct unit units[] = {
		{ "ns", 1 },
		{ "us", 1000 },
		{ "ms", NSEC_PER_MSEC },
		{ "s", NSEC_PER_SEC },
		{ "sec", NSEC_PER_SEC },
		{ "m", 60 * NSEC_PER_SEC },
		{ "min", 60 * NSEC_PER_SEC },
		{ "h", 3600 * NSEC_PER_SEC },
		{ "", NSEC_PER_SEC },
	};

	return parse_scaled(text, units, "a time; write it like 10, 0.5 or 250ms", ns);
}

static int number_compare(const void *a, const void *b)
{
	return COMPARE(*(const u32 *)a, *(const u32 *)b);
}

void number_list_sort(struct number_list *list)
{
	size_t kept = 0;

	vec_sort(list, number_compare);
	for (size_t i = 0; i < list->len; i++)
		if (!kept || list->at[kept - 1] != list->at[i])
			list->at[kept++] = list->at[i];
	list->len = kept;
}

bool number_list_has(const struct number_list *list, u32 number)
{
	return list->len && bsearch(&number, list->at, list->len, sizeof(number), number_compare);
}

static bool take_number(const char **text, u64 *number)
{
	char *end;

	*text = skip_space(*text);
	if (!isdigit((u8)(*text)[0]))
		return false;
	*number = strtoull(*text, &end, 10);
	*text = skip_space(end);
	return true;
}

struct error *parse_number_list(const char *text, u32 highest, struct number_list *list)
{
	const char *at = text;

	do {
		u64 first = 0, last = 0;
		bool valid = take_number(&at, &first);

		last = first;
		if (valid && *at == '-') {
			at++;
			valid = take_number(&at, &last) && first <= last;
		}
		if (!valid)
			return error_new(EINVAL, "'%s' is not a list; write it like 0,2-3", text);
		if (last > highest)
			return error_new(ERANGE, "'%s' goes beyond %u; give smaller numbers", text,
					 highest);
		while (first <= last)
			vec_push(list, first++);
		at = skip_space(at + (*at == ','));
	} while (*at);

	number_list_sort(list);
	return NULL;
}

struct error *parse_percent(const char *text, double highest, double *percent)
{
	char *end;
	const char *rest;

	*percent = strtod(text, &end);
	rest = skip_space(end);
	rest += *rest == '%';
	if (end == text || *skip_space(rest) || !(*percent >= 0 && *percent <= highest))
		return error_new(EINVAL, "'%s' is not a percentage; write it like 2 or 0.5", text);
	return NULL;
}
