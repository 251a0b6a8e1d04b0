/* SPDX-License-Identifier: GPL-2.0 */
/* The terminal of --top. While it is open, every signal that ends the program restores it first. */
#ifndef VIEW_TOP_SCREEN_H
#define VIEW_TOP_SCREEN_H

#include "view/output.h"

/* Besides these, a key is a byte. */
enum screen_key {
	SCREEN_ESCAPE = '\033',
	SCREEN_NO_KEY = 0x100, /* the time is up, or the window has a new size */
	SCREEN_GONE,
	SCREEN_UP,
	SCREEN_DOWN,
	SCREEN_LEFT,
	SCREEN_RIGHT,
	SCREEN_PAGE_UP,
	SCREEN_PAGE_DOWN,
	SCREEN_HOME,
	SCREEN_END,
	SCREEN_ENTER,
	SCREEN_ERASE,
	SCREEN_HELP,
};

struct terminal;

struct screen_size {
	size_t lines, columns;
};

/* Whether the screen could be opened. It leaves the terminal as it is. */
struct error *screen_check(void);

struct error *screen_open(bool colour, struct terminal **terminal);
void screen_close(struct terminal *terminal);
DEFINE_CLEANUP(struct terminal *, screen_close)

struct screen_size screen_size(void);

/* Waits at most @timeout_ms, or without end if that is negative. */
int screen_key(struct terminal *terminal, int timeout_ms);

/* @text is escaped, painted by output_paint(), and ends at a newline. A bar is in reverse video. */
void screen_put_line(size_t line, const char *text, bool bar);
void screen_erase(void);
void screen_show(void);
/* Makes the next screen_show() wipe out what other programs have written. */
void screen_distrust(void);

#endif
