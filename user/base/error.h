/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function that can fail returns a struct error *, and NULL for success. The message is one
 * line for the user, "cause; remedy", and whoever ends up with the error frees it.
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/alloc.h"

struct error {
	int code; /* an errno value, for callers that react to the kind of failure */
	char *message;
};

NEVER_NULL PRINTF(2, 3) struct error *error_new(int code, const char *format, ...);

/* "FORMAT: strerror(errno)" */
NEVER_NULL PRINTF(1, 2) struct error *error_errno(const char *format, ...);

/* "FORMAT: MESSAGE" and "MESSAGE; FORMAT". Both pass NULL through. */
PRINTF(2, 3) struct error *error_context(struct error *error, const char *format, ...);
PRINTF(2, 3) struct error *error_remedy(struct error *error, const char *format, ...);

void error_free(struct error *error);
DEFINE_CLEANUP(struct error *, error_free)

/* For steps whose failure has an answer at hand: says whether it failed, and drops the error. */
static inline bool error_discard(struct error *error)
{
	bool failed = error != NULL;

	error_free(error);
	return failed;
}

/* Returns from the calling function if the call fails. */
#define TRY(call)                              \
	do {                                   \
		struct error *tried_ = (call); \
		if (tried_)                    \
			return tried_;         \
	} while (0)

#endif
