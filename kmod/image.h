/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a module's image in memory. The caller keeps the module from being freed. */
#ifndef KPROFX_IMAGE_H
#define KPROFX_IMAGE_H

#include <linux/module.h>
#include <linux/refcount.h>

#include "uapi/kprofx.h"

/* Bytes in their wire format. A dump keeps a reference while it sends them. */
struct blob {
	refcount_t refs;
	size_t size;
	u8 data[] __aligned(8);
};

struct blob *blob_get(struct blob *blob);
void blob_put(struct blob *blob);

struct build_id {
	u32 size;
	u8 bytes[KPROFX_MAX_BUILD_ID];
};

const struct kprofx_region *image_region_at(const struct kprofx_load *info, u64 address);

bool image_sections_readable(void);
void image_build_id(const struct module *mod, const struct kprofx_load *info, struct build_id *id);
bool image_read_code(const struct module *mod, const struct kprofx_region *region, u64 address,
		     void *to, size_t size);

/* These return NULL without memory, and image_code() also if the region has been freed. */
struct blob *image_sections(const struct module *mod, const struct kprofx_load *info);
struct blob *image_symbols(const struct module *mod, const struct kprofx_load *info);
struct blob *image_code(const struct module *mod, const struct kprofx_region *region);

#endif
