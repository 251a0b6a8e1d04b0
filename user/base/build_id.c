// SPDX-License-Identifier: GPL-2.0
#include "base/build_id.h"

#include <elf.h>
#include <stdio.h>

#include "base/cursor.h"

struct build_id build_id_from(const void *bytes, size_t size)
{
	struct build_id id = {};

	if (size && size <= BUILD_ID_MAX) {
		id.size = size;
		memcpy(id.bytes, bytes, size);
	}
	return id;
}

struct build_id build_id_from_notes(const void *notes, size_t size)
{
	struct cursor cursor = cursor_over(notes, size, HOST_BIG_ENDIAN);

	while (cursor.left) {
		u64 name_size = cursor_u32(&cursor);
		u64 id_size = cursor_u32(&cursor);
		u32 type = cursor_u32(&cursor);
		const char *name = cursor_take(&cursor, ALIGN_UP(name_size, 4));
		const void *id = cursor_take(&cursor, ALIGN_UP(id_size, 4));

		if (name && id && type == NT_GNU_BUILD_ID && name_size == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(name, ELF_NOTE_GNU, name_size))
			return build_id_from(id, id_size);
	}
	return (struct build_id){};
}

bool build_id_matches(const struct build_id *a, const struct build_id *b)
{
	return a->size && a->size == b->size && !memcmp(a->bytes, b->bytes, a->size);
}

const char *build_id_format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE])
{
	for (size_t i = 0; i < id->size; i++)
		snprintf(text + 2 * i, 3, "%02x", id->bytes[i]);
	return id->size ? text : NULL;
}
