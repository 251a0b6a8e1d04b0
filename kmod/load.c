// SPDX-License-Identifier: GPL-2.0
#include <linux/moduleparam.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "compat/compat.h"
#include "compat/module.h"
#include "load.h"

DEFINE_MUTEX(layout_lock);
LIST_HEAD(loads);

static u64 last_id;
static size_t kept_bytes;

static unsigned long keep_limit = SZ_64M;
module_param(keep_limit, ulong, 0644);
MODULE_PARM_DESC(keep_limit, "Bytes of symbols and code to keep of modules that have left");

/* A timer and not a work item: the init code that it waits for may be holding this CPU. */
static void load_look_at_init(struct timer_list *timer)
{
	struct load *load = container_of(timer, struct load, init_timer);
	u64 now = ktime_get_mono_fast_ns();

	if (!compat_module_has_init(load->mod))
		return;
	WRITE_ONCE(load->init_seen, now);
	mod_timer(timer, jiffies + 1);
}

struct load *load_create(struct module *mod, bool in_init, gfp_t gfp)
{
	struct load *load = kzalloc(sizeof(*load), gfp);

	lockdep_assert_held(&layout_lock);
	if (!load)
		return NULL;
	load->mod = mod;
	load->info.id = ++last_id;
	load->info.base = (unsigned long)compat_module_base(mod);
	load->info.flags = in_init ? KPROFX_LOAD_IN_INIT : 0;
	strscpy(load->info.name, mod->name, sizeof(load->info.name));
	load->has_init = compat_module_has_init(mod);
	compat_module_regions(mod, &load->info);
	timer_setup(&load->init_timer, load_look_at_init, 0);
	list_add_tail(&load->node, &loads);
	return load;
}

void load_destroy(struct load *load)
{
	load_unwatch_init(load);
	load_unpin(load);
	load_drop_copies(load);
	list_del(&load->node);
	kfree(load);
}

struct load *load_of_module(const struct module *mod)
{
	struct load *load;

	lockdep_assert_held(&layout_lock);
	list_for_each_entry_reverse(load, &loads, node) {
		if (load->mod == mod)
			return load;
	}
	return NULL;
}

static struct load *load_of_id(u64 id)
{
	struct load *load;

	lockdep_assert_held(&layout_lock);
	list_for_each_entry(load, &loads, node) {
		if (load->info.id == id)
			return load;
	}
	return NULL;
}

void load_watch_init(struct load *load)
{
	mod_timer(&load->init_timer, jiffies + 1);
}

void load_unwatch_init(struct load *load)
{
	timer_delete_sync(&load->init_timer);
}

void load_unpin(struct load *load)
{
	if (load->pinned)
		kobject_put(&load->mod->mkobj.kobj);
	load->pinned = false;
}

/*
 * The loader frees the section attributes unannounced if the rest of its sysfs set-up fails, which
 * ends with the notes. After that only a live patch can still fail before its init runs.
 */
static bool load_has_stable_sections(const struct load *load)
{
	struct module *mod = load->mod;

	if (!mod || load->pinned)
		return false;
	if (load->info.flags & KPROFX_LOAD_IN_INIT) {
		/* Before sect_attrs, which the loader set several locked sections earlier. */
		if (!smp_load_acquire(&mod->notes_attrs) || is_livepatch_module(mod))
			return false;
	}
	return mod->sect_attrs;
}

static struct blob *load_read_sections(struct load *load)
{
	image_build_id(load->mod, &load->info, &load->build_id);
	return image_sections(load->mod, &load->info);
}

static void load_drop(struct load *load, enum copy_kind kind)
{
	if (!load->copies[kind])
		return;
	kept_bytes -= load->copies[kind]->size;
	blob_put(load->copies[kind]);
	load->copies[kind] = NULL;
}

void load_drop_copies(struct load *load)
{
	enum copy_kind kind;

	for (kind = 0; kind < NR_COPY_KINDS; kind++)
		load_drop(load, kind);
}

/* The oldest go first: those wait for a reader that has stalled, not for one that keeps up. */
static void enforce_keep_limit(void)
{
	unsigned long limit = READ_ONCE(keep_limit);
	enum copy_kind kind;
	struct load *load;

	for (kind = 0; kind < NR_COPY_KINDS; kind++) {
		list_for_each_entry(load, &loads, node) {
			if (kept_bytes <= limit)
				return;
			load_drop(load, kind);
		}
	}
}

static void load_keep(struct load *load, enum copy_kind kind, struct blob *copy)
{
	lockdep_assert_held(&layout_lock);
	if (!copy)
		return;
	load->copies[kind] = copy;
	kept_bytes += copy->size;
	enforce_keep_limit();
}

static enum copy_kind code_kind(const struct kprofx_region *region)
{
	return region->flags & KPROFX_MEM_INIT ? COPY_INIT_CODE : COPY_CORE_CODE;
}

static void load_keep_code(struct load *load, enum copy_kind kind)
{
	unsigned int i;

	for (i = 0; i < load->info.nr_regions && !load->copies[kind]; i++) {
		const struct kprofx_region *region = &load->info.regions[i];

		if (region->flags & KPROFX_MEM_TEXT && code_kind(region) == kind)
			load_keep(load, kind, image_code(load->mod, region));
	}
}

/* Copies what the loader frees after a module's init. */
void load_keep_init(struct load *load)
{
	if (!load->copies[COPY_SYMBOLS])
		load_keep(load, COPY_SYMBOLS, image_symbols(load->mod, &load->info));
	if (load->has_init)
		load_keep_code(load, COPY_INIT_CODE);
}

/* Copies all that a request can ask for, as the module leaves. */
void load_keep_all(struct load *load)
{
	if (!load->pinned && load->mod->sect_attrs)
		load_keep(load, COPY_SECTIONS, load_read_sections(load));
	load_keep_init(load);
	load_keep_code(load, COPY_CORE_CODE);
}

/* Returns NULL if the load is known but its sections are not. */
struct blob *load_get_sections(u64 id, struct kprofx_load *info, struct build_id *build_id)
{
	struct blob *sections = NULL;
	struct load *load;

	mutex_lock(&layout_lock);
	load = load_of_id(id);
	if (!load) {
		mutex_unlock(&layout_lock);
		return ERR_PTR(-ENOENT);
	}
	if (load->copies[COPY_SECTIONS])
		sections = blob_get(load->copies[COPY_SECTIONS]);
	else if (load_has_stable_sections(load))
		sections = load_read_sections(load) ?: ERR_PTR(-ENOMEM);
	*info = load->info;
	*build_id = load->build_id;
	mutex_unlock(&layout_lock);

	if (!sections)
		info->flags |= KPROFX_LOAD_PARTIAL;
	return sections;
}

struct blob *load_get_symbols(u64 id)
{
	struct blob *symbols;
	struct load *load;

	mutex_lock(&layout_lock);
	load = load_of_id(id);
	if (!load)
		symbols = ERR_PTR(-ENOENT);
	else if (load->copies[COPY_SYMBOLS])
		symbols = blob_get(load->copies[COPY_SYMBOLS]);
	else if (load->mod)
		symbols = image_symbols(load->mod, &load->info) ?: ERR_PTR(-ENOMEM);
	else
		symbols = ERR_PTR(-ENODATA);
	mutex_unlock(&layout_lock);
	return symbols;
}

static int read_code_locked(const struct load *load, u64 address, void *to, size_t size)
{
	const struct kprofx_region *region = image_region_at(&load->info, address);
	const struct blob *copy;

	if (!region || !(region->flags & KPROFX_MEM_TEXT) ||
	    size > region->address + region->size - address)
		return -EFAULT;
	if (load->mod && image_read_code(load->mod, region, address, to, size))
		return 0;
	copy = load->copies[code_kind(region)];
	if (!copy)
		return -ENODATA;
	memcpy(to, copy->data + (address - region->address), size);
	return 0;
}

int load_read_code(u64 id, u64 address, void *to, size_t size)
{
	const struct load *load;
	int err;

	mutex_lock(&layout_lock);
	load = load_of_id(id);
	err = load ? read_code_locked(load, address, to, size) : -ENOENT;
	mutex_unlock(&layout_lock);
	return err;
}
