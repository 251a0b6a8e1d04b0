// SPDX-License-Identifier: GPL-2.0
#include "profile/owners.h"

#include "profile/names.h"
#include "symbols/demangle.h"

struct search {
	const struct profile *profile;
	struct sources *sources;
	const struct address_query *query;
	struct owners *owners;
	bool name_known; /* though perhaps not at the time asked for */
	/* The object in hand. */
	const struct input *input;
	u32 id;
	const struct object *object;
};

static bool is_in_process(const struct object *object)
{
	return object->kind == OBJECT_FILE || object->kind == OBJECT_VDSO;
}

/* Of nested symbols, the innermost. */
static u32 symbol_at(const struct capture *capture, u32 object, u64 address)
{
	const struct symbol *best = capture->symbols.at;

	vec_for_each(symbol, &capture->symbols)
		if (symbol->object == object && symbol->address >= best->address &&
		    range_contains(symbol->address, symbol->size, address))
			best = symbol;
	return best - capture->symbols.at;
}

static bool is_init_code(const struct object *object, u64 address)
{
	const struct region *region = object_region_at(object, address);
	const struct section *section = object_section_at(object, address);

	return (region ? region->flags : section ? section->flags : 0) & SECTION_INIT;
}

/* A module found loaded still lists its init code, whose memory may be another's by then. */
static bool was_freed_before(const struct object *object, u64 address)
{
	return is_init_code(object, address) && object->flags & OBJECT_FOUND_LOADED &&
	       object->init_until_ns && object->init_until_ns <= object->since_ns;
}

static bool is_at_time(const struct search *search, const struct owner *owner)
{
	const struct input *input = search->input;
	const struct filter *filter = search->profile->filter;
	u64 until_ns =
		filter->from_given && !filter->until_given ? input->from_ns : input->until_ns;

	return owner->since_ns <= until_ns &&
	       (!owner->until_ns || input->from_ns < owner->until_ns);
}

/* The owner as it is now in the list, or NULL if it is filtered out. */
static struct owner *add_owner(struct search *search, u64 address, const struct mapping *mapping)
{
	const struct capture *capture = search->input->capture;
	const struct object *object = search->object;
	struct owner owner = {
		.input = search->input,
		.place = { capture, search->id, 0, address },
		.ip = is_in_process(object) ? 0 : address,
		.mapping = mapping,
		.since_ns = object->flags & OBJECT_FOUND_LOADED ? 0 : object->since_ns,
		.until_ns = object->until_ns,
	};

	if (was_freed_before(object, address))
		owner.ip = owner.until_ns = 0;
	else if (is_init_code(object, address))
		owner.until_ns = object->init_until_ns ?: object->live_ns ?: object->until_ns;
	if (mapping) {
		owner.ip = address + mapping->bias;
		owner.since_ns = mapping->since_ns;
	}
	if (!is_at_time(search, &owner))
		return NULL;
	vec_for_each(known, search->owners)
		if (known->input == owner.input && known->place.object == search->id &&
		    known->place.address == address)
			return known;
	owner.place.symbol = symbol_at(capture, search->id, address);
	vec_push(search->owners, owner);
	return vec_last(search->owners);
}

static bool process_is_kept(const struct input *input, u32 process)
{
	vec_for_each(thread, &input->capture->threads)
		if (thread->process == process &&
		    input->thread_kept[thread - input->capture->threads.at])
			return true;
	return false;
}

static void find_running(struct search *search)
{
	const struct capture *capture = search->input->capture;
	const struct object *object = search->object;
	u64 address = search->query->number;

	if (is_in_process(object)) {
		vec_for_each(mapping, &capture->mappings) {
			struct owner *owner;

			if (mapping->object != search->id ||
			    !range_contains(mapping->start, mapping->size, address) ||
			    !process_is_kept(search->input, mapping->process))
				continue;
			owner = add_owner(search, address - mapping->bias, mapping);
			if (owner)
				owner->processes++;
		}
		return;
	}
	if (was_freed_before(object, address))
		return;
	if (object->regions.len ?
		    object_region_at(object, address) != NULL :
		    object_section_at(object, address) || symbol_at(capture, search->id, address))
		add_owner(search, address, NULL);
}

static void add_in_section(struct search *search, const char *name, u64 offset)
{
	const struct section *section = object_section_named(search->object, name);

	search->name_known |= section != NULL;
	if (section && offset < section->size)
		add_owner(search, section->address + offset, NULL);
}

static struct build *object_build(struct search *search)
{
	return source_build(search->sources,
			    &(struct code_place){ search->input->capture, search->id });
}

static void find_vma(struct search *search)
{
	const struct section *section = object_section_at(search->object, search->query->number);
	u64 vma = search->query->number;

	if (search->object->kind == OBJECT_MODULE)
		add_in_section(search, ".text", vma);
	else if (search->object->kind == OBJECT_KERNEL)
		add_in_section(search, ".text", vma - build_kernel_text(object_build(search)));
	else if (is_in_process(search->object) && section && section->flags & SECTION_CODE)
		add_owner(search, vma, NULL);
}

/* Without an object to go by, a small number would be inside the .text of every module. */
static void find_program_vma(struct search *search)
{
	if (is_in_process(search->object) || search->profile->filter->objects.len)
		find_vma(search);
}

static bool symbol_is_named(const char *raw_name, const char *name)
{
	AUTO_FREE char *readable = NULL;

	if (strpbrk(name, ":("))
		readable = symbol_demangle(raw_name, strchr(name, '('));
	return !strcmp(readable ?: raw_name, name);
}

static bool function_is_named(const struct function *function, const char *name)
{
	return function->symbol &&
	       (!strcmp(function->label, name) || !strcmp(function->name, name) ||
		symbol_is_named(function->raw_name, name));
}

static void find_sampled_function(struct search *search)
{
	const struct address_query *query = search->query;

	vec_for_each(function, &search->profile->functions) {
		const struct section *section;
		struct code_place place;

		if (function->binary != search->input->binary_of[search->id] ||
		    !function_is_named(function, query->name))
			continue;
		search->name_known = true;
		section = function->section ?
				  object_section_named(search->object, function->section) :
				  NULL;
		place = function_place(search->profile, function, query->number);
		if (section)
			add_owner(search, section->address + function->offset + query->number,
				  NULL);
		else if (place.capture == search->input->capture && place.object == search->id)
			add_owner(search, place.address, NULL);
	}
}

/* The reverse of source_file_address(). */
static void add_file_address(struct search *search, struct build *build, u64 address)
{
	const struct elf_section *section = elf_file_section_at(build_any_file(build), address);
	const struct section *text = object_section_named(search->object, ".text");

	if (search->object->kind == OBJECT_MODULE && section)
		add_in_section(search, section->name, address - section->address);
	else if (search->object->kind == OBJECT_KERNEL && text && build_kernel_text(build))
		add_owner(search, text->address + (address - build_kernel_text(build)), NULL);
	else if (is_in_process(search->object) && search->object->sections.len)
		add_owner(search, address, NULL);
}

static void find_function_in_file(struct search *search)
{
	struct build *build = object_build(search);
	const struct symbol_table *table = build ? build_symbols(build) : NULL;

	if (!table)
		return;
	vec_for_each(symbol, &table->symbols) {
		if (symbol_is_named(symbol->name, search->query->name)) {
			search->name_known = true;
			add_file_address(search, build, symbol->address + search->query->number);
		}
	}
}

static void find_name(struct search *search)
{
	const struct address_query *query = search->query;
	bool chosen = query->object || search->profile->filter->objects.len;

	/* The kernel names the module of every function that is in one. */
	if (query->size && !chosen && search->object->kind != OBJECT_KERNEL &&
	    search->object->kind != OBJECT_GENERATED)
		return;
	if (chosen)
		add_in_section(search, query->name, query->number);
	find_sampled_function(search);
	/* Reading the file of every module that was merely loaded would take seconds. */
	if (chosen || search->object->kind != OBJECT_MODULE || search->object->path)
		find_function_in_file(search);
}

static bool binary_is_wanted(const struct search *search, const char *word,
			     const struct binary *binary)
{
	const struct word_list *objects = &search->profile->filter->objects;

	if (word && !binary_matches(word, binary))
		return false;
	vec_for_each(object, objects)
		if (binary_matches(*object, binary))
			return true;
	return !objects->len;
}

/* Says whether any object has that @word for its name. */
static bool visit_objects(struct search *search, const char *word,
			  void (*visit)(struct search *search))
{
	const struct profile *profile = search->profile;
	bool any = false;

	vec_for_each(input, &profile->inputs) {
		search->input = input;
		for (search->id = 1; search->id < input->capture->objects.len; search->id++) {
			search->object = &input->capture->objects.at[search->id];
			if (!binary_is_wanted(search, word,
					      &profile->binaries.at[input->binary_of[search->id]]))
				continue;
			any = true;
			visit(search);
		}
	}
	return any;
}

static int compare_owners(const void *left, const void *right)
{
	const struct owner *a = left, *b = right;

	if (a->input != b->input)
		return COMPARE(a->input, b->input);
	if (a->since_ns != b->since_ns)
		return COMPARE(a->since_ns, b->since_ns);
	return COMPARE(a->place.object, b->place.object) ?:
		       COMPARE(a->place.address, b->place.address);
}

static struct error *find_by_name(struct search *search)
{
	const struct address_query *query = search->query;
	AUTO_FREE char *word = NULL;

	visit_objects(search, query->object, find_name);
	/* As sanitizers print it: "libc.so.6+0x9a1c0". */
	if (search->name_known ||
	    (!query->object && query->number && visit_objects(search, query->name, find_vma)))
		return NULL;
	word = xasprintf("%s%s%s", query->object ?: "", query->object ? ":" : "", query->name);
	return names_unknown(search->profile, word, NAME_FUNCTION);
}

static void find_by_number(struct search *search)
{
	const struct address_query *query = search->query;
	struct address_query as_name = { .object = query->object,
					 .name = strrchr(query->text, ':') ?
							 strrchr(query->text, ':') + 1 :
							 query->text };

	if (query->maybe_name) {
		search->query = &as_name;
		visit_objects(search, query->object, find_name);
		search->query = query;
	}
	if (!search->name_known)
		visit_objects(search, query->object, find_running);
	if (!search->name_known && !search->owners->len)
		visit_objects(search, query->object, query->object ? find_vma : find_program_vma);
}

static void visit_nothing(struct search *search)
{
}

struct error *owners_find(const struct profile *profile, struct sources *sources,
			  const struct address_query *query, struct owners *owners)
{
	struct search search = { profile, sources, query, owners };

	owners->len = 0;
	if (query->object && !visit_objects(&search, query->object, visit_nothing))
		return names_unknown(profile, query->object, NAME_OBJECT);
	if (query->name)
		TRY(find_by_name(&search));
	else
		find_by_number(&search);
	vec_sort(owners, compare_owners);
	return NULL;
}

struct owner_symbol owner_symbol(struct sources *sources, const struct owner *owner)
{
	const struct code_place *place = &owner->place;
	const struct symbol *sampled = &place->capture->symbols.at[place->symbol];
	const struct table_symbol *symbol = NULL;
	struct build *build;
	u64 address;

	if (sampled->name)
		return (struct owner_symbol){ sampled->name, place->address - sampled->address,
					      sampled->size, sampled->flags & SYMBOL_SIZE_EXACT };
	build = source_build(sources, place);
	if (build && build_symbols(build) &&
	    source_file_address(build, build_any_file(build), place, &address))
		symbol = symbol_table_find(build_symbols(build), address);
	if (!symbol)
		return (struct owner_symbol){};
	return (struct owner_symbol){ symbol->name, address - symbol->address, symbol->size,
				      symbol->size_exact };
}

bool owner_vma(struct sources *sources, const struct owner *owner, u64 *vma)
{
	const struct section *section =
		object_section_at(owner_object(owner), owner->place.address);
	struct build *build = source_build(sources, &owner->place);

	if (owner_object(owner)->kind != OBJECT_MODULE)
		return build && source_file_address(build, NULL, &owner->place, vma);
	if (!section || !section->name || section->name[0] == '[')
		return false;
	*vma = owner->place.address - section->address;
	return true;
}
