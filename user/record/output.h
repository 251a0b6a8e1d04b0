/* SPDX-License-Identifier: GPL-2.0 */
/* Where the capture goes. An earlier one stays untouched until recording is really under way. */
#ifndef RECORD_OUTPUT_H
#define RECORD_OUTPUT_H

#include "base/error.h"

struct output {
	int fd;
	const char *path;
	char *draft; /* the file's name until it is published; NULL for a stream */
};

/* "-" is standard output. @path must outlive the output. */
struct error *output_open(struct output *output, const char *path);

/* Gives the file its name; one that had it becomes NAME.old. */
struct error *output_publish(struct output *output);

/* Removes a file that was not published. Fails if the file system only now reports an error. */
struct error *output_close(struct output *output);

/* Adds the output's name and a remedy to the bare cause of a failed write. EPIPE stays as it is. */
struct error *output_explain(const struct output *output, struct error *cause);

bool output_is_stdout(const char *path);
bool output_is_stream(const char *path); /* that, or /dev/null */

#endif
