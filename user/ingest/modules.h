/* SPDX-License-Identifier: GPL-2.0 */
/* The modules that are loaded, and which of their regions hold code, as their events go by. */
#ifndef INGEST_MODULES_H
#define INGEST_MODULES_H

#include "ingest/kernel_text.h"

struct modules {
	struct ingest_context *context;
	struct space *space;
	struct module_files *files;
	struct map by_load;
};

void modules_init(struct modules *modules, struct ingest_context *context, struct space *space);
void modules_free(struct modules *modules);
void modules_restart(struct modules *modules, u64 time_ns); /* see ingest_restart() */

/* INPUT_MODULE_* */
void modules_apply(struct modules *modules, const struct input *input);

#endif
