/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RECORD_KERNEL_IMAGE_H
#define RECORD_KERNEL_IMAGE_H

#include "ingest/kernel_source.h"

/* Fills in the running kernel's build ID and text range, as far as the caller may see them. */
void kernel_image_describe(struct kernel_source *source);

#endif
