/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a function's own lines is which in another build of it, with or without their text. */
#ifndef PROFILE_MATCH_LISTINGS_H
#define PROFILE_MATCH_LISTINGS_H

#include "profile/listing.h"

/*
 * Fills two empty maps from each listing's line numbers to names that paired lines share.
 * Returns whether the text of all those lines is known. Either listing may be NULL.
 */
bool listings_name_lines(const struct listing *const listings[2], struct map names[2]);

#endif
