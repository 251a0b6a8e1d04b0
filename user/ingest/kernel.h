/* SPDX-License-Identifier: GPL-2.0 */
/* Who owns each kernel address, as of the input last applied: the core, a module, generated code. */
#ifndef INGEST_KERNEL_H
#define INGEST_KERNEL_H

#include "ingest/context.h"

struct kernel;

struct kernel *kernel_create(struct ingest_context *context);
void kernel_destroy(struct kernel *kernel);
void kernel_restart(struct kernel *kernel, u64 time_ns); /* see ingest_restart() */

/* INPUT_TASK_GAP and the kinds after it. */
void kernel_apply(struct kernel *kernel, const struct input *input);

/* Writes the symbol of the core or of a module that starts at @address. NULL if none does. */
const struct table_symbol *kernel_define_function(struct kernel *kernel, u64 address);

/* Appends the sample's kernel frames. */
void kernel_resolve(struct kernel *kernel, u64 time_ns, const struct sample_input *sample,
		    struct frames *frames);

#endif
