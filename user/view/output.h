/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Buffered standard output. A write that fails is remembered and later ones are dropped, so views
 * need not check; one that would go on for long stops once @failure is set.
 */
#ifndef VIEW_OUTPUT_H
#define VIEW_OUTPUT_H

#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"

#define OUTPUT_FLUSH_SIZE (128 << 10)

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV
};

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_NOTE,
	STYLE_HOT,
	STYLE_WARM,
	STYLE_KERNEL,
	STYLE_MODULE,
};

struct output {
	int fd; /* or -1, to leave everything in @pending */
	enum format format;
	const char *view; /* if set, each row of JSON or CSV starts with it, under the key "view" */

	/* Set only for a terminal, so that files and pipes get the same bytes everywhere. */
	unsigned int width;
	bool colour;
	bool unicode; /* lines may be drawn with more than ASCII */
	const char *pager_command; /* started when there is something to show */

	struct buffer pending;
	bool flushed; /* something has left @pending */
	bool at_gap; /* the last line is blank */
	FILE *pager;
	struct error *failure; /* with the code EPIPE if the reader has gone */
};

void output_flush(struct output *output);

/* Flushes and waits for the pager. A reader that has gone is no failure. */
struct error *output_close(struct output *output);

/* These put out bytes as they are: escape what comes from a capture first. */
static inline void output_put(struct output *output, const void *data, size_t size)
{
	buffer_put(&output->pending, data, size);
	output->at_gap = false;
	if (unlikely(output->pending.len >= OUTPUT_FLUSH_SIZE))
		output_flush(output);
}

static inline void output_puts(struct output *output, const char *text)
{
	output_put(output, text, strlen(text));
}

/* Appends @text to @buffer in @style, if @output has colour. */
void output_paint(const struct output *output, struct buffer *buffer, enum style style,
		  const void *text, size_t size);

/* Steps over the codes of output_paint() at the start of @text, and keeps @style up with them. */
const char *output_skip_paint(const char *text, enum style *style);

/* A line of prose, escaped, and wrapped on a terminal. Only text has any: other formats drop it. */
PRINTF(3, 4) void output_line(struct output *output, enum style style, const char *format, ...);

/* A blank line, unless at the start or after another. JSON Lines have none. */
void output_gap(struct output *output);

#endif
