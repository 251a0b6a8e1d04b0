// SPDX-License-Identifier: GPL-2.0
#include "profile/instructions.h"

static int compare_instructions(const void *left, const void *right, void *context)
{
	const struct instruction *a = left, *b = right;
	const struct profile *profile = context;
	const struct function *functions = profile->functions.at;

	if (a->site->function == b->site->function)
		return COMPARE(a->site->offset, b->site->offset) ?: COMPARE(a->site, b->site);
	return weight_compare(a->function_weight, b->function_weight) ?:
		       function_compare(profile, &functions[a->site->function],
					&functions[b->site->function]);
}

void instructions_list(const struct profile *profile, const struct profile_event *event,
		       struct instruction_list *instructions)
{
	AUTO_FREE struct weight *by_site = profile_site_weights(profile, event);
	AUTO_FREE struct weight *by_function =
		xcalloc(profile->functions.len, sizeof(*by_function));
	size_t kept = 1;

	*instructions = (struct instruction_list){};
	for (size_t i = 0; i < profile->sites.len; i++) {
		if (!by_site[i].samples)
			continue;
		vec_push(instructions, (struct instruction){ &profile->sites.at[i], by_site[i] });
		weight_add(&by_function[profile->sites.at[i].function], by_site[i]);
	}
	if (!instructions->len)
		return;
	vec_for_each(instruction, instructions)
		instruction->function_weight = by_function[instruction->site->function];
	qsort_r(instructions->at, instructions->len, sizeof(*instructions->at),
		compare_instructions, (void *)profile);

	for (size_t i = 1; i < instructions->len; i++) {
		struct instruction *last = &instructions->at[kept - 1],
				   *next = &instructions->at[i];

		if (last->site->function == next->site->function &&
		    last->site->offset == next->site->offset)
			weight_add(&last->weight, next->weight);
		else
			instructions->at[kept++] = *next;
	}
	instructions->len = kept;
}
