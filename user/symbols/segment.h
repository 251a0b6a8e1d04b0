/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SYMBOLS_SEGMENT_H
#define SYMBOLS_SEGMENT_H

#include "base/core.h"

/* A PT_LOAD entry of an ELF file. */
struct segment {
	u64 address;
	u64 file_offset;
	u64 file_size;
	bool executable;
};

#endif
