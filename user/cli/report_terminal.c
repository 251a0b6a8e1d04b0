// SPDX-License-Identifier: GPL-2.0
#include <langinfo.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/report_call.h"

#define SERIAL_WIDTH 80 /* a serial console does not know its size */

static bool speaks_utf8(void)
{
	locale_t locale = newlocale(LC_CTYPE_MASK, "", NULL);
	bool utf8 = locale && !strcmp(nl_langinfo_l(CODESET, locale), "UTF-8");

	if (locale)
		freelocale(locale);
	return utf8;
}

void terminal_prepare(struct output *output, bool may_page)
{
	const char *no_colour = getenv("NO_COLOR"), *pager = getenv("PAGER");
	bool dumb = !strcmp(getenv("TERM") ?: "dumb", "dumb");
	struct winsize size = {};

	if (!isatty(output->fd))
		return;
	ioctl(output->fd, TIOCGWINSZ, &size);
	output->width = size.ws_col ?: SERIAL_WIDTH;
	output->colour = !dumb && !(no_colour && *no_colour);
	output->unicode = speaks_utf8();
	if (!may_page || dumb || (pager && !*pager))
		return;
	/* Leave at once if it fits the screen, pass colours, and leave the text standing. */
	setenv("LESS", "FRX", false);
	output->pager_command = pager ?: "command -v less >/dev/null && exec less -R; exec cat";
}
