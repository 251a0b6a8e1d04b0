// SPDX-License-Identifier: GPL-2.0
#include "record/sysfs_kernel.h"

#include <dirent.h>
#include <pthread.h>

#include "base/file.h"
#include "base/map.h"
#include "record/kallsyms_generated.h"
#include "record/kernel_image.h"
#include "record/sysfs_module.h"

#define LISTING_LIMIT (16 << 20)

/* Its number for ingest is its inode's. */
struct load {
	struct sysfs_module module;
	u64 found_ns;
	u64 seen_ns; /* it was there until this at least, */
	u64 seen_in_init_ns; /* and in its init until this */
	bool gone;
};

struct sysfs_kernel {
	struct kernel_source source;
	struct sideband *sideband;
	struct sampler *clock;

	pthread_mutex_t lock; /* of @loads and what it points to */
	struct map loads;
	struct map unusable; /* inode numbers; only the polling thread uses it */

	struct symbol_table core; /* constant once sampling has begun */
	bool core_is_read;
	struct generated_listing generated; /* only ingest's thread uses it from then on */
};

static struct sysfs_kernel *kernel_of(struct kernel_source *source)
{
	return container_of(source, struct sysfs_kernel, source);
}

static u64 now(struct sysfs_kernel *kernel)
{
	return kernel->clock->ops->now(kernel->clock);
}

static void add_layout_input(struct batch *batch, enum input_kind kind, u64 time_ns,
			     const struct load *load)
{
	struct layout_input *input = batch_add(batch, kind, time_ns, sizeof(*input));

	input->load = load->module.inode;
	input->in_init = kind == INPUT_MODULE_FOUND && load->module.in_init;
}

static void load_find(struct sysfs_kernel *kernel, const struct dirent *entry, const char *listing,
		      struct batch *batch)
{
	struct sysfs_module module;
	struct load *load;

	switch (sysfs_module_read(&module, entry->d_name, entry->d_ino, listing)) {
	case SYSFS_MODULE_UNUSABLE:
		map_insert(&kernel->unusable, entry->d_ino)->value = true;
		return;
	case SYSFS_MODULE_NOT_READY:
		return;
	case SYSFS_MODULE_READ:
		break;
	}
	load = xcalloc(1, sizeof(*load));
	load->module = module;
	load->found_ns = load->seen_ns = load->seen_in_init_ns = now(kernel);
	map_insert(&kernel->loads, module.inode)->pointer = load;
	add_layout_input(batch, INPUT_MODULE_FOUND, load->found_ns, load);
}

static void load_confirm(struct load *load, u64 poll_ns, struct batch *batch)
{
	load->seen_ns = poll_ns;
	if (!load->module.in_init)
		return;
	load->module.in_init = sysfs_module_is_in_init(&load->module);
	if (load->module.in_init)
		load->seen_in_init_ns = poll_ns;
	else
		add_layout_input(batch, INPUT_MODULE_INIT_GONE, load->seen_in_init_ns, load);
}

/* One reading of the directory gives the inode numbers of all modules. */
static void loads_poll(struct sysfs_kernel *kernel, u64 poll_ns, struct batch *batch)
{
	DIR *directory = opendir(SYSFS_MODULE_DIR);
	AUTO_VEC(struct dirent) fresh = {};
	AUTO_BUFFER listing = {};
	const struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		struct load *load = map_get_pointer(&kernel->loads, entry->d_ino);

		if (load && !load->gone)
			load_confirm(load, poll_ns, batch);
		else if (!load && !map_get(&kernel->unusable, entry->d_ino))
			memcpy(vec_extend(&fresh, 1), entry,
			       min((size_t)entry->d_reclen, sizeof(*entry)));
	}
	closedir(directory);
	if (!fresh.len || error_discard(file_read("/proc/modules", LISTING_LIMIT, &listing)))
		return;
	vec_for_each(new_entry, &fresh)
		load_find(kernel, new_entry, (char *)listing.at, batch);
}

void sysfs_kernel_poll(struct kernel_source *source, struct batch *batch)
{
	struct sysfs_kernel *kernel = kernel_of(source);
	u64 poll_ns = now(kernel);

	if (!source->text_start)
		return;
	pthread_mutex_lock(&kernel->lock);
	loads_poll(kernel, poll_ns, batch);
	map_for_each(entry, &kernel->loads) {
		struct load *load = entry->pointer;

		if (load->gone || load->seen_ns >= poll_ns)
			continue;
		load->gone = true;
		add_layout_input(batch, INPUT_MODULE_GOING, load->seen_ns, load);
	}
	pthread_mutex_unlock(&kernel->lock);
}

/* Whatever the occasion, a reading serves the core kernel and generated code as well. */
static void symbols_read(struct sysfs_kernel *kernel, struct kallsyms *kallsyms)
{
	u64 read_ns = now(kernel);

	kallsyms_read(kallsyms, KALLSYMS_PATH, !kernel->core_is_read);
	if (kernel->core_is_read)
		return;
	kernel->core_is_read = true;
	kallsyms_core_table(kallsyms, &kernel->core);
	generated_listing_fill(&kernel->generated, kallsyms, read_ns);
}

/* A module's symbols go with it, so they cannot wait until it turns out to have been sampled. */
static void symbols_read_for_new_loads(struct sysfs_kernel *kernel)
{
	CLEANUP(kallsyms_free) struct kallsyms first = {}, second = {};
	AUTO_VEC(struct sysfs_module *) modules = {};

	pthread_mutex_lock(&kernel->lock);
	map_for_each(entry, &kernel->loads) {
		struct load *load = entry->pointer;

		if (!load->module.has_symbols && !load->gone)
			vec_push(&modules, &load->module);
	}
	pthread_mutex_unlock(&kernel->lock);
	if (!modules.len)
		return;
	symbols_read(kernel, &first);
	symbols_read(kernel, &second);
	vec_for_each(module, &modules)
		if (sysfs_module_is_loaded(*module))
			sysfs_module_take_symbols(*module, &first, &second);
}

void sysfs_kernel_begin(struct kernel_source *source, struct batch *batch)
{
	CLEANUP(kallsyms_free) struct kallsyms kallsyms = {};
	struct sysfs_kernel *kernel = kernel_of(source);

	sysfs_kernel_poll(source, batch);
	symbols_read_for_new_loads(kernel);
	if (!kernel->core_is_read && source->text_start)
		symbols_read(kernel, &kallsyms);
}

static bool core_symbol(struct kernel_source *source, u64 address, struct kernel_symbol *symbol)
{
	return kallsyms_table_symbol(&kernel_of(source)->core, 0, address, symbol);
}

/* Only ingest's thread frees a load, or changes what it reads of one. */
static const struct sysfs_module *module_numbered(struct sysfs_kernel *kernel, u64 number)
{
	struct load *load;

	pthread_mutex_lock(&kernel->lock);
	load = map_get_pointer(&kernel->loads, number);
	pthread_mutex_unlock(&kernel->lock);
	return load ? &load->module : NULL;
}

static bool module_layout(struct kernel_source *source, u64 load, struct module_layout *layout)
{
	const struct sysfs_module *module = module_numbered(kernel_of(source), load);

	if (!module)
		return false;
	if (!module->has_symbols)
		symbols_read_for_new_loads(kernel_of(source));
	sysfs_module_layout(module, layout);
	return true;
}

static void module_symbols(struct kernel_source *source, u64 load, struct symbol_table *table)
{
	const struct sysfs_module *module = module_numbered(kernel_of(source), load);

	/*
	 * kallsyms has no sizes. The kernel's own modules give every function a symbol, as the core
	 * does. Any other may be stripped, and a function would seem to run on through its neighbours.
	 */
	if (!module || module->out_of_tree)
		return;
	vec_for_each(entry, &module->symbols)
		symbol_table_add(table, &(struct table_symbol){ .address = entry->address,
								.name = entry->name,
								.binding = entry->binding });
}

static void load_destroy(struct load *load)
{
	sysfs_module_free(&load->module);
	free(load);
}

static void applied(struct kernel_source *source, u64 time_ns)
{
	struct sysfs_kernel *kernel = kernel_of(source);
	AUTO_VEC(struct load *) past = {};

	pthread_mutex_lock(&kernel->lock);
	map_for_each(entry, &kernel->loads) {
		struct load *load = entry->pointer;

		if (load->gone && load->seen_ns < time_ns)
			vec_push(&past, load);
	}
	vec_for_each(load, &past) {
		map_remove(&kernel->loads, (*load)->module.inode);
		load_destroy(*load);
	}
	pthread_mutex_unlock(&kernel->lock);
	symbols_read_for_new_loads(kernel);
}

static bool generated_symbol(struct kernel_source *source, u64 address, u64 time_ns,
			     struct kernel_symbol *symbol)
{
	struct sysfs_kernel *kernel = kernel_of(source);

	return source->text_start && generated_listing_find(&kernel->generated, kernel->sideband,
							    now(kernel), address, time_ns, symbol);
}

struct kernel_source *sysfs_kernel_create(struct sideband *sideband, struct sampler *clock)
{
	static const struct kernel_source_ops ops = {
		.core_symbol = core_symbol,
		.module_layout = module_layout,
		.module_symbols = module_symbols,
		.applied = applied,
		.generated_symbol = generated_symbol,
	};
	struct sysfs_kernel *kernel = xcalloc(1, sizeof(*kernel));

	kernel->source.ops = &ops;
	kernel_image_describe(&kernel->source);
	kernel->sideband = sideband;
	kernel->clock = clock;
	pthread_mutex_init(&kernel->lock, NULL);
	return &kernel->source;
}

void sysfs_kernel_destroy(struct kernel_source *source)
{
	struct sysfs_kernel *kernel = kernel_of(source);

	map_for_each(entry, &kernel->loads)
		load_destroy(entry->pointer);
	map_free(&kernel->loads);
	map_free(&kernel->unusable);
	symbol_table_free(&kernel->core);
	symbol_table_free(&kernel->generated.table);
	pthread_mutex_destroy(&kernel->lock);
	free(kernel);
}
