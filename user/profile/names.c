// SPDX-License-Identifier: GPL-2.0
#include "profile/names.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <strings.h>

#include "base/text.h"

#define COMM_LENGTH 15 /* the kernel cuts a task's name here */
#define BARE_BUILD_ID_MIN 8
#define CANDIDATES_SHOWN 8

static bool word_matches(const char *word, const char *name, int flags)
{
	if (!name)
		return false;
	if (!(flags & FNM_CASEFOLD ? strcasecmp : strcmp)(word, name))
		return true;
	return strpbrk(word, "*?") && !fnmatch(word, name, flags | FNM_NOESCAPE);
}

bool comm_matches(const char *word, const char *comm)
{
	return word_matches(word, comm, 0) ||
	       (comm && strlen(comm) == COMM_LENGTH && text_has_prefix(word, comm));
}

bool event_matches(const char *word, const char *name)
{
	return word_matches(word, name, FNM_CASEFOLD);
}

static bool build_id_begins(const char *build_id, const char *digits, size_t at_least)
{
	digits += strncasecmp(digits, "0x", 2) ? 0 : 2;
	return build_id && strlen(digits) >= at_least &&
	       !strncasecmp(build_id, digits, strlen(digits));
}

static char *module_spelling(const char *word)
{
	static const char *const suffixes[] = { ".gz", ".xz", ".zst", ".ko" };
	char *name = xstrdup(word);

	array_for_each(suffix, suffixes)
		if (text_has_suffix(name, *suffix))
			name[strlen(name) - strlen(*suffix)] = '\0';
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static bool binary_has_name(const struct binary *binary, const char *word)
{
	const char *last_part = basename(word);
	size_t length = strlen(word);

	if (word_matches(word, binary->name, 0) || word_matches(word, binary->object->path, 0))
		return true;
	if (word[0] == '[' && word[length - 1] == ']') {
		AUTO_FREE char *inside = xstrndup(word + 1, length - 2);

		return inside[0] != '[' && binary_has_name(binary, inside);
	}
	if (binary->object->kind == OBJECT_KERNEL)
		return !strcasecmp(word, "kernel") || !strcmp(word, "kernel.kallsyms") ||
		       !strcasecmp(last_part, "vmlinux");
	if (binary->object->kind == OBJECT_MODULE) {
		AUTO_FREE char *typed = module_spelling(last_part);
		AUTO_FREE char *name = module_spelling(binary->name);

		return word_matches(typed, name, FNM_CASEFOLD);
	}
	if (binary->name[0] == '[')
		return !strncmp(binary->name + 1, word, length) &&
		       !strcmp(binary->name + 1 + length, "]");
	/* "libc" and "libc.so" for libc.so.6 */
	length = strlen(last_part);
	return !strncmp(binary->name, last_part, length) &&
	       (!binary->name[length] ||
		(binary->name[length] == '.' && strstr(binary->name, ".so")));
}

bool binary_matches(const char *word, const struct binary *binary)
{
	const char *at = strrchr(word, '@');
	AUTO_FREE char *name = at ? xstrndup(word, at - word) : NULL;

	if (!binary->name)
		return false;
	return !strcmp(word, binary->label) || binary_has_name(binary, word) ||
	       build_id_begins(binary->build_id, word, BARE_BUILD_ID_MIN) ||
	       (at && build_id_begins(binary->build_id, at + 1, 1) &&
		binary_has_name(binary, name));
}

/* A function's name, taken apart. */
struct query {
	char *text; /* holds the parts */
	const char *object; /* or NULL */
	char *whole_name; /* all that follows the object */
	const char *name;
	const char *qualifier; /* after an '@', or NULL */
};

static void query_free(struct query *query)
{
	free(query->text);
	free(query->whole_name);
}

/* The first colon that is not C++'s "::" or "[abi:tag]". */
static char *object_separator(char *text)
{
	char *colon = strchr(text, ':'), *bracket = strchr(text + 1, '[');

	return colon && colon[1] != ':' && (!bracket || bracket > colon) ? colon : NULL;
}

static struct query query_parse(const char *word)
{
	struct query query = { .text = xstrdup(word) };
	char *name = query.text, *module = strstr(name, " ["), *cut;

	if (module && text_has_suffix(module, "]")) {
		*module = '\0';
		query.object = module + 1;
	} else if (*name && (cut = object_separator(name))) {
		*cut = '\0';
		query.object = name;
		name = cut + 1 + strspn(cut + 1, " ");
	}
	query.whole_name = xstrdup(name);
	if ((cut = strrchr(name, '@'))) {
		*cut = '\0';
		query.qualifier = cut + 1;
	} else if ((cut = strcasestr(name, "+0x"))) {
		*cut = '\0';
	} else if (text_has_suffix(name, "()")) {
		name[strlen(name) - 2] = '\0';
	}
	query.name = name;
	return query;
}

static bool qualifier_matches(const struct profile *profile, const struct function *function,
			      const char *qualifier)
{
	const char *plus = strrchr(qualifier, '+'), *digits = plus ? plus + 1 : qualifier;
	char *end;
	u64 number = strtoull(digits, &end, 16), vma;

	if (function->file && !strcmp(basename(function->file), basename(qualifier)))
		return true;
	if (!isxdigit((u8)*digits) || *end)
		return false;
	if (!plus)
		return function_vma(profile, function, function->offset, &vma) && vma == number;
	return function->offset == number &&
	       strlen(function->section ?: "") == (size_t)(plus - qualifier) &&
	       text_has_prefix(qualifier, function->section ?: "");
}

enum closeness {
	NO_MATCH,
	RELATED,
	SAME_NAME,
	SAME_LABEL
};

/* Related are a clone, "probe.isra.0", and a template's instance, "ns::run<int>". */
static enum closeness name_closeness(const struct function *function, const char *name)
{
	if (word_matches(name, function->name, 0) || word_matches(name, function->raw_name, 0))
		return SAME_NAME;
	if (!*name || !text_has_prefix(function->name, name))
		return NO_MATCH;
	return strchr(".<[@", function->name[strlen(name)]) ? RELATED : NO_MATCH;
}

/* Comes before taking a word apart: names such as "memcpy@plt" only look as if they had parts. */
static enum closeness spells(const struct function *function, const char *word)
{
	if (!text_compare(word, function->name))
		return SAME_NAME;
	return strcmp(word, function->label) ? NO_MATCH : SAME_LABEL;
}

static bool *mark_binaries(const struct profile *profile, const char *word)
{
	bool *marks = xcalloc(profile->binaries.len, sizeof(*marks));

	for (size_t i = 0; i < profile->binaries.len; i++)
		marks[i] = !word || binary_matches(word, &profile->binaries.at[i]);
	return marks;
}

static bool mark_by_function(const struct profile *profile, const char *word, bool *marks)
{
	CLEANUP(query_free) struct query query = query_parse(word);
	AUTO_FREE bool *in_object = mark_binaries(profile, query.object);
	AUTO_FREE u8 *closeness = xcalloc(profile->functions.len, sizeof(*closeness));
	u8 best = NO_MATCH;

	for (size_t i = 1; i < profile->functions.len; i++) {
		const struct function *function = &profile->functions.at[i];

		if (spells(function, word))
			closeness[i] = spells(function, word);
		else if (!in_object[function->binary])
			continue;
		else if (spells(function, query.whole_name))
			closeness[i] = spells(function, query.whole_name);
		else if (function->name && (!query.qualifier ||
					    qualifier_matches(profile, function, query.qualifier)))
			closeness[i] = name_closeness(function, query.name);
		best = max(best, closeness[i]);
	}
	for (size_t i = 0; best && i < profile->functions.len; i++)
		marks[i] |= closeness[i] == best;
	return best;
}

static bool mark_by_object(const struct profile *profile, const char *word, bool *marks)
{
	AUTO_FREE bool *in_object = mark_binaries(profile, word);

	for (size_t i = 0; i < profile->functions.len; i++)
		marks[i] |= in_object[profile->functions.at[i].binary];
	return memchr(in_object, true, profile->binaries.len);
}

bool names_mark(const struct profile *profile, const char *word, enum name_kinds kinds, bool *marks)
{
	bool object = kinds & NAME_OBJECT && mark_by_object(profile, word, marks);
	bool function = kinds & NAME_FUNCTION && mark_by_function(profile, word, marks);

	return object || function;
}

/* "; pick one of xfs:probe, ext4:probe@pci.c" */
static struct error *offer_candidates(const struct profile *profile, const bool *marks,
				      struct error *error)
{
	AUTO_FREE char *list = NULL;
	size_t count = 0;

	for (size_t i = 0; i < profile->functions.len; i++) {
		const struct function *function = &profile->functions.at[i];
		AUTO_FREE char *earlier = NULL;

		if (!marks[i] || ++count > CANDIDATES_SHOWN)
			continue;
		earlier = steal(list);
		list = xasprintf("%s%s%s%s%s", earlier ?: "", earlier ? ", " : "",
				 function->symbol ? function_binary(profile, function)->label : "",
				 function->symbol ? ":" : "", function->label);
	}
	if (count > CANDIDATES_SHOWN)
		return error_remedy(error, "pick one of %s and %zu more", list,
				    count - CANDIDATES_SHOWN);
	return error_remedy(error, count > 1 ? "pick one of %s" : "did you mean %s?", list);
}

struct error *names_unknown(const struct profile *profile, const char *word, enum name_kinds kinds)
{
	CLEANUP(query_free) struct query query = query_parse(word);
	AUTO_FREE bool *marks = xcalloc(profile->functions.len, sizeof(*marks));
	AUTO_FREE char *module = module_spelling(basename(word));
	struct suggestions near = { .word = kinds == NAME_OBJECT ? module : query.name };
	struct error *error;

	if (kinds == NAME_OBJECT)
		error = error_new(ENOENT, "the capture has no module or object '%s'", word);
	else
		error = error_new(ENOENT, "no sample has %s '%s' on its stack",
				  kinds & NAME_OBJECT ? "an object or function" : "a function",
				  word);
	/* The name is right, and its object or file is not. */
	if (kinds & NAME_FUNCTION && mark_by_function(profile, query.name, marks))
		return offer_candidates(profile, marks, error);
	if (kinds & NAME_OBJECT)
		vec_for_each(binary, &profile->binaries)
			suggestions_offer(&near, binary->label);
	if (kinds & NAME_FUNCTION)
		vec_for_each(function, &profile->functions)
			suggestions_offer(&near, function->name);
	return suggestions_remedy(&near, error,
				  kinds == NAME_OBJECT ?
					  "-s object lists those with samples" :
					  "--functions lists those that were sampled");
}

struct error *names_find_function(const struct profile *profile, const char *word, u32 *function)
{
	AUTO_FREE bool *marks = xcalloc(profile->functions.len, sizeof(*marks));
	size_t count = 0, selected = 0;

	if (!mark_by_function(profile, word, marks))
		return names_unknown(profile, word, NAME_FUNCTION);
	for (u32 i = 0; i < profile->functions.len; i++) {
		if (!marks[i])
			continue;
		count++;
		selected += profile->functions.at[i].selected;
		if (count == 1 || profile->functions.at[i].selected)
			*function = i;
	}
	if (count == 1 || selected == 1)
		return NULL;
	return offer_candidates(profile, marks,
				error_new(ENOTUNIQ, "%zu functions are called '%s'", count, word));
}
