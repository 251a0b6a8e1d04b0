// SPDX-License-Identifier: GPL-2.0
#include "profile/suggest.h"

#include "base/buffer.h"
#include "base/spelling.h"

#define PART_MIN 3 /* shorter words are part of too many names */
#define PART_DISTANCE 4 /* beyond any slip of the finger */

/* Two neighbours in the wrong order count as two edits, which is too many for a short name. */
static bool is_transposed(const char *word, const char *name)
{
	for (; *word && *word == *name; word++)
		name++;
	return *word && *name && word[0] == name[1] && word[1] == name[0] &&
	       !strcmp(word + 2, name + 2);
}

/* SIZE_MAX if @name is not worth suggesting. */
static size_t nearness(const char *word, const char *name)
{
	size_t shorter = min(strlen(word), strlen(name)), longer = max(strlen(word), strlen(name));
	struct suggestion slip = { .typed = word };

	if (is_transposed(word, name))
		return 1;
	if (suggestion_offer(&slip, name))
		return slip.distance;
	if (shorter >= PART_MIN && (strcasestr(name, word) || strcasestr(word, name)))
		return PART_DISTANCE + longer - shorter;
	return SIZE_MAX;
}

void suggestions_offer(struct suggestions *near, const char *name)
{
	size_t distance = name ? nearness(near->word, name) : SIZE_MAX, place = 0;

	if (distance == SIZE_MAX)
		return;
	for (; place < near->len; place++) {
		int order = COMPARE(distance, near->best[place].distance) ?:
				    strcmp(name, near->best[place].name);

		if (!order)
			return;
		if (order < 0)
			break;
	}
	if (place == ARRAY_SIZE(near->best))
		return;
	near->len = min(near->len + 1, ARRAY_SIZE(near->best));
	memmove(&near->best[place + 1], &near->best[place],
		(near->len - place - 1) * sizeof(near->best[0]));
	near->best[place].name = name;
	near->best[place].distance = distance;
}

struct error *suggestions_remedy(const struct suggestions *near, struct error *error,
				 const char *otherwise)
{
	AUTO_BUFFER names = {};

	if (!near->len)
		return error_remedy(error, "%s", otherwise);
	for (size_t i = 0; i < near->len; i++) {
		const char *separator = i + 1 < near->len ? ", " : " or ";

		if (i)
			buffer_put(&names, separator, strlen(separator));
		buffer_put(&names, near->best[i].name, strlen(near->best[i].name));
	}
	return error_remedy(error, "did you mean %.*s?", (int)names.len, (char *)names.at);
}
