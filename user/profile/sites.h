/* SPDX-License-Identifier: GPL-2.0 */
/* The steps of profile_create() that merge the inputs' code. */
#ifndef PROFILE_SITES_H
#define PROFILE_SITES_H

#include "profile/profile.h"

/* Fills the tables of binaries, functions and sites. */
void sites_build(struct profile *profile);

/* Gives each binary and function a label that tells it from its namesakes. */
void labels_assign(struct profile *profile);

#endif
