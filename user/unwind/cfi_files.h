/* SPDX-License-Identifier: GPL-2.0 */
/* A source of frame rules made of a binary or .ko and its debug file. */
#ifndef UNWIND_CFI_FILES_H
#define UNWIND_CFI_FILES_H

#include "symbols/elf_file.h"
#include "unwind/cfi.h"

struct cfi_files {
	struct cfi_source source;
	struct elf_file *file, *debug;
};

/* @debug may be NULL. @files must stay in place until cfi_source_end(). */
void cfi_files_begin(struct cfi_files *files, struct elf_file *file, struct elf_file *debug);

#endif
