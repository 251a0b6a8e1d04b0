// SPDX-License-Identifier: GPL-2.0
#include "profile/match_listings.h"

#include "profile/match_lines.h"

static int compare_lines(const void *left, const void *right)
{
	const struct version_line *a = left, *b = right;

	return COMPARE(a->number, b->number);
}

static struct version version_of(const struct listing *listing)
{
	struct version version = { xcalloc(listing->rows.len, sizeof(*version.at)) };
	CLEANUP(map_free) struct map index_of = {};

	vec_for_each(row, &listing->rows) {
		const struct source_frame *frame = frame_outermost(row->frame);
		struct map_entry *entry;

		if (!frame || !frame->line)
			continue;
		entry = map_insert(&index_of, frame->line);
		if (!entry->value) {
			version.at[version.len++] = (struct version_line){
				frame->line, .text = listing_source_text(listing, frame)
			};
			entry->value = version.len;
		}
		version.at[entry->value - 1].size += row->insn->size;
	}
	vec_sort(&version, compare_lines);
	return version;
}

bool listings_name_lines(const struct listing *const listings[2], struct map names[2])
{
	struct version versions[2] = {};
	bool has_text = true;

	for (int side = 0; side < 2 && listings[0] && listings[1]; side++)
		versions[side] = version_of(listings[side]);
	if (versions[0].len && versions[1].len)
		versions_pair(&versions[0], &versions[1]);
	for (int side = 0; side < 2; side++)
		vec_for_each(line, &versions[side]) {
			const struct version_line *namer =
				side && line->partner ? line->partner : line;

			has_text &= line->text != NULL;
			map_insert(&names[side], line->number)->value =
				map_key_pair(1 + (side && !line->partner), namer->number);
		}
	free(versions[0].at);
	free(versions[1].at);
	return has_text;
}
