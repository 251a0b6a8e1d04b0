/* SPDX-License-Identifier: GPL-2.0 */
/* Modules load by load, where the rest of the profile has them build by build. */
#ifndef PROFILE_LOADS_H
#define PROFILE_LOADS_H

#include "profile/profile.h"

struct function_weight {
	u32 function;
	struct weight weight;
};

/* Samples by function, of one event. */
struct hot_spots {
	struct weight weight;
	VEC(struct function_weight) functions; /* heaviest first */
};

struct load {
	const struct input *input;
	const struct object *object;
	const struct binary *binary;

	/* From loads_count_code(): the selected samples in its own code. */
	struct hot_spots code;
	struct weight *by_section; /* like the object's; NULL without samples */

	/* From loads_count_init(): the loading task's samples, and all with the module on their stack. */
	struct hot_spots init;
	struct weight others; /* the rest of the samples in that time */
};

struct load_list {
	struct load *at;
	size_t len, room;
};

/* The loads of modules that pass --object, input by input and in time order. */
void loads_list(const struct profile *profile, struct load_list *loads);
void loads_free(struct load_list *loads);

void loads_count_code(const struct profile *profile, const struct profile_event *event,
		      struct load_list *loads);
void loads_count_init(const struct profile *profile, const struct profile_event *event,
		      struct load_list *loads);

/* When its init returned, or 0 if that was not seen. */
u64 load_init_end_ns(const struct load *load);

/* When it left, or 0 if that was not seen. */
u64 load_unloaded_ns(const struct load *load);

/* Whether any of the recording fell within its init. */
bool load_init_seen(const struct load *load);

#endif
