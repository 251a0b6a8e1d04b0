// SPDX-License-Identifier: GPL-2.0
#include "profile/address_query.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>

#include "base/text.h"

#define SPACE " \t\r\n\v\f"
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define BUILD_ID_DIGITS 40
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* The end of a hexadecimal number of up to 64 bits, or NULL. */
static const char *take_hex(const char *text, u64 *value)
{
	size_t digits;

	text += strncasecmp(text, "0x", 2) ? 0 : 2;
	digits = strspn(text, HEX_DIGITS);
	if (!digits || digits - strspn(text, "0") > 16)
		return NULL;
	*value = strtoull(text, NULL, 16);
	return text + digits;
}

static bool is_hex(const char *text, u64 *value)
{
	const char *end = take_hex(text, value);

	return end && !*end;
}

/* Drops the punctuation around a word, but not a C++ name's own. */
static char *unwrap(char *word)
{
	size_t length;

	word += strspn(word, "([<\"'`");
	for (length = strlen(word); length; word[--length] = '\0') {
		char last = word[length - 1];

		if (!strchr(")]>\"'`,;:.", last) || (last == ')' && strchr(word, '(')) ||
		    (last == '>' && strchr(word, '<')))
			break;
	}
	return word;
}

/* "+0x1c" or "+0x1c/0x80" at the end. As in C and gdb, an offset without 0x is decimal. */
static bool cut_offset(char *word, struct address_query *query)
{
	char *plus = strrchr(word, '+'), *end;
	const char *rest;

	if (!plus || !isdigit((u8)plus[1]))
		return false;
	if (strncasecmp(plus + 1, "0x", 2)) {
		query->number = strtoull(plus + 1, &end, 10);
		rest = end;
	} else {
		rest = take_hex(plus + 1, &query->number);
	}
	if (!rest || (*rest && !(*rest == '/' && is_hex(rest + 1, &query->size))))
		return false;
	*plus = '\0';
	return true;
}

/* "xfs:probe", but neither C++'s "::" nor the code segment in x86's "RIP: 0010:probe". */
static char *cut_object(char *word, struct address_query *query)
{
	char *colon = strchr(word, ':');

	if (!colon || colon[1] == ':')
		return word;
	*colon = '\0';
	if (strlen(word) != 4 || strspn(word, "0123456789") != 4)
		query->object = word;
	return unwrap(colon + 1);
}

static struct address_query parse_word(struct address_queries *queries, const char *word)
{
	char *text = unwrap(arena_strdup(&queries->strings, word));
	struct address_query query = { .text = arena_strdup(&queries->strings, text) };
	bool has_offset = cut_offset(text, &query);
	u64 number;

	text = cut_object(text, &query);
	if (!is_hex(text, &number) || (has_offset && !isdigit((u8)*text) && strlen(text) < 8)) {
		query.name = text;
		return query;
	}
	query.number += number;
	query.maybe_name = !has_offset && !strpbrk(text, "0123456789");
	return query;
}

/* The log's "[  12.345678]", "[ T123]" and "[Mon Jan  1 ...]" that start a line. */
static char *skip_log_prefix(char *line)
{
	for (;;) {
		char *end;

		line += strspn(line, SPACE);
		end = strchr(line, ']');
		if (*line != '[' || line[1] == '<' || !end ||
		    (strcspn(line, " .") > (size_t)(end - line) && line[1] != 'T'))
			return line;
		line = end + 1;
	}
}

static bool is_trace_heading(const char *line)
{
	return !strncasecmp(line, "Call Trace:", strlen("Call Trace:")) ||
	       text_has_prefix(line, "---[") || text_has_prefix(line, "</") ||
	       text_has_prefix(line, "<TASK>") || text_has_prefix(line, "<IRQ>") ||
	       text_has_prefix(line, "<NMI>");
}

static void blank_out(char *line, const char *bytes)
{
	for (char *found = line; (found = strstr(found, bytes));)
		memset(found, ' ', strlen(bytes));
}

/* Debuggers write "probe + 28". */
static void close_up_offsets(char *line)
{
	for (char *gap = line; (gap = strstr(gap, " + ")); gap++)
		if (isdigit((u8)gap[3])) {
			*gap = '+';
			memmove(gap + 1, gap + 3, strlen(gap + 3) + 1);
		}
}

/*
 * "[xfs]", or "[xfs 1f0c...]" with the build ID, which tells a trace of another build. The kernel
 * fills a short or missing ID up with zeros. @rest is the line after @word.
 */
static const char *module_of(struct address_queries *queries, const char *name, const char *word,
			     char **rest)
{
	const char *id = *rest;
	AUTO_FREE char *build = NULL;

	if (strchr(word, ']') || strspn(id, HEX_DIGITS) != BUILD_ID_DIGITS)
		return name;
	*rest += BUILD_ID_DIGITS;
	if (strspn(id, "0") == BUILD_ID_DIGITS)
		return name;
	build = xasprintf("%s@%.16s", name, id);
	return arena_strdup(&queries->strings, build);
}

/* How much a word looks like the address that a line is about. The best of a line count. */
static int rank_of(const char *word, const struct address_query *query)
{
	if (query->name && query->size)
		return 2;
	/* A label such as "RIP:", or perf script's "([kernel.kallsyms])" and "(/bin/sh)". */
	if (query->name && (text_has_suffix(word, ":") || text_has_prefix(word, "([") ||
			    text_has_prefix(word, "(/")))
		return -1;
	return !query->name && strstr(word, "[<") ? 1 : 0;
}

static void add_line(struct address_queries *queries, char *line)
{
	size_t first = queries->list.len;
	struct address_query *last = NULL;
	char *start, *rest;
	int best = INT_MIN;

	blank_out(line, BYTE_ORDER_MARK);
	blank_out(line, NO_BREAK_SPACE);
	close_up_offsets(line);
	start = skip_log_prefix(line);
	if (is_trace_heading(start))
		return;
	for (char *word = strtok_r(start, SPACE ",", &rest); word;
	     word = strtok_r(NULL, SPACE ",", &rest)) {
		struct address_query query = parse_word(queries, word);
		int rank = rank_of(word, &query);

		if (last && last->name && word[0] == '[' && word[1] != '<') {
			last->object = module_of(queries, query.text, word, &rest);
			last = NULL;
			continue;
		}
		/* The letter between address and name, in kallsyms and nm. */
		if (last && !last->name && strchr("tTwW", word[0]) && !word[1])
			continue;
		last = NULL;
		if (rank < best || !*query.text || !strcmp(query.text, "?"))
			continue;
		if (rank > best)
			queries->list.len = first;
		best = rank;
		vec_push(&queries->list, query);
		last = vec_last(&queries->list);
	}
}

void address_queries_add(struct address_queries *queries, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);

	for (char *rest = copy; rest;)
		add_line(queries, strsep(&rest, "\r\n"));
}

void address_queries_free(struct address_queries *queries)
{
	vec_free(&queries->list);
	arena_free(&queries->strings);
}
