/* SPDX-License-Identifier: GPL-2.0 */
/* The state of --top: top_keys.c changes it, and top_draw.c shows it. */
#ifndef VIEW_TOP_H
#define VIEW_TOP_H

#include "profile/groups.h"
#include "view/annotate_text.h"
#include "view/top_feed.h"
#include "view/top_tally.h"

#define TOP_SEARCH_SIZE 80

enum top_level {
	TOP_OBJECTS,
	TOP_FUNCTIONS,
	TOP_CODE,
	TOP_HELP,
	TOP_LEVELS
};

enum top_order {
	TOP_BY_SELF,
	TOP_BY_TOTAL,
	TOP_BY_NAME,
	TOP_ORDERS
};

/* A line of a list. It points into the tally's profile, so it lasts until the next update. */
struct top_row {
	u32 id; /* in the capture, where IDs last: one of its objects, or of its locations */
	const struct binary *binary;
	const struct function *function; /* NULL for an object */
	struct figures figures;
	const struct object *load; /* of a module, the latest, */
	u32 loads; /* and how many there were */
};

/* What the user has done on one level. */
struct top_place {
	size_t cursor, first; /* lines: the chosen one, and the one at the top of the window */
	bool moved; /* the cursor stays with the row of @id; until then, with the first or hottest */
	u32 id;
	char search[TOP_SEARCH_SIZE];
};

struct top {
	struct report *report;
	struct feed feed;
	struct tally tally;
	struct tally_sum sum; /* that is shown */
	u64 now_ns; /* on the samples' clock */
	struct word_list notes;

	u32 event; /* its ID in the capture */
	bool all; /* samples, and not just the recent ones */
	bool paused;
	enum top_order order;
	enum top_level level, level_behind_help;
	bool in_object; /* the functions are those of the object that is chosen one level up */
	bool searching; /* keys go into the search */
	struct top_place places[TOP_LEVELS];

	/* From the last drawing. */
	VEC(struct top_row) rows;
	VEC(size_t) sampled_lines; /* of code, in order */
	size_t lines, lines_shown;
};

static inline struct top_place *top_place(struct top *top)
{
	return &top->places[top->level];
}

static inline bool top_in_list(const struct top *top)
{
	return top->level == TOP_OBJECTS || top->level == TOP_FUNCTIONS;
}

/* The object and the function that are chosen on their levels. */
static inline u32 top_binary(const struct top *top)
{
	return tally_input(&top->tally)->binary_of[top->places[TOP_OBJECTS].id];
}

static inline const struct function *top_function(const struct top *top)
{
	return tally_function(&top->tally, top->places[TOP_FUNCTIONS].id);
}

/* Renews top->sum, and moves on to the next event that passes --event if @next_event is set. */
void top_sum(struct top *top, bool next_event);

/* False if the key ends the view. */
bool top_take_key(struct top *top, int key);

void top_draw(struct top *top);

/* Each of these writes a level's lines: those that stand still, and those that scroll. */
struct top_text {
	struct page head, body;
};

/* Only the window's rows get written, once top_list() has found them all. */
void top_list(struct top *top);
void top_list_write(struct top *top, struct top_text *text);

/* Returns the hottest line. */
size_t top_code_write(struct top *top, struct top_text *text);

/* "loaded", "unloaded" and the like; @when_ns is 0 if that was before the recording. */
const char *top_load_state(const struct object *module, u64 *when_ns);
struct figure top_moment(const struct top *top, u64 time_ns); /* 0:07, 1:02:03 */

#endif
