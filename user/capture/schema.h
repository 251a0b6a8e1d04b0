/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of each record type, listed once for both the writer and the reader. */
#ifndef CAPTURE_SCHEMA_H
#define CAPTURE_SCHEMA_H

#include "capture/reader.h"
#include "capture/writer.h"

enum field_kind {
	FIELD_END,
	FIELD_U32,
	FIELD_U64,
	FIELD_ID, /* of a record of type @target */
	FIELD_STRING,
	FIELD_BUILD_ID,
	FIELD_BYTES,
	FIELD_LIST, /* of @item */
};

struct field {
	enum field_kind kind;
	size_t offset;
	enum record_type target;
	const struct schema *item;
};

struct schema {
	size_t size;
	const struct field *fields;
	size_t home; /* the offset in struct capture of its table, or of the record if @single */
	bool single;
};

/* What every LIST() looks like. */
struct any_list {
	const void *at;
	size_t len;
};

extern const struct schema record_schemas[RECORD_TYPES];

static inline void *schema_home(struct capture *capture, enum record_type type)
{
	return (char *)capture + record_schemas[type].home;
}

#define schema_for_each(field, schema) \
	for (const struct field *field = (schema)->fields; field->kind; field++)

#endif
