// SPDX-License-Identifier: GPL-2.0
#include "view/source_cells.h"

#include "base/text.h"
#include "symbols/demangle.h"

#define PATH_PARTS_SHOWN 3
#define COMPLAINTS_SHOWN 4

const char *source_frame_function(struct profile *profile, const struct source_frame *frame)
{
	AUTO_FREE char *readable = frame->function ? symbol_demangle(frame->function, false) : NULL;

	return profile_string(profile, readable ?: frame->function);
}

const char *source_short_path(const struct capture *capture, const char *path)
{
	const char *directory = capture->recording.directory;
	int parts = 0;

	if (directory && text_has_prefix(path, directory) && path[strlen(directory)] == '/')
		path += strlen(directory) + 1;
	for (size_t i = strlen(path); i > 1; i--)
		if (path[i - 1] == '/' && ++parts == PATH_PARTS_SHOWN)
			return path + i;
	return path;
}

static void cells_frame(struct table *table, struct profile *profile,
			const struct source_frame *frame)
{
	cell_name(table, source_frame_function(profile, frame));
	cell_name(table, frame->file);
	cell_fact(table, frame->line);
}

void cell_inlined_at(struct table *table, struct profile *profile, const struct source_frame *frame)
{
	static const struct table_column frame_columns[] = {
		{ "function" }, { "file" }, { "line" }, {}
	};

	cell_list_begin(table, frame_columns);
	while (frame && (frame = frame->caller))
		cells_frame(table, profile, frame);
	cell_list_end(table);
}

void cells_source(struct table *table, struct profile *profile, const struct source_frame *frame)
{
	static const struct source_frame unknown;

	cells_frame(table, profile, frame ?: &unknown);
	cell_inlined_at(table, profile, frame);
}

void cell_source_text(struct table *table, const char *text)
{
	if (table_is_text(table))
		text = text ? text + strspn(text, " ") : "";
	cell_text(table, text);
}

struct binary_weight {
	u64 samples;
	size_t site; /* any of its own; 0 if it has none */
};

static int compare_heavier(const void *left, const void *right)
{
	const struct binary_weight *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?: COMPARE(a->site, b->site);
}

void report_note_missing_lines(struct report *report, const struct profile *profile)
{
	AUTO_VEC(struct binary_weight) binaries = {};
	size_t count = 0;

	vec_extend(&binaries, profile->binaries.len);
	vec_for_each(event, &profile->events) {
		AUTO_FREE struct weight *weights = profile_site_weights(profile, event);

		for (size_t site = 1; site < profile->sites.len; site++) {
			struct binary_weight *binary =
				&binaries.at[site_function(profile, site)->binary];

			binary->samples += weights[site].samples;
			binary->site = site;
		}
	}
	vec_sort(&binaries, compare_heavier);
	vec_for_each(binary, &binaries) {
		struct code_place place = site_place(profile, &profile->sites.at[binary->site]);
		const char *complaint = source_complaint(report->sources, &place);

		if (complaint && ++count <= COMPLAINTS_SHOWN)
			report_note(report, "%s", complaint);
	}
	if (count > COMPLAINTS_SHOWN)
		report_note(report,
			    "no lines for %s with fewer samples; --object tells why for one",
			    figure_things(count - COMPLAINTS_SHOWN, "more object").text);
}
