// SPDX-License-Identifier: GPL-2.0
#include "capture/record_codec.h"

#include "capture/format.h"

static void put_sized(struct buffer *out, const void *data, size_t size)
{
	buffer_put_varint(out, size);
	buffer_put(out, data, size);
}

static void put_string(struct buffer *out, const char *text)
{
	size_t length = text ? strnlen(text, CAPTURE_STRING_MAX) : 0;

	buffer_put_varint(out, text ? length + 1 : 0);
	buffer_put(out, text, length);
}

void record_encode(const struct schema *schema, const void *record, struct buffer *out)
{
	AUTO_BUFFER body = {};

	vec_reserve(&body, 256);
	schema_for_each(field, schema) {
		const void *value = (const char *)record + field->offset;
		const struct build_id *id = value;
		const struct any_list *list = value;

		switch (field->kind) {
		case FIELD_U64:
			buffer_put_varint(&body, *(const u64 *)value);
			break;
		case FIELD_STRING:
			put_string(&body, *(const char *const *)value);
			break;
		case FIELD_BUILD_ID:
			put_sized(&body, id->bytes, id->size);
			break;
		case FIELD_BYTES:
			put_sized(&body, list->at, list->len);
			break;
		case FIELD_LIST:
			buffer_put_varint(&body, list->len);
			for (size_t i = 0; i < list->len; i++)
				record_encode(field->item,
					      (const char *)list->at + i * field->item->size,
					      &body);
			break;
		default:
			buffer_put_varint(&body, *(const u32 *)value);
		}
	}
	put_sized(out, body.at, body.len);
}

/* A copy of the next @size bytes, or NULL. */
static const void *take_copy(struct cursor *in, u64 size, struct record_store *store)
{
	const void *bytes = cursor_take(in, size);

	if (in->failed || !record_store_charge(store, size + sizeof(u64))) {
		in->failed = true;
		return NULL;
	}
	return arena_memdup(&store->arena, bytes, size);
}

static struct any_list take_list(const struct schema *item, struct cursor *in, u64 count,
				 struct record_store *store)
{
	char *items;

	if (count > in->left || !record_store_charge(store, count * item->size)) {
		in->failed = true;
		return (struct any_list){};
	}
	items = arena_alloc(&store->arena, count * item->size);
	for (size_t i = 0; i < count; i++)
		record_decode(item, in, store, items + i * item->size);
	return (struct any_list){ items, count };
}

static void field_decode(const struct field *field, struct cursor *in, struct record_store *store,
			 void *value)
{
	u64 number = cursor_varint(in);
	const struct vec *table;
	const void *bytes;

	switch (field->kind) {
	case FIELD_U64:
		*(u64 *)value = number;
		break;
	case FIELD_ID:
		table = schema_home(store->capture, field->target);
		*(u32 *)value = number < table->len ? number : 0;
		break;
	case FIELD_STRING:
		in->failed |= number > CAPTURE_STRING_MAX + 1;
		*(const char **)value = number ? take_copy(in, number - 1, store) : NULL;
		break;
	case FIELD_BUILD_ID:
		bytes = cursor_take(in, number);
		*(struct build_id *)value = build_id_from(bytes, bytes ? number : 0);
		break;
	case FIELD_BYTES:
		bytes = take_copy(in, number, store);
		*(struct any_list *)value = (struct any_list){ bytes, bytes ? number : 0 };
		break;
	case FIELD_LIST:
		*(struct any_list *)value = take_list(field->item, in, number, store);
		break;
	default:
		*(u32 *)value = number;
	}
}

void record_decode(const struct schema *schema, struct cursor *in, struct record_store *store,
		   void *record)
{
	struct cursor body = cursor_slice(in, cursor_varint(in));

	schema_for_each(field, schema)
		if (body.left && !body.failed)
			field_decode(field, &body, store, (char *)record + field->offset);
	in->failed |= body.failed;
}
