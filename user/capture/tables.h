/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the definitions of a chunk into a capture's tables, so that no ID points outside them. */
#ifndef CAPTURE_TABLES_H
#define CAPTURE_TABLES_H

#include "capture/chunk.h"
#include "capture/record_codec.h"

struct tables {
	struct record_store store;
	VEC(u16) stack_depths;
	struct map mappings; /* by process and object */
};

void tables_init(struct tables *tables, struct capture *capture);
void tables_free(struct tables *tables);

/* False if the chunk makes no sense. Kinds of chunk and record that are not known are skipped. */
bool tables_add(struct tables *tables, struct chunk *chunk);

#endif
