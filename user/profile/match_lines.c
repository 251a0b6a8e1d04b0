// SPDX-License-Identifier: GPL-2.0
/* Pairing by text is Heckel's: lines that occur once in each version, and then their neighbours. */
#include "profile/match_lines.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/intern.h"

struct text_use {
	u32 count[2];
	struct version_line *last[2];
};

struct pairer {
	struct version *version[2];
	u32 *text_of[2]; /* by line: an index into @uses */
	VEC(struct text_use) uses;
};

static void pair(struct version_line *a, struct version_line *b, enum line_pairing pairing)
{
	a->partner = b;
	b->partner = a;
	a->pairing = b->pairing = pairing;
}

/* Indentation and other spacing do not count. */
static void index_texts(struct pairer *pairer)
{
	CLEANUP(intern_free) struct intern texts = {};
	AUTO_BUFFER bare = {};

	vec_extend(&pairer->uses, 1);
	for (int which = 0; which < 2; which++)
		vec_for_each(line, pairer->version[which]) {
			u32 text;

			bare.len = 0;
			vec_push(&bare, ' ');
			for (const char *letter = line->text; *letter; letter++)
				if (!isspace((u8)*letter))
					vec_push(&bare, *letter);
			text = intern_bytes(&texts, bare.at, bare.len);
			if (text == pairer->uses.len)
				vec_extend(&pairer->uses, 1);
			pairer->text_of[which][line - pairer->version[which]->at] = text;
			pairer->uses.at[text].count[which]++;
			pairer->uses.at[text].last[which] = line;
		}
}

/* Pairs two lines by their indexes, if both are there, are free, and have the same text. */
static bool pair_equal(const struct pairer *pairer, size_t i, size_t j)
{
	struct version *a = pairer->version[0], *b = pairer->version[1];
	const struct text_use *use;

	if (i >= a->len || j >= b->len || a->at[i].partner || b->at[j].partner ||
	    pairer->text_of[0][i] != pairer->text_of[1][j])
		return false;
	use = &pairer->uses.at[pairer->text_of[0][i]];
	pair(&a->at[i], &b->at[j], use->count[0] == use->count[1] ? LINE_TEXT : LINE_REPEATED);
	return true;
}

static void pair_neighbours(const struct pairer *pairer)
{
	struct version *a = pairer->version[0], *b = pairer->version[1];

	for (size_t i = 0; i < a->len; i++)
		if (a->at[i].partner)
			pair_equal(pairer, i + 1, a->at[i].partner - b->at + 1);
	for (size_t i = a->len; i--;)
		if (a->at[i].partner)
			pair_equal(pairer, i - 1, a->at[i].partner - b->at - 1);
}

/* Between two pairs: equal texts in their order, and then again what those leave between them. */
static void pair_gap(const struct pairer *pairer, size_t i, size_t i_end, size_t j, size_t j_end,
		     bool edits)
{
	if (edits) {
		for (; i_end - i == j_end - j && i < i_end; i++, j++)
			pair(&pairer->version[0]->at[i], &pairer->version[1]->at[j], LINE_EDITED);
		return;
	}
	for (; i < i_end; i++)
		for (size_t candidate = j; candidate < j_end; candidate++)
			if (pair_equal(pairer, i, candidate)) {
				j = candidate + 1;
				break;
			}
}

static void pair_gaps(const struct pairer *pairer, bool edits)
{
	struct version *a = pairer->version[0], *b = pairer->version[1];

	for (size_t i = 0, i_end; i < a->len; i = i_end + 1) {
		size_t j = i ? a->at[i - 1].partner - b->at + 1 : 0, j_end = j;

		for (i_end = i; i_end < a->len && !a->at[i_end].partner;)
			i_end++;
		while (j_end < b->len && !b->at[j_end].partner)
			j_end++;
		if (i_end < a->len ? a->at[i_end].partner == b->at + j_end : j_end == b->len)
			pair_gap(pairer, i, i_end, j, j_end, edits);
	}
}

static void pair_by_text(struct version *a, struct version *b)
{
	AUTO_FREE u32 *texts = xcalloc(a->len + b->len, sizeof(*texts));
	struct pairer pairer = { { a, b }, { texts, texts + a->len } };

	index_texts(&pairer);
	vec_for_each(use, &pairer.uses)
		if (use->count[0] == 1 && use->count[1] == 1)
			pair(use->last[0], use->last[1], LINE_TEXT);
	pair_neighbours(&pairer);
	pair_gaps(&pairer, false);
	pair_gaps(&pairer, true);
	vec_free(&pairer.uses);
}

static void pair_by_distance(struct version *a, struct version *b)
{
	size_t pairs = 0;

	for (size_t i = 0, j = 0; i < a->len && j < b->len;) {
		int order =
			COMPARE(a->at[i].number - a->at->number, b->at[j].number - b->at->number);

		if (!order) {
			pair(&a->at[i], &b->at[j], LINE_DISTANCE);
			pairs++;
		}
		i += order <= 0;
		j += order >= 0;
	}
	for (size_t i = 0; pairs == a->len && pairs == b->len && i < pairs; i++)
		pair(&a->at[i], &b->at[i], LINE_LAYOUT);
}

/* Returns whether all lines have their text. */
static bool version_reset(struct version *version)
{
	bool has_text = true;

	vec_for_each(line, version) {
		line->partner = NULL;
		line->pairing = LINE_UNPAIRED;
		has_text &= line->text != NULL;
	}
	return has_text;
}

void versions_pair(struct version *a, struct version *b)
{
	bool a_has_text = version_reset(a), b_has_text = version_reset(b);

	if (a_has_text && b_has_text)
		pair_by_text(a, b);
	else
		pair_by_distance(a, b);
}

const char *line_pairing_name(enum line_pairing pairing)
{
	static const char *const names[] = {
		[LINE_TEXT] = "text",	      [LINE_LAYOUT] = "layout",
		[LINE_EDITED] = "edited",     [LINE_REPEATED] = "repeated",
		[LINE_DISTANCE] = "distance",
	};

	return names[pairing];
}
