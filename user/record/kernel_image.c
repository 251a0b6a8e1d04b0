// SPDX-License-Identifier: GPL-2.0
#include "record/kernel_image.h"

#include "base/file.h"
#include "base/text.h"

#define NOTES_MAX (64 << 10)

/* The first line of @path that ends in @ending, to be freed, or NULL. */
static char *line_ending_in(const char *path, const char *ending)
{
	CLEANUP(fclose_p) FILE *file = fopen(path, "re");
	AUTO_FREE char *line = NULL;
	size_t room = 0;

	while (file && getline(&line, &room, file) > 0)
		if (text_has_suffix(line, ending))
			return steal(line);
	return NULL;
}

void kernel_image_describe(struct kernel_source *source)
{
	/* _stext is among the first lines, whereas reading on to _etext would take long. */
	AUTO_FREE char *stext = line_ending_in("/proc/kallsyms", " _stext\n");
	AUTO_FREE char *code = line_ending_in("/proc/iomem", " : Kernel code\n");
	AUTO_BUFFER notes = {};

	if (!error_discard(file_read("/sys/kernel/notes", NOTES_MAX, &notes)))
		source->build_id = build_id_from_notes(notes.at, notes.len);
	source->text_start = stext ? strtoull(stext, NULL, 16) : 0;
	if (source->text_start && code) {
		char *dash;
		u64 first = strtoull(code, &dash, 16), last = strtoull(dash + 1, NULL, 16);

		/* Without the privilege to see them, both are 0. */
		source->text_size = last > first ? last - first + 1 : 0;
	}
}
