/* SPDX-License-Identifier: GPL-2.0 */
/* Which line of a function's source is which in another version of it. */
#ifndef PROFILE_MATCH_LINES_H
#define PROFILE_MATCH_LINES_H

#include "base/core.h"

/* From the surest to the least sure. */
enum line_pairing {
	LINE_UNPAIRED,
	LINE_TEXT, /* the same text */
	LINE_LAYOUT, /* no text, but all the function's lines are as far from its first as they were */
	LINE_EDITED, /* other text between the same neighbours */
	LINE_REPEATED, /* the same text, which one version has more often than the other */
	LINE_DISTANCE, /* no text, and as far from the first line or from the last */
};

struct version_line {
	u32 number;
	u32 size; /* bytes of code, with what was inlined there */
	const char *text; /* NULL if not known */
	enum line_pairing pairing;
	struct version_line *partner;
};

/* The lines that have code, in order and each once; at least one. */
struct version {
	struct version_line *at;
	size_t len;
};

/* Sets the pairing and partner of every line. Without text, to have no partner is unsure too. */
void versions_pair(struct version *a, struct version *b);

static inline bool line_pairing_is_sure(enum line_pairing pairing)
{
	return pairing < LINE_REPEATED;
}

/* "text", "layout", "edited", "repeated" or "distance"; NULL if unpaired. */
const char *line_pairing_name(enum line_pairing pairing);

#endif
