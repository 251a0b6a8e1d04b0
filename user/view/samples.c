// SPDX-License-Identifier: GPL-2.0
#include "base/text.h"
#include "profile/walk.h"
#include "view/cells.h"

#define IP_WIDTH 16
#define ANY_PROCESS UINT32_MAX

static const struct table_column sample_columns[] = {
	{ "time_ns" },	{ "cpu" },     { "pid" },    { "tid" },
	{ "comm" },	{ "event" },   { "period" }, { "ip" },
	{ "object" },	{ "section" }, { "symbol" }, { "offset" },
	{ "build_id" }, { "input" },   { "stack" },  {},
};

static const struct table_column frame_columns[] = {
	{ "ip" }, { "object" }, { "symbol" }, { "offset" }, {},
};

/* A piece of text that is made once and put out many times. */
struct piece {
	const char *text;
	u32 size;
	u32 ip_process; /* whose address a site's line has in it, plus 1, or ANY_PROCESS */
};

struct listing {
	const struct profile *profile;
	struct output *output;
	struct table *table;

	const struct input *input; /* of the last sample */
	struct piece *site_lines;
	struct map names; /* pieces, by the address of a thread or event */
	struct buffer scratch;
	struct arena arena;
};

static void put_ip(struct table *table, const struct input *input, const struct site *site,
		   const struct thread *thread)
{
	u64 ip;

	if (capture_location_ip(input->capture, site->location, thread, &ip))
		cell_hex(table, ip);
	else
		cell_null(table);
}

static void put_offset(struct table *table, const struct profile *profile, const struct site *site)
{
	if (profile->functions.at[site->function].binary)
		cell_hex(table, site_distance(profile, site));
	else
		cell_null(table);
}

static void put_callers(struct listing *listing, const struct input *input, u32 frame,
			const struct thread *thread)
{
	const struct profile *profile = listing->profile;

	cell_list_begin(listing->table, frame_columns);
	while ((frame = profile->frames.at[frame].caller)) {
		const struct site *site = &profile->sites.at[profile->frames.at[frame].site];
		const struct function *function = &profile->functions.at[site->function];

		put_ip(listing->table, input, site, thread);
		cell_name(listing->table, function_binary(profile, function)->name);
		cell_name(listing->table, function->name);
		put_offset(listing->table, profile, site);
	}
	cell_list_end(listing->table);
}

static void put_row(struct listing *listing, const struct input *input, const struct sample *sample)
{
	const struct profile *profile = listing->profile;
	const struct thread *thread = sample_thread(input, sample);
	u32 frame = sample_frame(input, sample);
	const struct site *site = &profile->sites.at[profile->frames.at[frame].site];
	const struct function *function = &profile->functions.at[site->function];
	const struct binary *binary = function_binary(profile, function);
	struct table *table = listing->table;

	cell_number(table, sample->time_ns);
	cell_id(table, sample->cpu);
	cell_id(table, thread->pid);
	cell_id(table, thread->tid);
	cell_name(table, thread->comm);
	cell_name(table, sample_event(profile, input, sample)->name);
	cell_number(table, sample->period);
	put_ip(table, input, site, thread);
	cell_name(table, binary->name);
	cell_name(table, function->section);
	cell_name(table, function->name);
	put_offset(table, profile, site);
	cell_name(table, binary->build_id);
	cell_number(table, input - profile->inputs.at);
	put_callers(listing, input, frame, thread);
}

static PRINTF(3, 4) void draft(struct listing *listing, enum style style, const char *format, ...)
{
	AUTO_FREE char *text = formatted(format);
	AUTO_BUFFER plain = {};

	text_escape(&plain, text);
	output_paint(listing->output, &listing->scratch, style, plain.at, plain.len);
}

static struct piece keep_draft(struct listing *listing)
{
	struct buffer *text = &listing->scratch;
	struct piece piece = { arena_memdup(&listing->arena, text->at, text->len), text->len };

	text->len = 0;
	return piece;
}

/* What follows the address: " raid6_calls+0x1c [raid6_pq]" and a newline. */
static struct piece draft_site(struct listing *listing, const struct site *site)
{
	const struct function *function = &listing->profile->functions.at[site->function];
	const struct binary *binary = function_binary(listing->profile, function);
	u64 offset = site_distance(listing->profile, site);

	if (function->symbol) {
		draft(listing, STYLE_PLAIN, " %s+0x%llx ", function->label, offset);
		draft(listing, binary_style(binary), binary->label[0] == '[' ? "%s" : "[%s]",
		      binary->label);
	} else if (function->binary) {
		draft(listing, STYLE_FAINT, " %s%s%s+0x%llx", binary->label,
		      function->section ? ":" : "", function->section ?: "", offset);
	} else {
		draft(listing, STYLE_FAINT, " %s", function->label);
	}
	vec_push(&listing->scratch, '\n');
	return keep_draft(listing);
}

static const struct piece *thread_piece(struct listing *listing, const struct thread *thread)
{
	struct map_entry *entry = map_insert(&listing->names, (uintptr_t)thread);
	struct piece piece;

	if (entry->pointer)
		return entry->pointer;
	draft(listing, STYLE_STRONG, " %s", thread->comm ?: "unknown");
	if (thread->pid != PID_NONE)
		draft(listing, STYLE_PLAIN, " %u/%u", thread->pid, thread->tid);
	piece = keep_draft(listing);
	return entry->pointer = arena_memdup(&listing->arena, &piece, sizeof(piece));
}

static const struct piece *event_piece(struct listing *listing, const struct profile_event *event)
{
	struct map_entry *entry = map_insert(&listing->names, (uintptr_t)event);
	struct piece piece;

	if (entry->pointer)
		return entry->pointer;
	draft(listing, STYLE_PLAIN, " %s", event->name ?: "unknown");
	vec_push(&listing->scratch, '\n');
	piece = keep_draft(listing);
	return entry->pointer = arena_memdup(&listing->arena, &piece, sizeof(piece));
}

static void describe_frame(struct listing *listing, const struct input *input, u32 site_index,
			   const struct thread *thread)
{
	const struct site *site = &listing->profile->sites.at[site_index];
	struct piece *line = &listing->site_lines[site_index];
	u64 ip;

	if (!line->text) {
		draft(listing, STYLE_PLAIN, "  %*s", IP_WIDTH, "");
		*line = draft_site(listing, site);
	}
	if (line->ip_process != ANY_PROCESS && line->ip_process != thread->process + 1) {
		u32 kind = input->capture->objects.at[site->location->object].kind;
		char *field = (char *)line->text + 2;

		memset(field, ' ', IP_WIDTH);
		if (capture_location_ip(input->capture, site->location, thread, &ip))
			put_hex(field + __builtin_clzll(ip | 1) / 4, ip, 1);
		line->ip_process = kind == OBJECT_FILE || kind == OBJECT_VDSO ?
					   thread->process + 1 :
					   ANY_PROCESS;
	}
	output_put(listing->output, line->text, line->size);
}

/* "1.234567 [002] modprobe 812/812 1001001 cpu-clock", and then a line for each frame. */
static void describe_sample(struct listing *listing, const struct input *input,
			    const struct sample *sample)
{
	const struct profile *profile = listing->profile;
	const struct thread *thread = sample_thread(input, sample);
	const struct piece *task = thread_piece(listing, thread);
	const struct piece *event = event_piece(listing, sample_event(profile, input, sample));
	struct figure line = figure_moment(input, sample->time_ns);
	char *end = stpcpy(strchr(line.text, '\0'), " [");

	if (listing->input != input && profile->inputs.len > 1)
		output_line(listing->output, STYLE_STRONG, "Input %s", input->capture->name);
	listing->input = input;
	end = sample->cpu == CPU_NONE ? stpcpy(end, "???") : put_decimal(end, sample->cpu, 3);
	*end++ = ']';
	output_put(listing->output, line.text, end - line.text);
	output_put(listing->output, task->text, task->size);
	line.text[0] = ' ';
	end = put_decimal(line.text + 1, sample->period, 1);
	output_put(listing->output, line.text, end - line.text);
	output_put(listing->output, event->text, event->size);
	for (u32 frame = sample_frame(input, sample); frame;
	     frame = profile->frames.at[frame].caller)
		describe_frame(listing, input, profile->frames.at[frame].site, thread);
	output_gap(listing->output);
}

static bool list_sample(void *context, const struct input *input, const struct sample *sample)
{
	struct listing *listing = context;

	if (filter_picks_code(listing->profile->filter) &&
	    !frame_selected(listing->profile, sample_frame(input, sample)))
		return true;
	if (listing->output->format == FORMAT_TEXT)
		describe_sample(listing, input, sample);
	else
		put_row(listing, input, sample);
	return !listing->output->failure;
}

static struct error *run_samples(struct report *report, const struct arguments *arguments)
{
	const struct profile *profile = report->profile;
	AUTO_TABLE table = table_create(report->output, sample_columns, 0);
	AUTO_FREE struct piece *site_lines = xcalloc(profile->sites.len, sizeof(*site_lines));
	struct listing listing = { profile, report->output, table, .site_lines = site_lines };

	if (table_is_text(table))
		output_gap(report->output);
	profile_walk(profile, list_sample, &listing);
	map_free(&listing.names);
	vec_free(&listing.scratch);
	arena_free(&listing.arena);
	return NULL;
}

VIEW(samples, .help = "every sample in time order, with its call chain", .rank = 110,
     .run = run_samples);
