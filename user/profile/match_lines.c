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

/* Between two pairs: equal texts in their order or, with @edits, any if there are as many. */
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

static u32 version_span(const struct version *version)
{
	return vec_last(version)->number - version->at->number;
}

static struct version_line *line_at(const struct version *version, u32 distance)
{
	u32 number = version->at->number + distance;
	size_t count = vec_upper_bound(version, number, number);

	return count && version->at[count - 1].number == number ? &version->at[count - 1] : NULL;
}

static int likeness(const struct version_line *line, const struct version_line *other)
{
	return other ? 1 + 2 * (line->size == other->size) : 0;
}

/*
 * Takes it that lines were inserted in one place: those before it keep their distance from the first
 * line, and the rest from the last. The place is where most lines then keep their size.
 */
static void pair_by_distance(struct version *shorter, struct version *longer)
{
	u32 inserted = version_span(longer) - version_span(shorter);
	size_t place = shorter->len, pairs = 0;
	int gain = 0, best_gain = 0;

	for (size_t i = shorter->len; i--;) {
		const struct version_line *line = &shorter->at[i];
		u32 distance = line->number - shorter->at->number;

		gain += likeness(line, line_at(longer, distance + inserted)) -
			likeness(line, line_at(longer, distance));
		if (gain > best_gain) {
			best_gain = gain;
			place = i;
		}
	}
	vec_for_each(line, longer)
		line->pairing = LINE_DISTANCE;
	for (size_t i = 0; i < shorter->len; i++) {
		u32 distance = shorter->at[i].number - shorter->at->number;
		struct version_line *other = line_at(longer, distance + (i < place ? 0 : inserted));

		shorter->at[i].pairing = LINE_DISTANCE;
		if (other) {
			pair(&shorter->at[i], other, LINE_DISTANCE);
			pairs++;
		}
	}
	for (size_t i = 0; !inserted && pairs == max(shorter->len, longer->len) && i < pairs; i++)
		pair(&shorter->at[i], &longer->at[i], LINE_LAYOUT);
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
	else if (version_span(a) <= version_span(b))
		pair_by_distance(a, b);
	else
		pair_by_distance(b, a);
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
