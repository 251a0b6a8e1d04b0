// SPDX-License-Identifier: GPL-2.0
/* The modules that have samples, or came or went: their loads in time, and their sections' sizes. */
#include "export/html_data.h"
#include "profile/loads.h"

static void set_moment(const struct page *page, json_object *object, const char *key,
		       const struct load *load, u64 time_ns)
{
	json_set_number(object, key, page_moment(page, load->input, time_ns ?: UINT64_MAX));
}

static void add_load(const struct page *page, json_object *module, const struct load *load)
{
	const struct object *object = load->object;
	json_object *entry = json_push_object(json_object_object_get(module, "loads"));
	bool found = object->flags & OBJECT_FOUND_LOADED;

	set_moment(page, entry, "sinceNs", load, object->since_ns ?: 1);
	set_moment(page, entry, "untilNs", load, object->until_ns);
	if (load_init_seen(load))
		set_moment(page, entry, "initUntilNs", load,
			   load_init_end_ns(load) ?: object->until_ns);
	json_set_flag(entry, "loaded", !found);
	json_set_flag(entry, "unloaded", load_unloaded_ns(load));
	json_set_flag(entry, "failed", object->flags & OBJECT_INIT_FAILED);
}

/* A load that was found in place has lost its init sections, which another load may still show. */
static void add_sections(json_object *module, const struct load *load, struct intern *known)
{
	json_object *sections = json_object_object_get(module, "sections");

	vec_for_each(section, &load->object->sections) {
		AUTO_FREE char *key = xasprintf("%p %s", module, section->name ?: "");
		size_t before = known->items.len;
		json_object *entry;

		if (intern_string(known, key) <= before || !section->name || !section->size)
			continue;
		entry = json_push_object(sections);
		json_set_text(entry, "name", section->name);
		json_set_number(entry, "size", section->size);
		json_set_flag(entry, "exact", section->flags & SECTION_SIZE_EXACT);
		json_set_flag(entry, "code", section->flags & SECTION_CODE);
	}
}

void page_add_modules(struct page *page)
{
	json_object *modules = json_add_array(page->data, "modules");
	CLEANUP(loads_free) struct load_list loads = {};
	CLEANUP(map_free) struct map by_binary = {};
	CLEANUP(intern_free) struct intern sections = {};

	loads_list(page->profile, &loads);
	vec_for_each(load, &loads) {
		u32 binary = load->binary - page->profile->binaries.at;
		json_object *module = map_get_pointer(&by_binary, binary);

		if (!page->binary_numbers[binary] && !load_init_seen(load) &&
		    !load_unloaded_ns(load))
			continue;
		if (!module) {
			module = json_push_object(modules);
			map_insert(&by_binary, binary)->pointer = module;
			json_set_number(module, "object", page_binary(page, binary));
			json_add_array(module, "loads");
			json_add_array(module, "sections");
		}
		add_load(page, module, load);
		add_sections(module, load, &sections);
	}
}
