/* SPDX-License-Identifier: GPL-2.0 */
/* Samples by instruction. The loads and inputs that ran one build share its instructions. */
#ifndef PROFILE_INSTRUCTIONS_H
#define PROFILE_INSTRUCTIONS_H

#include "profile/profile.h"

struct instruction {
	const struct site *site; /* one of those at this offset of the function */
	struct weight weight;
	struct weight function_weight; /* of all its function's instructions */
};

struct instruction_list {
	struct instruction *at;
	size_t len, room;
};

/* Those with selected samples: the heaviest function's first, and each function's by address. */
void instructions_list(const struct profile *profile, const struct profile_event *event,
		       struct instruction_list *instructions);

#endif
