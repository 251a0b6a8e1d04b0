// SPDX-License-Identifier: GPL-2.0
/* A version is written as a letter for each line's text, and a space for a line without code. */
#include <ctype.h>

#include "base/vec.h"
#include "lib/ktap.h"
#include "profile/match_lines.h"

#define LINES_MAX 64

struct listing {
	struct version_line lines[LINES_MAX];
	char texts[LINES_MAX][3];
	struct version version;
};

/* A capital is the same text, indented. Each text has code of its own size. */
static void listing_fill(struct listing *listing, const char *letters, u32 first, bool has_text)
{
	*listing = (struct listing){ .version = { listing->lines } };
	for (u32 i = 0; letters[i]; i++) {
		char *text = listing->texts[i];

		if (letters[i] == ' ')
			continue;
		sprintf(text, isupper(letters[i]) ? " %c" : "%c", tolower(letters[i]));
		listing->lines[listing->version.len++] =
			(struct version_line){ first + i, tolower(letters[i]),
					       has_text ? text : NULL };
	}
}

/* For each line of @old, its partner's place in @new, and then how they were paired. */
static const char *pairs(const char *old, const char *new, bool has_text)
{
	static char result[4 * LINES_MAX];
	struct listing a, b;
	char *end = result;

	listing_fill(&a, old, 10, true);
	listing_fill(&b, new, 500, has_text);
	versions_pair(&a.version, &b.version);
	vec_for_each(line, &a.version)
		end += line->partner ? sprintf(end, "%u%c ", line->partner->number - 500,
					       *line_pairing_name(line->pairing)) :
				       sprintf(end, "- ");
	end[-1] = '\0';
	return result;
}

static void text_is_followed(void)
{
	CHECK_STR(pairs("abc", "axyBc", true), "0t 3t 4t");
	CHECK_STR(pairs("abcd", "acbd", true), "0t 2t 1t 3t");
	CHECK_STR(pairs("abc", "ac", true), "0t - 1t");
}

static void repeated_text_goes_by_its_neighbours(void)
{
	CHECK_STR(pairs("axbx", "aqxbx", true), "0t 2t 3t 4t");
	CHECK_STR(pairs("axb", "xqaxb", true), "2t 3r 4t");
	CHECK_STR(pairs("xx", "xx", true), "0t 1t");
}

static void an_edit_is_paired_only_if_nothing_else_could_be(void)
{
	CHECK_STR(pairs("abc", "qaxc", true), "1t 2e 3t");
	CHECK_STR(pairs("abc", "axyc", true), "0t - 3t");
}

static void without_text_distances_count(void)
{
	CHECK_STR(pairs("ab c", "ax c", false), "0l 1l 3l");
	CHECK_STR(pairs("abcd", "abcdx", false), "0d 1d 2d 3d");
	CHECK_STR(pairs("abcd", "abxycd", false), "0d 1d 4d 5d");
	CHECK_STR(pairs("abxycd", "abcd", false), "0d 1d - - 2d 3d");
}

static void pairs_are_mutual_and_survive_insertions(void)
{
	for (int trial = 0; trial < 2000; trial++) {
		char old[LINES_MAX] = {}, new[LINES_MAX] = {};
		size_t length = 1 + ktap_random(20), used = 0, moved_to[LINES_MAX];
		struct listing a, b;

		for (size_t i = 0; i < length; i++) {
			if (!ktap_random(4))
				new[used++] = 'z';
			moved_to[i] = used;
			new[used++] = old[i] = (char)('a' + ktap_random(12));
		}
		listing_fill(&a, old, 0, true);
		listing_fill(&b, new, 0, true);
		versions_pair(&a.version, &b.version);
		vec_for_each(line, &a.version)
			CHECK_THAT(line->partner && line->partner->partner == line &&
					   line->partner->number == moved_to[line->number],
				   "line %u of %s in %s", line->number, old, new);
	}
}

int main(void)
{
	return KTAP_RUN(KTAP_TEST(text_is_followed),
			KTAP_TEST(repeated_text_goes_by_its_neighbours),
			KTAP_TEST(an_edit_is_paired_only_if_nothing_else_could_be),
			KTAP_TEST(without_text_distances_count),
			KTAP_TEST(pairs_are_mutual_and_survive_insertions));
}
