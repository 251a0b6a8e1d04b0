// SPDX-License-Identifier: GPL-2.0
#include "ingest/generated.h"

#include <elf.h>

#include "base/text.h"

struct piece {
	struct kernel_text text;
	struct writer *writer;
	u32 id; /* 0 until it is sampled */
	struct object object;
	struct section section;
	struct table_symbol symbol;
	char name[];
};

static const char *maker_of(const char *name)
{
	if (text_has_prefix(name, "bpf_"))
		return "[bpf]";
	if (text_has_prefix(name, "ftrace_"))
		return "[ftrace]";
	return text_has_prefix(name, "kprobe_") ? "[kprobes]" : "[generated]";
}

static u32 piece_locate(struct kernel_text *text, u64 address, u32 flags)
{
	struct piece *piece = container_of(text, struct piece, text);

	if (!piece->id)
		piece->id = writer_define(piece->writer, RECORD_OBJECT, &piece->object);
	return location_cache_add(&text->locations, piece->writer, piece->id, &piece->symbol,
				  address, flags);
}

static void piece_free(struct piece *piece)
{
	location_cache_free(&piece->text.locations);
	free(piece);
}

static void piece_end(struct generated *generated, struct piece *piece, u64 time_ns, u32 flags)
{
	piece->object.until_ns = time_ns;
	piece->object.flags |= flags;
	if (piece->id)
		writer_redefine(piece->writer, RECORD_OBJECT, piece->id, &piece->object);
	space_release(generated->space, piece->symbol.address, piece->symbol.size, &piece->text);
	piece_free(piece);
}

void generated_add(struct generated *generated, u64 start, u64 size, const char *name, u64 since_ns)
{
	struct piece *piece = xcalloc(1, sizeof(*piece) + strlen(name) + 1);
	struct map_entry *entry = map_insert(&generated->by_start, start);

	if (entry->pointer)
		piece_end(generated, entry->pointer, since_ns, OBJECT_LOST_SIGHT);
	entry->pointer = piece;

	memcpy(piece->name, name, strlen(name) + 1);
	piece->text.locate = piece_locate;
	piece->writer = generated->context->writer;
	piece->section =
		(struct section){ ".text", start, size, SECTION_CODE | SECTION_SIZE_EXACT };
	piece->symbol = (struct table_symbol){
		.address = start,
		.size = size,
		.name = piece->name,
		.binding = STB_GLOBAL,
		.size_exact = true,
	};
	piece->object = (struct object){
		.kind = OBJECT_GENERATED,
		.flags = since_ns ? 0 : OBJECT_FOUND_LOADED,
		.name = maker_of(name),
		.base = start,
		.sections = { &piece->section, 1 },
		.since_ns = since_ns,
	};
	space_map(generated->space, start, size, &piece->text);
}

void generated_remove(struct generated *generated, u64 start, u64 time_ns)
{
	struct piece *piece = map_get_pointer(&generated->by_start, start);

	map_remove(&generated->by_start, start);
	if (piece)
		piece_end(generated, piece, time_ns, 0);
}

void generated_forget(struct generated *generated, u64 time_ns)
{
	map_for_each(entry, &generated->by_start)
		piece_end(generated, entry->pointer, time_ns, OBJECT_LOST_SIGHT);
	map_free(&generated->by_start);
}

void generated_restart(struct generated *generated)
{
	map_for_each(entry, &generated->by_start) {
		struct piece *piece = entry->pointer;

		location_cache_free(&piece->text.locations);
		piece->id = 0;
		piece->symbol.id = 0;
		piece->object.flags |= OBJECT_FOUND_LOADED;
		piece->object.since_ns = 0;
	}
}

void generated_free(struct generated *generated)
{
	map_for_each(entry, &generated->by_start)
		piece_free(entry->pointer);
	map_free(&generated->by_start);
}
