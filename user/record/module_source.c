// SPDX-License-Identifier: GPL-2.0
#include "record/module_source.h"

#include <elf.h>
#include <sys/eventfd.h>

#include "base/file.h"
#include "record/kernel_image.h"

static struct module_source *source_of(struct kernel_source *kernel)
{
	return container_of(kernel, struct module_source, kernel);
}

struct module_source *module_source_lock(struct module_source *source)
{
	pthread_mutex_lock(&source->lock);
	return source;
}

void module_source_unlock(struct module_source **source)
{
	if (netlink_wants_read((*source)->client))
		eventfd_write((*source)->missed_doorbell, 1);
	pthread_mutex_unlock(&(*source)->lock);
}

u64 module_source_now(struct module_source *source)
{
	MODULE_SOURCE_LOCKED(locked, source);
	u64 now_ns;

	return error_discard(netlink_now(locked->client, &now_ns)) ? 0 : now_ns;
}

static bool symbol_lookup(struct kernel_source *kernel, u64 address, enum kprofx_owner owner,
			  struct kernel_symbol *symbol)
{
	MODULE_SOURCE_LOCKED(source, source_of(kernel));
	struct netlink_symbol found;

	if (error_discard(netlink_lookup(source->client, address, &found)) ||
	    found.owner != owner || !range_contains(found.address, found.size, address))
		return false;
	symbol->address = found.address;
	symbol->size = found.size;
	snprintf(symbol->name, sizeof(symbol->name), "%.*s", KERNEL_SYMBOL_SIZE - 1, found.name);
	return true;
}

static bool core_symbol(struct kernel_source *kernel, u64 address, struct kernel_symbol *symbol)
{
	return symbol_lookup(kernel, address, KPROFX_OWNER_KERNEL, symbol);
}

static bool generated_symbol(struct kernel_source *kernel, u64 address, u64 time_ns,
			     struct kernel_symbol *symbol)
{
	struct module_source *source = source_of(kernel);
	u64 asked_ns = module_source_now(source);
	struct kernel_symbol seen;

	if (symbol_lookup(kernel, address, KPROFX_OWNER_GENERATED, &seen))
		return sideband_generated_symbol(source->sideband, address, time_ns, &seen,
						 asked_ns, symbol);
	/* The kernel's look-up does not know ftrace's trampolines and kprobes' pages. */
	return generated_listing_find(&source->generated, source->sideband, asked_ns, address,
				      time_ns, symbol);
}

static u32 section_flags(u32 memory_flags)
{
	return (memory_flags & KPROFX_MEM_TEXT ? SECTION_CODE : 0) |
	       (memory_flags & KPROFX_MEM_INIT ? SECTION_INIT : 0);
}

static void section_add(struct module_layout *layout, const struct kprofx_entry *entry)
{
	struct section section = { .address = entry->address,
				   .flags = section_flags(entry->flags) };

	if (entry->flags & KPROFX_MEM_LOADER) {
		AUTO_FREE char *name = xasprintf("[%s]", entry->name + (entry->name[0] == '.'));

		section.name = arena_strdup(&layout->names, name);
		section.size = entry->size;
		section.flags |= SECTION_SIZE_EXACT;
	} else {
		section.name = arena_strdup(&layout->names, entry->name);
	}
	vec_push(&layout->sections, section);
}

static bool module_layout(struct kernel_source *kernel, u64 id, struct module_layout *layout)
{
	CLEANUP(netlink_description_free) struct netlink_description description = {};
	MODULE_SOURCE_LOCKED(source, source_of(kernel));
	const struct kprofx_load *load = &description.load;

	if (error_discard(netlink_describe(source->client, id, &description)))
		return false;
	snprintf(layout->name, sizeof(layout->name), "%s", load->name);
	layout->build_id = description.build_id;
	layout->base = load->base;
	for (const struct kprofx_region *region = load->regions;
	     region < load->regions + load->nr_regions; region++)
		vec_push(&layout->regions, (struct region){ region->address, region->size,
							    section_flags(region->flags) });
	netlink_entry_for_each(entry, &description.sections)
		section_add(layout, entry);
	return true;
}

static void module_symbols(struct kernel_source *kernel, u64 load, struct symbol_table *table)
{
	MODULE_SOURCE_LOCKED(source, source_of(kernel));
	AUTO_BUFFER entries = {};
	const char *file = NULL;

	if (error_discard(netlink_symbols(source->client, load, &entries)))
		return;
	netlink_entry_for_each(entry, &entries) {
		struct table_symbol symbol = {
			.address = entry->address,
			.size = entry->size,
			.name = entry->name,
			.file = file,
			.binding = ELF64_ST_BIND(entry->info),
			.type = ELF64_ST_TYPE(entry->info),
		};

		if (symbol.type == STT_FILE)
			file = *entry->name ? entry->name : NULL;
		else if (symbol.type == STT_FUNC || symbol.type == STT_NOTYPE)
			symbol_table_add(table, &symbol);
	}
}

static bool module_code(struct kernel_source *kernel, u64 load, u64 address, u64 size,
			struct buffer *code)
{
	MODULE_SOURCE_LOCKED(source, source_of(kernel));

	return !error_discard(netlink_code(source->client, load, address, size, code));
}

static void applied(struct kernel_source *kernel, u64 time_ns)
{
	MODULE_SOURCE_LOCKED(source, source_of(kernel));
	size_t done = time_ns ? vec_upper_bound(&source->layout_events, time_ns, time_ns - 1) : 0;

	/* If this fails, the module keeps its copies until the next one. */
	if (done && !error_discard(netlink_ack(source->client,
					       source->layout_events.at[done - 1].sequence)))
		vec_splice(&source->layout_events, 0, done, 0);
}

static const struct kernel_source_ops ops = {
	.core_symbol = core_symbol,
	.module_layout = module_layout,
	.module_symbols = module_symbols,
	.module_code = module_code,
	.applied = applied,
	.generated_symbol = generated_symbol,
};

void module_source_init(struct module_source *source, struct netlink_client *client,
			struct sideband *sideband)
{
	*source = (struct module_source){
		.kernel.ops = &ops,
		.sideband = sideband,
		.missed_doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.client = client,
	};
	kernel_image_describe(&source->kernel);
}

void module_source_free(struct module_source *source)
{
	netlink_close(source->client);
	close_p(&source->missed_doorbell);
	vec_free(&source->layout_events);
	symbol_table_free(&source->generated.table);
}
