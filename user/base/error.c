// SPDX-License-Identifier: GPL-2.0
#include "base/error.h"

#include <errno.h>
#include <string.h>

struct error *error_new(int code, const char *format, ...)
{
	struct error *error = xcalloc(1, sizeof(*error));

	error->code = code;
	error->message = formatted(format);
	return error;
}

struct error *error_errno(const char *format, ...)
{
	int code = errno;
	AUTO_FREE char *context = formatted(format);

	return error_new(code, "%s: %s", context, strerror(code));
}

static struct error *error_reword(struct error *error, char *message)
{
	free(error->message);
	error->message = message;
	return error;
}

struct error *error_context(struct error *error, const char *format, ...)
{
	AUTO_FREE char *context = error ? formatted(format) : NULL;

	return error ? error_reword(error, xasprintf("%s: %s", context, error->message)) : NULL;
}

struct error *error_remedy(struct error *error, const char *format, ...)
{
	AUTO_FREE char *remedy = error ? formatted(format) : NULL;

	return error ? error_reword(error, xasprintf("%s; %s", error->message, remedy)) : NULL;
}

void error_free(struct error *error)
{
	if (error)
		free(error->message);
	free(error);
}
