/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the names of what a module's code calls into the capture, which then needs no .ko. */
#ifndef INGEST_MODULE_TARGETS_H
#define INGEST_MODULE_TARGETS_H

#include "arch/branch.h"
#include "ingest/module_load.h"

/* Defines the symbols that one function of @load calls or jumps to. */
void module_targets_define(struct module_load *load, const struct machine_code *function);

/* "target@plt" for the loader's stub that covers @address; NULL unless its target is known. */
struct table_symbol *module_stub_at(struct module_load *load, u64 address);

#endif
