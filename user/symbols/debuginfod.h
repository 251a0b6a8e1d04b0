/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SYMBOLS_DEBUGINFOD_H
#define SYMBOLS_DEBUGINFOD_H

#include "base/build_id.h"

bool debuginfod_is_set_up(void);

/* A descriptor of the debug file, or -1. Its @path in the client's cache is to be freed. */
int debuginfod_fetch(const struct build_id *id, char **path);

#endif
