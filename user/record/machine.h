/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RECORD_MACHINE_H
#define RECORD_MACHINE_H

#include "base/alloc.h"
#include "capture/model.h"

/* Fills in what can be known of this machine, with the strings in @strings. */
void machine_describe(struct recording *recording, struct arena *strings);

/* The part of that which comes from the text of /proc/cpuinfo. */
void machine_describe_cpu(struct recording *recording, const char *cpuinfo, struct arena *strings);

#endif
