// SPDX-License-Identifier: GPL-2.0
#include "base/spelling.h"

#include <ctype.h>
#include <string.h>

#define NAME_LIMIT 128
#define EDITS_LIMIT ((size_t)3)

/* Levenshtein's, keeping one row of the table. */
static size_t edit_distance(const char *from, const char *to, size_t to_length)
{
	size_t row[NAME_LIMIT + 1];

	for (size_t j = 0; j <= to_length; j++)
		row[j] = j;
	for (; *from; from++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= to_length; j++) {
			size_t replace = diagonal + (tolower((u8)*from) != tolower((u8)to[j - 1]));
			size_t insert_or_drop = min(row[j], row[j - 1]) + 1;

			diagonal = row[j];
			row[j] = min(replace, insert_or_drop);
		}
	}
	return row[to_length];
}

bool suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
	size_t typed_length = strlen(suggestion->typed), length = strlen(candidate);
	size_t allowed = min((typed_length + 1) / 3, EDITS_LIMIT), distance;

	if (length > NAME_LIMIT || length > typed_length + allowed ||
	    typed_length > length + allowed)
		return false;
	distance = edit_distance(suggestion->typed, candidate, length);
	if (distance > allowed || (suggestion->best && distance >= suggestion->distance))
		return false;
	suggestion->best = candidate;
	suggestion->distance = distance;
	return true;
}
