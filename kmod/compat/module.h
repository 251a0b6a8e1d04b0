/* SPDX-License-Identifier: GPL-2.0 */
/* Where each kernel keeps a module's regions and section addresses. */
#ifndef KPROFX_COMPAT_MODULE_H
#define KPROFX_COMPAT_MODULE_H

#include <linux/module.h>
#include <linux/sysfs.h>

#include "uapi/kprofx.h"

static inline void compat_add_region(struct kprofx_load *info, const void *base, u32 start, u32 end,
				     u32 flags)
{
	if (!base || end <= start || WARN_ON_ONCE(info->nr_regions == KPROFX_MAX_REGIONS))
		return;
	info->regions[info->nr_regions++] = (struct kprofx_region){
		.address = (unsigned long)base + start,
		.size = end - start,
		.flags = flags,
	};
}

/*
 * The loader clears a live module's init regions at a time of its choosing, and frees them an RCU
 * grace period later. So they stay until rcu_read_unlock() if compat_module_has_init() holds.
 */
#ifdef for_each_mod_mem_type /* since 6.4: one allocation for each kind of memory */

static inline void *compat_module_base(const struct module *mod)
{
	return mod->mem[MOD_TEXT].base;
}

static inline bool compat_module_has_init(const struct module *mod)
{
	return READ_ONCE(mod->mem[MOD_INIT_TEXT].base) || READ_ONCE(mod->mem[MOD_INIT_DATA].base);
}

static inline void compat_module_regions(const struct module *mod, struct kprofx_load *info)
{
	for_each_mod_mem_type(type) {
		const struct module_memory *mem = &mod->mem[type];
		u32 flags = (mod_mem_type_is_text(type) ? KPROFX_MEM_TEXT : 0) |
			    (mod_mem_type_is_init(type) ? KPROFX_MEM_INIT : 0);

		compat_add_region(info, READ_ONCE(mem->base), 0, READ_ONCE(mem->size), flags);
	}
}

#else /* two allocations, each with its text first */

static inline void *compat_module_base(const struct module *mod)
{
	return mod->core_layout.base;
}

static inline bool compat_module_has_init(const struct module *mod)
{
	return READ_ONCE(mod->init_layout.base);
}

static inline void compat_add_layout(struct kprofx_load *info, const struct module_layout *layout,
				     u32 flags)
{
	const void *base = READ_ONCE(layout->base);
	u32 text_size = READ_ONCE(layout->text_size);

	compat_add_region(info, base, 0, text_size, flags | KPROFX_MEM_TEXT);
	compat_add_region(info, base, text_size, READ_ONCE(layout->size), flags);
}

static inline void compat_module_regions(const struct module *mod, struct kprofx_load *info)
{
	compat_add_layout(info, &mod->core_layout, 0);
	compat_add_layout(info, &mod->init_layout, KPROFX_MEM_INIT);
}

#endif

/*
 * struct module_sect_attrs is private, but has always begun with the sysfs group that lists the
 * sections. Returns the name of section @index, or NULL after the last.
 */
static inline const char *compat_module_section(const struct module *mod, unsigned int index,
						unsigned long *address)
{
	const struct attribute_group *group = (const void *)mod->sect_attrs;
	const struct bin_attribute *attr = group->bin_attrs[index];

	if (!attr)
		return NULL;
	/* Before 6.14, the address follows the attribute. */
	*address = (unsigned long)attr->private ?: *(const unsigned long *)(attr + 1);
	return attr->attr.name;
}

#endif
