// SPDX-License-Identifier: GPL-2.0
#include "view/output.h"

#include <errno.h>
#include <signal.h>

#include "base/file.h"
#include "base/text.h"

static const char *const codes[] = {
	[STYLE_PLAIN] = "\033[m",    [STYLE_STRONG] = "\033[1m",  [STYLE_FAINT] = "\033[2m",
	[STYLE_NOTE] = "\033[33m",   [STYLE_HOT] = "\033[31m",	  [STYLE_WARM] = "\033[32m",
	[STYLE_KERNEL] = "\033[36m", [STYLE_MODULE] = "\033[35m",
};

static void start_pager(struct output *output)
{
	/* NOLINTNEXTLINE(cert-env33-c): $PAGER is a shell command by convention. */
	output->pager = popen(output->pager_command, "we");
	output->pager_command = NULL;
	if (output->pager)
		output->fd = fileno(output->pager);
}

void output_flush(struct output *output)
{
	if (!output->pending.len || output->fd < 0)
		return;
	if (output->pager_command)
		start_pager(output);
	if (!output->failure)
		output->failure =
			file_write_all(output->fd, output->pending.at, output->pending.len);
	output->pending.len = 0;
	output->flushed = true;
}

struct error *output_close(struct output *output)
{
	struct error *failure;

	output_flush(output);
	vec_free(&output->pending);
	if (output->pager) {
		/* The key is the pager's now; dying of it would leave two readers on the terminal. */
		signal(SIGINT, SIG_IGN);
		pclose(steal(output->pager));
	}
	failure = steal(output->failure);
	if (failure && failure->code == EPIPE)
		error_free(steal(failure));
	return error_context(failure, "cannot write the report");
}

void output_paint(const struct output *output, struct buffer *buffer, enum style style,
		  const void *text, size_t size)
{
	const char *code = output->colour && size && style ? codes[style] : NULL;

	if (code)
		buffer_put(buffer, code, strlen(code));
	buffer_put(buffer, text, size);
	if (code)
		buffer_puts(buffer, codes[STYLE_PLAIN]);
}

const char *output_skip_paint(const char *text, enum style *style)
{
	for (size_t i = 0; *text == '\033' && i < ARRAY_SIZE(codes);)
		if (text_has_prefix(text, codes[i++])) {
			*style = i - 1;
			text += strlen(codes[*style]);
			i = 0;
		}
	return text;
}

/* Up to the last space that fits; a word that is too long stays whole. */
static size_t first_line_length(const char *text, size_t width)
{
	size_t length = strlen(text);
	const char *space = width && length > width ? memrchr(text, ' ', width + 1) : NULL;

	if (space && space > text + strspn(text, " "))
		return space - text;
	return length;
}

void output_line(struct output *output, enum style style, const char *format, ...)
{
	AUTO_FREE char *text = NULL;
	AUTO_BUFFER plain = {};

	if (output->format != FORMAT_TEXT)
		return;
	text = formatted(format);
	text_escape(&plain, text);
	for (const char *rest = (char *)plain.at; *rest; rest += *rest == ' ') {
		size_t length = first_line_length(rest, output->width);

		output_paint(output, &output->pending, style, rest, length);
		output_puts(output, "\n");
		rest += length;
	}
}

void output_gap(struct output *output)
{
	if (output->format == FORMAT_JSON || output->at_gap ||
	    (!output->flushed && !output->pending.len))
		return;
	output_puts(output, "\n");
	output->at_gap = true;
}
