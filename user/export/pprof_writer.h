/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A pprof file being made. Protocol buffers that follow each other read as one, so each sample,
 * location and function goes out as a profile of its own, and none has to be kept.
 */
#ifndef EXPORT_PPROF_WRITER_H
#define EXPORT_PPROF_WRITER_H

#include "base/buffer.h"
#include "base/intern.h"
#include "pprof.pb-c.h"

struct pprof_writer *pprof_writer_create(void);
void pprof_writer_destroy(struct pprof_writer *writer);
DEFINE_CLEANUP(struct pprof_writer *, pprof_writer_destroy)

/* The index of @text, escaped, in the file's table. NULL is the empty text. */
s64 pprof_text(struct pprof_writer *writer, const char *text);

void pprof_put_part(struct pprof_writer *writer, const Pprof__Profile *part);

/* Adds a message to one of the profile's lists. */
#define pprof_put(writer, list, message)                     \
	do {                                                 \
		Pprof__Profile part_ = PPROF__PROFILE__INIT; \
		typeof(*part_.list) item_ = (message);       \
		part_.n_##list = 1;                          \
		part_.list = &item_;                         \
		pprof_put_part(writer, &part_);              \
	} while (0)

/* The whole file, which lasts as long as the writer. Nothing can be added to it. */
const struct buffer *pprof_finish(struct pprof_writer *writer);

#endif
