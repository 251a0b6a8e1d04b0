// SPDX-License-Identifier: GPL-2.0
#include "ingest/modules.h"

#include "ingest/module_file.h"
#include "ingest/module_load.h"

void modules_init(struct modules *modules, struct ingest_context *context, struct space *space)
{
	*modules = (struct modules){ context, space, module_files_create(context) };
}

void modules_free(struct modules *modules)
{
	map_for_each(entry, &modules->by_load)
		module_load_destroy(entry->pointer);
	map_free(&modules->by_load);
	module_files_destroy(modules->files);
}

void modules_restart(struct modules *modules, u64 time_ns)
{
	module_files_destroy(modules->files);
	modules->files = module_files_create(modules->context);
	map_for_each(entry, &modules->by_load) {
		struct module_load *load = entry->pointer;
		struct object *object = &load->object;

		module_load_forget(load);
		load->files = modules->files;
		object->flags |= OBJECT_FOUND_LOADED;
		object->loader_pid = 0;
		object->since_ns = time_ns;
		object->live_ns = 0;
		object->init_until_ns = object->init_until_ns ? time_ns : 0;
		module_load_write(load);
	}
}

static void load_begin(struct modules *modules, const struct input *input)
{
	const struct layout_input *event = (const void *)input->body;
	bool found = input->kind == INPUT_MODULE_FOUND;
	struct module_load *load =
		module_load_create(modules->context, modules->files, event->load);

	if (!load)
		return;
	map_insert(&modules->by_load, event->load)->pointer = load;
	load->object.flags = found ? OBJECT_FOUND_LOADED : 0;
	load->object.loader_pid = found || event->pid == PID_NONE ? 0 : event->pid;
	load->object.since_ns = input->time_ns;
	if (found && !event->in_init)
		load->object.init_until_ns = input->time_ns;
	module_load_write(load);

	vec_for_each(region, &load->layout.regions)
		if (region->flags & SECTION_CODE &&
		    !(region->flags & SECTION_INIT && load->object.init_until_ns))
			space_map(modules->space, region->address, region->size, &load->text);
}

/* Gives up the regions that have all of @flags. */
static void load_release(struct modules *modules, struct module_load *load, u32 flags)
{
	vec_for_each(region, &load->layout.regions)
		if ((region->flags & flags) == flags)
			space_release(modules->space, region->address, region->size, &load->text);
}

static void load_end(struct modules *modules, struct module_load *load, u64 time_ns, u32 flags)
{
	load->object.flags |= flags;
	load->object.until_ns = time_ns;
	load->object.init_until_ns = load->object.init_until_ns ?: time_ns;
	module_load_write(load);
	load_release(modules, load, SECTION_CODE);
	module_load_destroy(load);
}

void modules_apply(struct modules *modules, const struct input *input)
{
	const struct layout_input *event = (const void *)input->body;
	struct module_load *load;

	if (input->kind == INPUT_MODULE_GAP) {
		map_for_each(entry, &modules->by_load)
			load_end(modules, entry->pointer, input->time_ns, OBJECT_LOST_SIGHT);
		map_free(&modules->by_load);
		return;
	}

	load = map_get_pointer(&modules->by_load, event->load);
	if (!load) {
		if (input->kind == INPUT_MODULE_FOUND || input->kind == INPUT_MODULE_COMING)
			load_begin(modules, input);
	} else if (input->kind == INPUT_MODULE_LIVE) {
		load->object.live_ns = input->time_ns;
		module_load_write(load);
	} else if (input->kind == INPUT_MODULE_INIT_GONE) {
		load->object.init_until_ns = input->time_ns;
		module_load_write(load);
		load_release(modules, load, SECTION_CODE | SECTION_INIT);
	} else if (input->kind == INPUT_MODULE_GOING) {
		map_remove(&modules->by_load, event->load);
		load_end(modules, load, input->time_ns, event->in_init ? OBJECT_INIT_FAILED : 0);
	}
}
