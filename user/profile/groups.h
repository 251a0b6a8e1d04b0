/* SPDX-License-Identifier: GPL-2.0 */
/* Exclusive and inclusive figures for whatever frames and samples have in common. */
#ifndef PROFILE_GROUPS_H
#define PROFILE_GROUPS_H

#include "profile/profile.h"

struct figures {
	struct weight self; /* samples that ended in the group */
	struct weight total; /* samples with the group anywhere on their stack, each once */
};

/*
 * The general case: adds the samples in a tree of @count frames to @figures, which is indexed by
 * the numbers in @group_of, and has @groups entries. Takes time in proportion to @count.
 */
void frames_sum(const struct frame *frames, const struct weight *self, const u32 *group_of,
		size_t count, struct figures *figures, size_t groups);

enum group_keys {
	KEY_OBJECT = BIT(0),
	KEY_SECTION = BIT(1), /* implies the object */
	KEY_SYMBOL = BIT(2), /* implies object and section */
	KEY_FILE = BIT(3), /* a site's */
	KEY_LINE = BIT(4), /* implies the file */
	KEY_COMM = BIT(5),
	KEY_PID = BIT(6),
	KEY_TID = BIT(7),
	KEY_CPU = BIT(8),
};

#define KEYS_OF_SOURCE (KEY_FILE | KEY_LINE)
#define KEYS_OF_TASK (KEY_COMM | KEY_PID | KEY_TID | KEY_CPU)

/* Adds the keys in a list such as "object,comm", and those that they imply, to @keys. */
struct error *group_keys_parse(const char *text, u32 *keys);

/* Of @site and @thread, only what the keys name holds for the whole group. */
struct group {
	struct figures figures;
	const struct site *site;
	const struct thread *thread;
	u32 cpu;
};

/*
 * --object and --symbol choose the code that gets groups, and leave its inclusive figures whole.
 * Marker frames get no group.
 */
struct groups {
	VEC(struct group) list; /* those with samples, by exclusive and then inclusive weight */
	struct figures all; /* of them all as one group */
};

void groups_build(const struct profile *profile, const struct profile_event *event, u32 keys,
		  struct groups *groups);
void groups_free(struct groups *groups);

#endif
