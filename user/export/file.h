/* SPDX-License-Identifier: GPL-2.0 */
/* Where an export goes. The path "-" is standard output. */
#ifndef EXPORT_FILE_H
#define EXPORT_FILE_H

#include "view/view.h"

/* The .check of a view whose argument is its FILE: refuses what cannot be meant as an output. */
struct error *export_check(const struct report *report, const struct arguments *paths);

/*
 * Writes @content to each path, whole or not at all: after a failure, a file that was there is as
 * it was. A link stays a link, and a file keeps its mode. A pipe or device is simply written to.
 */
struct error *export_write(struct report *report, const struct arguments *paths,
			   const struct buffer *content);

#endif
