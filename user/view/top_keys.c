// SPDX-License-Identifier: GPL-2.0
#include "view/top.h"
#include "view/top_screen.h"

#define CONTROL(letter) ((letter) - 'A' + 1)

static void move_to(struct top *top, s64 line)
{
	struct top_place *place = top_place(top);

	if (!top->lines)
		return;
	place->cursor = min((size_t)max(line, 0), top->lines - 1);
	/* At the head of a list, the cursor stays with whatever leads. */
	place->moved = place->cursor || !top_in_list(top);
	if (top_in_list(top))
		place->id = top->rows.at[place->cursor].id;
}

static void scroll_by(struct top *top, s64 lines)
{
	struct top_place *place = top_place(top);

	place->first = max((s64)place->first + lines, 0);
	move_to(top, (s64)place->cursor + lines);
}

static bool take_motion(struct top *top, int key)
{
	s64 cursor = top_place(top)->cursor, page = max((s64)top->lines_shown - 1, 1);
	s64 step = key == SCREEN_UP || key == SCREEN_PAGE_UP ? -1 : 1;

	if (key == SCREEN_PAGE_UP || key == SCREEN_PAGE_DOWN)
		scroll_by(top, step * page);
	else if ((key == SCREEN_UP || key == SCREEN_DOWN) && top->level == TOP_HELP)
		scroll_by(top, step);
	else if (key == SCREEN_UP || key == SCREEN_DOWN)
		move_to(top, cursor + step);
	else if (key == SCREEN_HOME || key == SCREEN_END)
		move_to(top, key == SCREEN_END ? top->lines : 0);
	else
		return false;
	return true;
}

/* Goes round at the ends. */
static void move_to_sampled(struct top *top, bool forward)
{
	size_t count = top->sampled_lines.len, cursor = top_place(top)->cursor, before = 0;

	if (top->level != TOP_CODE || !count)
		return;
	vec_for_each(line, &top->sampled_lines)
		before += *line < cursor + forward;
	move_to(top, top->sampled_lines.at[(before + count - !forward) % count]);
}

static void step_in(struct top *top)
{
	struct top_place *place = top_place(top);

	if (!top_in_list(top) || !top->rows.len)
		return;
	place->id = top->rows.at[place->cursor].id;
	place->moved = true;
	top->in_object |= top->level == TOP_OBJECTS;
	top->level++;
	*top_place(top) = (struct top_place){};
}

static void step_out(struct top *top)
{
	if (top->level == TOP_OBJECTS)
		return;
	top->level--;
	top->in_object &= top->level != TOP_OBJECTS;
}

static void switch_lists(struct top *top)
{
	if (top->level != TOP_OBJECTS) {
		top->level = TOP_OBJECTS;
	} else {
		top->level = TOP_FUNCTIONS;
		*top_place(top) = (struct top_place){};
	}
	top->in_object = false;
}

static void take_search_key(struct top *top, int key)
{
	struct top_place *place = top_place(top);
	size_t length = strlen(place->search);

	if (key == SCREEN_ENTER || key == SCREEN_ESCAPE)
		top->searching = false;
	if (key == SCREEN_ESCAPE || key == CONTROL('U')) {
		length = 0;
	} else if (key == SCREEN_ERASE) {
		while (length && (place->search[--length] & 0xc0) == 0x80)
			;
	} else if (key >= ' ' && key <= UINT8_MAX && length + 1 < sizeof(place->search)) {
		place->search[length++] = key;
		place->moved = false;
	}
	place->search[length] = '\0';
}

static int key_meaning(int key)
{
	static const int aliases[][2] = {
		{ 'k', SCREEN_UP },
		{ 'j', SCREEN_DOWN },
		{ 'h', SCREEN_LEFT },
		{ SCREEN_ERASE, SCREEN_LEFT },
		{ 'l', SCREEN_RIGHT },
		{ SCREEN_ENTER, SCREEN_RIGHT },
		{ 'b', SCREEN_PAGE_UP },
		{ ' ', SCREEN_PAGE_DOWN },
		{ 'g', SCREEN_HOME },
		{ 'G', SCREEN_END },
		{ '?', SCREEN_HELP },
		{ 'm', '\t' },
		{ 'Q', 'q' },
	};

	array_for_each(alias, aliases)
		if ((*alias)[0] == key)
			return (*alias)[1];
	return key;
}

/* These change what is counted, which ends a pause. */
static void take_figures_key(struct top *top, int key)
{
	if (key == 'a')
		top->all = !top->all;
	if (key == 'z' && !top->feed.ended)
		tally_forget(&top->tally);
	top->paused = key == 'p' && !top->paused && !top->feed.ended;
	if (!top->paused)
		top_sum(top, key == 'e');
}

static void take_command(struct top *top, int key)
{
	struct top_place *place = top_place(top);

	switch (key) {
	case SCREEN_RIGHT:
		step_in(top);
		break;
	case SCREEN_ESCAPE:
	case SCREEN_LEFT:
		if (key == SCREEN_ESCAPE && *place->search)
			*place->search = '\0';
		else
			step_out(top);
		break;
	case '\t':
		switch_lists(top);
		break;
	case '/':
		top->searching = top_in_list(top);
		break;
	case 's':
		top->order = (top->order + 1) % TOP_ORDERS;
		place->moved &= !top_in_list(top);
		break;
	case 'n':
	case 'N':
		move_to_sampled(top, key == 'n');
		break;
	case 'a':
	case 'e':
	case 'p':
	case 'z':
		take_figures_key(top, key);
		break;
	case SCREEN_HELP:
		top->level_behind_help = top->level;
		top->level = TOP_HELP;
		*top_place(top) = (struct top_place){};
		break;
	}
}

bool top_take_key(struct top *top, int key)
{
	if (!top->searching)
		key = key_meaning(key);
	if (key == SCREEN_NO_KEY || take_motion(top, key))
		return true;
	if (key == CONTROL('L'))
		screen_distrust();
	else if (top->searching)
		take_search_key(top, key);
	else if (top->level == TOP_HELP)
		top->level = top->level_behind_help;
	else if (key == 'q')
		return false;
	else
		take_command(top, key);
	return key != SCREEN_GONE;
}
