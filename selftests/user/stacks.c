// SPDX-License-Identifier: GPL-2.0
/*
 * Prints "COUNT COMM FRAME..." for each distinct stack of a capture, innermost frame first, for
 * judge.awk. A frame is a marker or "MODE|OBJECT|SYMBOL|ADDRESS", where MODE is k or u.
 */
#include <fcntl.h>
#include <stdio.h>

#include "capture/reader.h"

static void word_print(char before, const char *text)
{
	putchar(before);
	for (text = text && *text ? text : "?"; *text; text++)
		putchar(*text == ' ' || *text == '|' ? '_' : *text);
}

static void location_print(const struct capture *capture, const struct location *location,
			   const struct thread *thread)
{
	u64 ip = 0;

	if (location->flags & (LOCATION_CUT | LOCATION_MISSING_CALLER)) {
		word_print(' ', location->flags & LOCATION_CUT ? "CUT" : "MISSING");
		return;
	}
	word_print(' ', location->flags & LOCATION_USER ? "u" : "k");
	word_print('|', capture->objects.at[location->object].name);
	word_print('|', capture->symbols.at[location->symbol].name);
	capture_location_ip(capture, location, thread, &ip);
	printf("|%llx", ip);
}

static struct error *stacks_print(const char *path)
{
	CLEANUP(capture_close_p) struct capture *capture = NULL;
	CLEANUP(vec_free) struct sample_list samples = {};
	CLEANUP(map_free) struct map counts = {};

	TRY(capture_open(open(path, O_RDONLY), path, &capture));
	TRY(capture_read_all(capture));
	for (size_t chunk = 0; chunk < capture->sample_chunks; chunk++) {
		TRY(capture_decode_samples(capture, chunk, &samples));
		vec_for_each(sample, &samples)
			map_insert(&counts, map_key_pair(sample->thread, sample->stack))->value++;
	}
	map_for_each(entry, &counts) {
		const struct thread *thread = &capture->threads.at[entry->key >> 32];

		printf("%llu", entry->value);
		word_print(' ', thread->comm);
		for (u32 id = entry->key; id; id = capture->stacks.at[id].callers)
			location_print(capture,
				       &capture->locations.at[capture->stacks.at[id].location],
				       thread);
		putchar('\n');
	}
	return NULL;
}

int main(int argc, char **argv)
{
	CLEANUP(error_free_p) struct error *error = stacks_print(argv[argc - 1]);

	if (error)
		fprintf(stderr, "%s\n", error->message);
	return error != NULL;
}
