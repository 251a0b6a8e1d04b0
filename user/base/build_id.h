/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BASE_BUILD_ID_H
#define BASE_BUILD_ID_H

#include "base/core.h"

#define BUILD_ID_MAX 32
#define BUILD_ID_TEXT_SIZE (2 * BUILD_ID_MAX + 1)

struct build_id {
	u8 size; /* 0: there is none */
	u8 bytes[BUILD_ID_MAX]; /* zero beyond @size */
};

/* One that is too long counts as none. */
struct build_id build_id_from(const void *bytes, size_t size);

/* From ELF notes in the host's byte order, as /sys/kernel/notes has them. */
struct build_id build_id_from_notes(const void *notes, size_t size);

/* Two missing IDs do not match: they prove nothing. */
bool build_id_matches(const struct build_id *a, const struct build_id *b);

/* Returns @text, or NULL for a missing ID. */
const char *build_id_format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE]);

#endif
