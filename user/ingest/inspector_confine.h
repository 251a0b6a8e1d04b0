/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INGEST_INSPECTOR_CONFINE_H
#define INGEST_INSPECTOR_CONFINE_H

#include "base/core.h"

#define NOBODY 65534

/* Gives up, for good, all that reading descriptors does not need. False if it could not. */
bool inspector_confine(void);

#endif
