// SPDX-License-Identifier: GPL-2.0
#include "unwind/cfi_files.h"

#include "symbols/dwarf.h"
#include "symbols/relocate.h"

static Dwarf *open_dwarf(void *context, bool separate)
{
	const struct cfi_files *files = context;
	struct elf_file *file = separate ? files->debug : files->file;

	/* Opening it expands all its compressed sections. */
	if (!file ||
	    (!elf_file_find(file, ".debug_frame") && !elf_file_find(file, ".zdebug_frame")))
		return NULL;
	return elf_file_dwarf(file);
}

void cfi_files_begin(struct cfi_files *files, struct elf_file *file, struct elf_file *debug)
{
	*files = (struct cfi_files){
		.source = { elf_file_relocate(file) ? file->elf : NULL, open_dwarf, files },
		.file = file,
		.debug = debug,
	};
}
