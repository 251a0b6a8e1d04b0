/* SPDX-License-Identifier: GPL-2.0 */
/* The numbered files BASE.000001, BASE.000002 and so on. */
#ifndef RECORD_SERIES_H
#define RECORD_SERIES_H

#include "base/core.h"

/* To be freed. */
char *series_path(const char *base, u64 number);

/* 0 if there is none. */
u64 series_highest(const char *base);

void series_remove_until(const char *base, u64 last);

#endif
