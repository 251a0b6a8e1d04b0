// SPDX-License-Identifier: GPL-2.0
#include "ingest/module_load.h"

#include "base/text.h"
#include "ingest/module_targets.h"

#define KEPT_FUNCTION_MAX (1 << 20)

static void layout_free(struct module_layout *layout)
{
	vec_free(&layout->regions);
	vec_free(&layout->sections);
	arena_free(&layout->names);
}

static const struct region *region_at(const struct module_layout *layout, u64 address)
{
	vec_for_each(region, &layout->regions)
		if (range_contains(region->address, region->size, address))
			return region;
	return NULL;
}

static int section_compare(const void *left, const void *right)
{
	const struct section *a = left, *b = right;

	return COMPARE(a->address, b->address) ?: strcmp(a->name, b->name);
}

/* The kernel keeps no sizes: a section reaches at most to the next, or to its region's end. */
static void layout_bound_sections(struct module_layout *layout)
{
	vec_sort(&layout->sections, section_compare);
	vec_for_each(section, &layout->sections) {
		const struct region *region = region_at(layout, section->address);
		u64 end;

		if (!region) {
			section->flags |=
				text_has_prefix(section->name, ".init") ? SECTION_INIT : 0;
			continue;
		}
		section->flags |= region->flags & (SECTION_CODE | SECTION_INIT);
		end = region->address + region->size;
		if (section != vec_last(&layout->sections))
			end = min(end, section[1].address);
		section->size = section->size ?: end - section->address;
	}
}

/* Makes @layout the load's own, and points the object at it. */
static void load_adopt(struct module_load *load, const struct module_layout *layout)
{
	struct object *object = &load->object;

	load->layout = *layout;
	layout_bound_sections(&load->layout);
	object->name = load->layout.name;
	object->build_id = layout->build_id;
	object->base = layout->base;
	object->sections = (typeof(object->sections)){ layout->sections.at, layout->sections.len };
	object->regions = (typeof(object->regions)){ layout->regions.at, layout->regions.len };
}

static bool layout_fetch(const struct module_load *load, struct module_layout *layout)
{
	struct kernel_source *source = load->context->options.kernel;

	if (source->ops->module_layout(source, load->source_id, layout))
		return true;
	layout_free(layout);
	return false;
}

/* Parameter handlers run before the loader has listed the sections. Says whether it has by now. */
static bool load_catch_up(struct module_load *load)
{
	struct module_layout layout = {};

	if (load->layout.sections.len || !layout_fetch(load, &layout))
		return false;
	if (!layout.sections.len) {
		layout_free(&layout);
		return false;
	}
	/* The regions stay: they are what the load has mapped, and must give back. */
	vec_free(&layout.regions);
	layout.regions = load->layout.regions;
	load->layout.regions = (typeof(layout.regions)){};
	layout_free(&load->layout);
	load_adopt(load, &layout);
	symbol_table_free(&load->symbols);
	load->has_symbols = false;
	return true;
}

void module_load_write(struct module_load *load)
{
	struct writer *writer = load->context->writer;

	if (!load->id) {
		load->id = writer_define(writer, RECORD_OBJECT, &load->object);
		return;
	}
	load_catch_up(load);
	writer_redefine(writer, RECORD_OBJECT, load->id, &load->object);
}

static u64 symbol_limit(const struct module_load *load, const struct table_symbol *symbol)
{
	const struct section *section = object_section_at(&load->object, symbol->address);
	const struct region *region = region_at(&load->layout, symbol->address);

	if (section)
		return section->address + section->size;
	/* With no section to end it, a label could run on into the loader's stubs. */
	return region && symbol->size ? region->address + region->size : symbol->address;
}

static void load_fetch_symbols(struct module_load *load)
{
	struct kernel_source *source = load->context->options.kernel;
	bool has_sizes = false;

	load->file = module_file_find(load->files, &load->layout);
	if (load->file) {
		module_file_size_sections(load->file, &load->layout);
		load->object.path = module_file_path(load->file);
	}
	if (source->ops->module_symbols)
		source->ops->module_symbols(source, load->source_id, &load->symbols);
	vec_for_each(symbol, &load->symbols.symbols) {
		symbol->limit = symbol_limit(load, symbol);
		has_sizes |= symbol->size != 0;
	}
	/* kallsyms has no sizes, and the file's symbols outrank its bare labels. */
	if (!has_sizes && load->file)
		module_file_add_symbols(load->file, &load->layout, &load->symbols);
	if (!load->symbols.symbols.len && !load->file && load->context->options.live)
		writer_warn(
			load->context->writer,
			"the functions of %s are not known without its .ko; record with --debug-dir",
			load->object.name);
	symbol_table_seal(&load->symbols);
	load->has_symbols = true;
	writer_redefine(load->context->writer, RECORD_OBJECT, load->id, &load->object);
}

/* What annotation needs must be taken now: the module may leave, and its .ko be rebuilt. */
static void function_keep(struct module_load *load, struct table_symbol *symbol)
{
	struct kernel_source *source = load->context->options.kernel;
	struct writer *writer = load->context->writer;
	u32 id = symbol_define(writer, load->id, symbol);
	AUTO_BUFFER code = {};

	if (map_get(&load->kept, id))
		return;
	map_insert(&load->kept, id)->value = true;
	if (source->ops->module_code && symbol->size <= KEPT_FUNCTION_MAX &&
	    source->ops->module_code(source, load->source_id, symbol->address, symbol->size,
				     &code)) {
		module_targets_define(load,
				      &(struct machine_code){ code.at, code.len, symbol->address });
		writer_define(writer, RECORD_CODE, &(struct code){ id, { code.at, code.len } });
	}
	if (load->file)
		module_file_keep_lines(load->file, &load->layout, symbol);
}

static const struct table_symbol *load_define_function(struct kernel_text *text, u64 address)
{
	struct module_load *load = container_of(text, struct module_load, text);
	struct table_symbol *symbol;

	if (!load->has_symbols)
		load_fetch_symbols(load);
	symbol = symbol_table_find(&load->symbols, address);
	if (!symbol || symbol->address != address)
		return NULL;
	symbol_define(load->context->writer, load->id, symbol);
	return symbol;
}

static u32 load_locate(struct kernel_text *text, u64 address, u32 flags)
{
	struct module_load *load = container_of(text, struct module_load, text);
	struct location location = { address, .flags = flags };
	struct table_symbol *symbol;

	if (load_catch_up(load) || !load->has_symbols)
		load_fetch_symbols(load);
	symbol = symbol_table_find(&load->symbols, location_instruction(&location));
	if (!symbol)
		symbol = module_stub_at(load, location_instruction(&location));
	if (symbol)
		function_keep(load, symbol);
	return location_cache_add(&text->locations, load->context->writer, load->id, symbol,
				  address, flags);
}

struct module_load *module_load_create(struct ingest_context *context, struct module_files *files,
				       u64 source_id)
{
	AUTO_FREE struct module_load *load = xcalloc(1, sizeof(*load));
	struct module_layout layout = {};

	load->text.locate = load_locate;
	load->text.define_function = load_define_function;
	load->context = context;
	load->files = files;
	load->source_id = source_id;
	load->object.kind = OBJECT_MODULE;
	if (!layout_fetch(load, &layout))
		return NULL;
	load_adopt(load, &layout);
	return steal(load);
}

void module_load_forget(struct module_load *load)
{
	location_cache_free(&load->text.locations);
	symbol_table_free(&load->symbols);
	map_free(&load->kept);
	vec_free(&load->stubs);
	arena_free(&load->stub_arena);
	load->id = 0;
	load->has_symbols = false;
	load->file = NULL;
	load->object.path = NULL;
}

void module_load_destroy(struct module_load *load)
{
	module_load_forget(load);
	layout_free(&load->layout);
	free(load);
}
