// SPDX-License-Identifier: GPL-2.0
#include "ingest/user_space.h"

#include "base/text.h"

/* How many replaced mappings may lie about before they are freed. */
#define SWEEP_SLACK 32
/* The dynamic loader's entry code has no symbol and no rule, and is shorter than this. */
#define LOADER_ENTRY_SIZE 96

struct user_mapping {
	struct mmap_input *map;
	u64 since_ns, trusted_ns;
	bool anonymous;
	bool in_use; /* only during a sweep */
	struct user_file *file; /* NULL until it is first needed */
	bool ask_again;
	bool lost; /* the file was closed, and this mapping no longer leads to it */
	bool defined; /* the capture has it, with these two: */
	u64 bias;
	size_t place;
};

/* Where an address of the process is. */
struct spot {
	struct user_mapping *mapping; /* NULL if there is no code */
	u64 bias;
};

static void mapping_destroy(struct user_mapping *mapping)
{
	user_file_put(mapping->file);
	free(mapping->map);
	free(mapping);
}

void user_space_clear(struct user_space *space)
{
	vec_for_each(mapping, &space->mappings)
		mapping_destroy(*mapping);
	vec_free(&space->mappings);
	vec_free(&space->ranges);
	space->complete = false;
}

void user_space_restart(struct user_space *space)
{
	vec_for_each(mapping, &space->mappings)
		(*mapping)->defined = false;
	vec_for_each(placement, &space->placements)
		user_file_put(placement->file);
	vec_free(&space->placements);
	jit_restart(space->jit);
}

void user_space_free(struct user_space *space)
{
	jit_destroy(steal(space->jit));
	user_space_clear(space);
	user_space_restart(space);
}

static void space_sweep(struct user_space *space)
{
	size_t kept = 0;

	vec_for_each(span, &space->ranges)
		((struct user_mapping *)span->owner)->in_use = true;
	vec_for_each(mapping, &space->mappings) {
		if ((*mapping)->in_use) {
			(*mapping)->in_use = false;
			space->mappings.at[kept++] = *mapping;
		} else {
			mapping_destroy(*mapping);
		}
	}
	space->mappings.len = kept;
}

static bool path_is_anonymous(const char *path)
{
	static const char *const prefixes[] = { "//anon", "[anon",     "[heap]",	"[stack",
						"/SYSV",  "/dev/zero", "/anon_hugepage" };

	array_for_each(prefix, prefixes)
		if (text_has_prefix(path, *prefix))
			return true;
	return !*path;
}

static struct user_mapping *mapping_add(struct user_space *space, const struct mmap_input *map,
					u64 time_ns)
{
	struct user_mapping *mapping = xcalloc(1, sizeof(*mapping));

	mapping->map = xmemdup(map, offsetof(struct mmap_input, path) + strlen(map->path) + 1);
	mapping->map->pid = space->pid;
	mapping->since_ns = time_ns;
	mapping->anonymous = path_is_anonymous(map->path);
	return vec_push(&space->mappings, mapping);
}

void user_space_map(struct user_space *space, const struct mmap_input *map, u64 time_ns,
		    u64 trusted_ns)
{
	struct user_mapping *mapping = mapping_add(space, map, time_ns);

	mapping->trusted_ns = trusted_ns;
	space_map(&space->ranges, map->start, map->size, mapping);
	if (space->mappings.len > 2 * space->ranges.len + SWEEP_SLACK)
		space_sweep(space);
}

void user_space_inherit(struct user_space *child, const struct user_space *parent, u64 time_ns)
{
	child->complete = parent->complete;
	vec_for_each(span, &parent->ranges) {
		const struct user_mapping *theirs = span->owner;
		struct user_mapping *ours;

		if (time_ns < theirs->trusted_ns) {
			child->complete = false;
			continue;
		}
		ours = mapping_add(child, theirs->map, time_ns);
		if (theirs->file && theirs->file->is_elf) {
			ours->file = theirs->file;
			ours->file->users++;
		}
		space_map(&child->ranges, span->start, span->size, ours);
	}
}

static void mapping_find_file(struct user_space *space, struct user_mapping *mapping, u64 time_ns)
{
	user_file_put(mapping->file);
	mapping->file = user_file_get(space->files, mapping->map, time_ns, &mapping->ask_again);
	mapping->defined = false;
	/* A JIT that never has its code writable and executable at once maps a memfd twice. */
	mapping->anonymous = !mapping->file->is_elf && !mapping->ask_again &&
			     !mapping->map->build_id.size &&
			     text_has_prefix(mapping->map->path, "/memfd:");
}

static struct spot space_find(struct user_space *space, u64 time_ns, u64 address)
{
	struct user_mapping *mapping = space_owner(&space->ranges, address);
	u64 file_start;

	if (!mapping || time_ns < mapping->trusted_ns)
		return (struct spot){};
	if (!mapping->anonymous && (!mapping->file || mapping->ask_again))
		mapping_find_file(space, mapping, time_ns);
	if (mapping->anonymous)
		return (struct spot){ mapping };
	file_start = mapping->map->start - mapping->map->file_offset;
	if (!mapping->file->is_elf)
		return (struct spot){ mapping, file_start };
	/* Segments can share a page, so it is the address and not the mapping that picks one. */
	vec_for_each(segment, &mapping->file->code)
		if (range_contains(segment->file_offset, segment->file_size, address - file_start))
			return (struct spot){ mapping, file_start + segment->file_offset -
							       segment->address };
	return (struct spot){};
}

static struct inspected_file *mapping_inspect(struct user_space *space,
					      struct user_mapping *mapping)
{
	struct inspected_file *elf = mapping->file->open;

	if (elf || !mapping->lost) {
		elf = user_file_inspect(space->files, mapping->file, mapping->map);
		mapping->lost = !elf;
	}
	return elf;
}

/* Which of the file's objects this process has at @bias. */
static size_t space_place(struct user_space *space, struct user_file *file, u64 bias)
{
	size_t place = 0;

	vec_for_each(placement, &space->placements) {
		if (placement->file == file && placement->bias == bias)
			return place;
		place += placement->file == file;
	}
	file->users++;
	vec_push(&space->placements, (struct user_placement){ file, bias });
	return place;
}

static struct user_object *spot_object(struct user_space *space, struct spot spot)
{
	struct user_mapping *mapping = spot.mapping;
	struct user_object *object;

	if (mapping->defined && mapping->bias == spot.bias)
		return &mapping->file->objects.at[mapping->place];
	mapping->defined = true;
	mapping->bias = spot.bias;
	mapping->place = space_place(space, mapping->file, spot.bias);
	object = user_file_object(space->files, mapping->file, mapping->place);
	writer_define(space->files->context->writer, RECORD_MAPPING,
		      &(struct mapping){ .process = space->process,
					 .object = object->id,
					 .bias = spot.bias,
					 .start = mapping->map->start,
					 .size = mapping->map->size,
					 .since_ns = mapping->since_ns });
	return object;
}

static u32 object_add_location(struct user_object *object, struct writer *writer,
			       struct inspected_file *elf, u64 address, u32 flags)
{
	const struct table_symbol *found =
		elf ? inspector_symbol(elf, address - !!(flags & LOCATION_RETURN)) : NULL;
	struct table_symbol symbol;
	u32 location;

	if (!found)
		return location_cache_add(&object->locations, writer, object->id, NULL, address,
					  flags);
	symbol = *found;
	symbol.id = map_get(&object->symbol_ids, symbol.address);
	location =
		location_cache_add(&object->locations, writer, object->id, &symbol, address, flags);
	map_insert(&object->symbol_ids, symbol.address)->value = symbol.id;
	return location;
}

u32 user_space_locate(struct user_space *space, u64 time_ns, u64 address, u32 flags)
{
	struct spot spot = space_find(space, time_ns, address - !!flags);
	struct ingest_context *context = space->files->context;
	struct user_object *object;

	flags |= LOCATION_USER;
	if (!spot.mapping)
		return context_unknown(context, address, flags);
	if (spot.mapping->anonymous) {
		if (!space->jit)
			space->jit = jit_create(context, &space->files->clock, space->pid,
						space->since_ns);
		return jit_locate(space->jit, time_ns, address, flags);
	}
	object = spot_object(space, spot);
	address -= spot.bias;
	return location_cache_get(&object->locations, address, flags) ?:
		       object_add_location(object, context->writer,
					   mapping_inspect(space, spot.mapping), address, flags);
}

static const struct abi_sigreturn *vdso_sigreturn(struct inspected_file *vdso,
						  const struct abi *abi, u64 pc, bool is_return)
{
	const struct table_symbol *symbol = abi ? inspector_symbol(vdso, pc) : NULL;

	if (!symbol || (is_return && symbol->address != pc))
		return NULL;
	array_for_each(sigreturn, abi->sigreturns)
		if (sigreturn->symbol && !strcmp(sigreturn->symbol, symbol->name))
			return sigreturn;
	return NULL;
}

static bool file_is_loader(const struct user_file *file)
{
	return text_has_prefix(user_file_name(file), "ld-") ||
	       text_has_prefix(user_file_name(file), "ld64.so");
}

static enum code_kind ruleless_kind(const struct user_file *file, struct inspected_file *elf,
				    u64 address)
{
	const struct object object = { .sections = { file->sections.at, file->sections.len } };
	const struct section *section = object_section_at(&object, address);
	const struct table_symbol *symbol = inspector_symbol(elf, address);

	/* Linkers give a library the start of its text as an entry, so that alone proves nothing. */
	if (symbol && symbol->address == file->entry && !strcmp(symbol->name, "_start"))
		return CODE_ENTRY;
	if (range_contains(file->entry, LOADER_ENTRY_SIZE, address) && file_is_loader(file))
		return CODE_ENTRY;
	if (file->kind == OBJECT_VDSO)
		return symbol && symbol->address == address ? CODE_VDSO_START : CODE_VDSO;
	if ((symbol && symbol->address == address) ||
	    (section &&
	     (text_has_prefix(section->name, ".plt") || !strcmp(section->name, ".iplt"))))
		return CODE_FRAMELESS;
	return CODE_OPAQUE;
}

struct code_facts user_space_facts(struct user_space *space, const struct abi *abi, u64 time_ns,
				   u64 pc, bool is_return)
{
	struct spot spot = space_find(space, time_ns, pc - is_return);
	struct code_facts facts = { .kind = CODE_OPAQUE };
	struct inspected_file *elf;

	if (!spot.mapping)
		return (struct code_facts){ .kind = CODE_NONE };
	if (spot.mapping->anonymous)
		return (struct code_facts){ .kind = CODE_GENERATED };
	elf = mapping_inspect(space, spot.mapping);
	if (!elf)
		return facts;
	pc -= spot.bias;
	if (spot.mapping->file->kind == OBJECT_VDSO)
		facts.sigreturn = vdso_sigreturn(elf, abi, pc, is_return);
	facts.rule = inspector_frame_rule(elf, pc - is_return);
	if (!facts.rule)
		facts.kind = ruleless_kind(spot.mapping->file, elf, pc - is_return);
	return facts;
}
