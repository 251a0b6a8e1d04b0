// SPDX-License-Identifier: GPL-2.0
/*
 * list_kept CAPTURE: prints what exports and the diff see of all code that a capture has kept, as
 * "OBJECT:FUNCTION+OFFSET, shape, target, shared text" with tabs between.
 */
#include <fcntl.h>
#include <stdio.h>

#include "profile/listing.h"

static void print(const struct listing *listing)
{
	const char *object = function_binary(listing->profile, listing->function)->name;

	vec_for_each(row, &listing->rows)
		printf("%s:%s+%u\t%llx\t%s\t%s\n", object, listing->function->name,
		       row->insn->offset, row->shape, row->target ?: "", row->shared_text);
}

static struct error *list_profile(const struct profile *profile, struct sources *sources)
{
	CLEANUP(lister_destroy_p) struct lister *lister = lister_create(profile, sources);

	vec_for_each(function, &profile->functions) {
		CLEANUP(listing_destroy_p) struct listing *listing = NULL;

		if (!function->symbol ||
		    function_binary(profile, function)->object->kind != OBJECT_MODULE)
			continue;
		TRY(listing_create(lister, function - profile->functions.at, &listing));
		print(listing);
	}
	return NULL;
}

static struct error *list_capture(const char *path)
{
	CLEANUP(capture_close_p) struct capture *capture = NULL;
	CLEANUP(sources_destroy_p) struct sources *sources = NULL;
	CLEANUP(profile_destroy_p) struct profile *profile = NULL;
	static const struct filter everything;

	TRY(capture_open(open(path, O_RDONLY), path, &capture));
	TRY(capture_read_all(capture));
	TRY(sources_create(NULL, 0, &sources));
	profile = profile_create(&capture, 1, &everything);
	return list_profile(profile, sources);
}

int main(int argc, char **argv)
{
	CLEANUP(error_free_p) struct error *error = argc == 2 ? list_capture(argv[1]) : NULL;

	if (error)
		fprintf(stderr, "%s\n", error->message);
	return error || argc != 2;
}
