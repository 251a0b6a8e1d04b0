// SPDX-License-Identifier: GPL-2.0
#include "view/top_screen.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <wchar.h>

#include "base/file.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <termcap.h>

#define ESCAPE_DELAY_MS 100

struct terminal {
	FILE *keys;
	SCREEN *screen;
};

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGABRT, SIGSEGV, SIGBUS,
				     SIGILL, SIGFPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU };

static const struct look {
	attr_t attributes;
	short colour;
} looks[] = {
	[STYLE_STRONG] = { A_BOLD },	       [STYLE_FAINT] = { A_DIM },
	[STYLE_NOTE] = { 0, COLOR_YELLOW },    [STYLE_HOT] = { 0, COLOR_RED },
	[STYLE_WARM] = { 0, COLOR_GREEN },     [STYLE_KERNEL] = { 0, COLOR_CYAN },
	[STYLE_MODULE] = { 0, COLOR_MAGENTA },
};

static struct error *open_keys(FILE **keys)
{
	*keys = fopen("/dev/tty", "re");
	if (*keys && isatty(STDOUT_FILENO))
		return NULL;
	return error_new(
		ENOTTY, "--top needs a terminal; %s",
		"run it in one (with ssh, add -t), or use --functions for files and pipes");
}

static struct error *error_unfit(void)
{
	return error_new(ENOTSUP, "--top cannot draw on a terminal of type '%s'; %s",
			 getenv("TERM") ?: "", "set TERM to its true type, or to vt100");
}

struct error *screen_check(void)
{
	CLEANUP(fclose_p) FILE *keys = NULL;

	TRY(open_keys(&keys));
	if (tgetent(NULL, getenv("TERM") ?: "dumb") != 1 || !tgetstr("cm", NULL))
		return error_unfit();
	return NULL;
}

/* The signal may come in the middle of a long search for files, so this cannot wait for a loop. */
static void restore_and_die(int number)
{
	endwin(); /* NOLINT(bugprone-signal-handler,cert-sig30-c): as ncurses' own handlers do */
	raise(number);
}

static void replace_handlers(sighandler_t old, sighandler_t new)
{
	array_for_each(number, fatal_signals) {
		struct sigaction action;

		if (sigaction(*number, NULL, &action) || action.sa_handler != old)
			continue;
		action = (struct sigaction){ .sa_handler = new, .sa_flags = SA_RESETHAND };
		sigfillset(&action.sa_mask);
		sigaction(*number, &action, NULL);
	}
}

static void define_colours(void)
{
	if (!has_colors() || start_color() == ERR)
		return;
	use_default_colors();
	array_for_each(look, looks)
		if (look->colour && init_pair(look - looks, look->colour, -1) == ERR)
			init_pair(look - looks, look->colour, COLOR_BLACK);
}

struct error *screen_open(bool colour, struct terminal **terminal)
{
	CLEANUP(fclose_p) FILE *keys = NULL;
	SCREEN *screen;

	TRY(open_keys(&keys));
	setlocale(LC_CTYPE, "");
	replace_handlers(SIG_DFL, restore_and_die);
	screen = newterm(NULL, stdout, keys);
	if (!screen)
		return error_unfit();
	cbreak();
	noecho();
	keypad(stdscr, true);
	curs_set(0);
	set_escdelay(ESCAPE_DELAY_MS);
	typeahead(-1);
	if (colour)
		define_colours();
	*terminal = xcalloc(1, sizeof(**terminal));
	**terminal = (struct terminal){ steal(keys), screen };
	return NULL;
}

void screen_close(struct terminal *terminal)
{
	endwin();
	replace_handlers(restore_and_die, SIG_DFL);
	delscreen(terminal->screen);
	fclose(terminal->keys);
	free(terminal);
}

struct screen_size screen_size(void)
{
	return (struct screen_size){ getmaxy(stdscr), getmaxx(stdscr) };
}

int screen_key(struct terminal *terminal, int timeout_ms)
{
	static const int names[][2] = {
		{ KEY_UP, SCREEN_UP },	       { KEY_DOWN, SCREEN_DOWN },
		{ KEY_LEFT, SCREEN_LEFT },     { KEY_RIGHT, SCREEN_RIGHT },
		{ KEY_PPAGE, SCREEN_PAGE_UP }, { KEY_NPAGE, SCREEN_PAGE_DOWN },
		{ KEY_HOME, SCREEN_HOME },     { KEY_END, SCREEN_END },
		{ KEY_ENTER, SCREEN_ENTER },   { '\n', SCREEN_ENTER },
		{ '\r', SCREEN_ENTER },	       { KEY_BACKSPACE, SCREEN_ERASE },
		{ '\b', SCREEN_ERASE },	       { '\177', SCREEN_ERASE },
		{ KEY_F(1), SCREEN_HELP },
	};
	int key;

	wtimeout(stdscr, timeout_ms);
	key = wgetch(stdscr);
	if (key == ERR)
		return isatty(fileno(terminal->keys)) ? SCREEN_NO_KEY : SCREEN_GONE;
	array_for_each(name, names)
		if ((*name)[0] == key)
			return (*name)[1];
	return key <= UINT8_MAX ? key : SCREEN_NO_KEY;
}

/* Returns the bytes taken. One that this locale cannot show is spelt out, as text_escape() does. */
static size_t put_character(const char *text, int *room)
{
	char spelt[sizeof("\\xff")];
	wchar_t character;
	int size = mbtowc(&character, text, MB_CUR_MAX);
	int width = size > 0 ? wcwidth(character) : -1;

	if (width < 0) {
		width = snprintf(spelt, sizeof(spelt), "\\x%02x", (u8)*text);
		waddnstr(stdscr, spelt, *room);
		size = 1;
	} else if (width <= *room) {
		waddnwstr(stdscr, &character, 1);
	}
	*room -= width;
	return size;
}

void screen_put_line(size_t line, const char *text, bool bar)
{
	enum style style = STYLE_PLAIN;
	int room = getmaxx(stdscr);

	if (wmove(stdscr, line, 0) == ERR)
		return;
	while (room > 0) {
		text = output_skip_paint(text, &style);
		if (bar)
			wattr_set(stdscr, A_REVERSE | (looks[style].attributes & A_BOLD), 0, NULL);
		else
			wattr_set(stdscr, looks[style].attributes,
				  looks[style].colour && COLOR_PAIRS ? style : 0, NULL);
		if (*text != '\n')
			text += put_character(text, &room);
		else if (bar)
			put_character(" ", &room);
		else
			break;
	}
}

void screen_erase(void)
{
	werase(stdscr);
}

void screen_show(void)
{
	wrefresh(stdscr);
}

void screen_distrust(void)
{
	clearok(curscr, true);
}
