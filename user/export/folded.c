// SPDX-License-Identifier: GPL-2.0
/* A line for each stack, "task;outer;inner COUNT", as flamegraph.pl and its kin read them. */
#include "base/text.h"
#include "export/flame.h"

/*
 * The format has no quoting. Its readers split at semicolons, trim lines, skip those that begin
 * with '#', and take a number after the stack's last space for a second count.
 */
static bool would_be_syntax(const char *name, const char *at)
{
	if (*at == ' ')
		return at == name || !at[strspn(at, " .0123456789")];
	return *at == ';' || (*at == '#' && at == name);
}

static void put_name(struct buffer *line, const char *name)
{
	AUTO_BUFFER plain = {};

	text_escape(&plain, name);
	for (const char *at = (char *)plain.at; *at; at++)
		if (would_be_syntax((char *)plain.at, at))
			buffer_printf(line, "\\x%02x", *at);
		else
			vec_push(line, *at);
}

static void put_frame(struct buffer *line, const struct flame_node *node)
{
	if (node->parent)
		buffer_puts(line, ";");
	put_name(line, node->name);
	if (node->kind == CODE_MODULE) {
		buffer_puts(line, " [");
		put_name(line, node->object);
		buffer_puts(line, "]");
	}
	/* flamegraph.pl and inferno colour the kernel's frames by this. */
	if (node->kind != CODE_USER && node->kind != CODE_UNKNOWN)
		buffer_puts(line, "_[k]");
}

static struct error *run_folded(struct report *report, const struct arguments *arguments)
{
	/* The sides of a comparison may have been sampled at different rates. */
	bool periods = report_option(report, "periods") || report->comparison;
	CLEANUP(flame_free) struct flame flame = {};
	AUTO_VEC(size_t) line_ends = {}; /* by depth */
	AUTO_BUFFER line = {};
	const struct profile_event *event = flame_of_report(report, "folded", &flame);

	vec_extend(&line_ends, 1);
	for (u32 index = 0; (index = flame_next(&flame, index));) {
		const struct flame_node *node = &flame.nodes.at[index];
		struct weight self = node->figures.self, base = node->base.self;

		line_ends.len = node->depth;
		line.len = *vec_last(&line_ends);
		put_frame(&line, node);
		vec_push(&line_ends, line.len);
		if (!(self.samples && report_shows(report, event, self)) &&
		    !(base.samples && report_shows(report, event, base)))
			continue;
		if (report->comparison)
			buffer_printf(&line, " %llu", base.period);
		buffer_printf(&line, " %llu\n", periods ? self.period : self.samples);
		output_put(report->output, line.at, line.len);
	}
	return NULL;
}

VIEW(folded, .help = "stacks for flamegraph.pl, inferno and speedscope", .rank = 220,
     .flags = VIEW_EXPORTS | VIEW_COMPARES,
     .options = VIEW_OPTIONS({ "periods", 0, NULL, "count nanoseconds or events, not samples" }),
     .run = run_folded);
