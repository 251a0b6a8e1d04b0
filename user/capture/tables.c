// SPDX-License-Identifier: GPL-2.0
#include "capture/tables.h"

void tables_init(struct tables *tables, struct capture *capture)
{
	tables->store.capture = capture;
	for (enum record_type type = RECORD_RECORDING; type < RECORD_TYPES; type++)
		if (!record_schemas[type].single)
			vec_splice_items(schema_home(capture, type), record_schemas[type].size, 0,
					 0, 1);
	vec_extend(&capture->locations, 1);
	vec_extend(&capture->stacks, 1);
	vec_extend(&tables->stack_depths, 1);
}

void tables_free(struct tables *tables)
{
	struct capture *capture = tables->store.capture;

	for (enum record_type type = RECORD_RECORDING; type < RECORD_TYPES; type++)
		if (!record_schemas[type].single)
			vec_free(schema_home(capture, type));
	vec_free(&capture->locations);
	vec_free(&capture->stacks);
	vec_free(&tables->stack_depths);
	map_free(&tables->mappings);
	arena_free(&tables->store.arena);
}

/*
 * The entries from ID @first on, or NULL. IDs that were skipped, since their chunk was damaged,
 * become entries of zeroes.
 */
static void *table_claim(struct tables *tables, void *any_vec, size_t item_size, u64 first,
			 u32 count)
{
	struct vec *table = any_vec;
	size_t added;

	if (!first || first > CAPTURE_ID_MAX)
		return NULL;
	added = first + count > table->len ? first + count - table->len : 0;
	if (!record_store_charge(&tables->store, added * item_size))
		return NULL;
	vec_splice_items(table, item_size, table->len, 0, added);
	return (char *)table->at + first * item_size;
}

static bool record_add(struct tables *tables, enum record_type type, u64 id, struct cursor *body)
{
	const struct schema *schema = &record_schemas[type];
	struct capture *capture = tables->store.capture;
	void *record = schema_home(capture, type);

	if (!schema->single)
		record = table_claim(tables, record, schema->size, id, 1);
	if (!record)
		return false;
	memset(record, 0, schema->size);
	record_decode(schema, body, &tables->store, record);
	if (body->failed) {
		memset(record, 0, schema->size);
		return false;
	}

	if (type == RECORD_MAPPING) {
		const struct mapping *mapping = record;

		map_insert(&tables->mappings, map_key_pair(mapping->process, mapping->object))
			->value = id;
	}
	if (type == RECORD_ENDING)
		capture->cut_short = false;
	return true;
}

static bool records_add(struct tables *tables, struct chunk *chunk)
{
	struct cursor *body = &chunk->columns[RECORD_BODY].low;
	u64 ids[RECORD_TYPES] = {};

	for (size_t i = 0; i < chunk->header.count; i++) {
		u64 type = column_get(&chunk->columns[RECORD_TAG]);
		u64 step = column_get_difference(&chunk->columns[RECORD_ID]);

		if (!type || type >= RECORD_TYPES) {
			cursor_take(body, cursor_varint(body));
			continue;
		}
		ids[type] += step;
		if (!record_add(tables, type, ids[type], body))
			return false;
	}
	return true;
}

static struct location location_decode(const struct capture *capture, struct column_cursor *columns)
{
	u32 symbol = column_get_id(&columns[LOCATION_SYMBOL]);
	u64 object = symbol ? 0 : column_get(&columns[LOCATION_OBJECT]);
	u64 address = column_get(&columns[LOCATION_OFFSET]);
	u32 flags = column_get(&columns[LOCATION_FLAGS]);

	if (symbol && symbol < capture->symbols.len) {
		object = capture->symbols.at[symbol].object;
		address += capture->symbols.at[symbol].address;
	}
	/* Without the definition that it counts from, not even the address is known. */
	if ((symbol || object) &&
	    (object >= capture->objects.len || !capture->objects.at[object].kind))
		return (struct location){ .flags = flags };
	return (struct location){ address, object, symbol, flags };
}

static bool locations_add(struct tables *tables, struct chunk *chunk)
{
	struct capture *capture = tables->store.capture;
	u32 first = chunk->header.first_id, count = chunk->header.count;
	struct location *locations;

	if (first < capture->locations.len)
		return false;
	locations = table_claim(tables, &capture->locations, sizeof(*locations), first, count);
	for (size_t i = 0; locations && i < count; i++)
		locations[i] = location_decode(capture, chunk->columns);
	return locations != NULL;
}

static bool stacks_add(struct tables *tables, struct chunk *chunk)
{
	struct capture *capture = tables->store.capture;
	u32 first = chunk->header.first_id, count = chunk->header.count;
	u16 *depths;

	if (first < capture->stacks.len ||
	    !table_claim(tables, &tables->stack_depths, sizeof(*depths), first, count) ||
	    !table_claim(tables, &capture->stacks, sizeof(struct stack), first, count))
		return false;
	depths = tables->stack_depths.at;
	for (u32 id = first; id < first + count; id++) {
		u64 callers = (column_get(&chunk->columns[STACK_CALLERS]) ?: id) - 1;
		u32 location = column_get_id(&chunk->columns[STACK_LOCATION]);

		if (callers >= id || depths[callers] == CAPTURE_DEPTH_MAX)
			return false;
		depths[id] = depths[callers] + 1;
		capture->stacks.at[id] =
			(struct stack){ callers, location < capture->locations.len ? location : 0 };
	}
	return true;
}

bool tables_add(struct tables *tables, struct chunk *chunk)
{
	switch (chunk->header.kind) {
	case CHUNK_RECORDS:
		return records_add(tables, chunk) && chunk_sound(chunk);
	case CHUNK_LOCATIONS:
		return locations_add(tables, chunk) && chunk_sound(chunk);
	case CHUNK_STACKS:
		return stacks_add(tables, chunk) && chunk_sound(chunk);
	default:
		return true;
	}
}
