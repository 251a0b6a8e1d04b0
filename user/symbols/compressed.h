/* SPDX-License-Identifier: GPL-2.0 */
/* The three formats in which kernels install their modules: gzip, xz and zstd. */
#ifndef SYMBOLS_COMPRESSED_H
#define SYMBOLS_COMPRESSED_H

#include "base/buffer.h"
#include "base/error.h"

#define COMPRESSED_MAGIC_SIZE 4

bool compressed_has_magic(const void *data, size_t size);
struct error *compressed_expand(const void *data, size_t size, struct buffer *out);

#endif
