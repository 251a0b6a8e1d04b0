// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf.h"

#include "symbols/relocate.h"

/*
 * libdw expands every compressed section that it knows, needed or not, and opens whatever path
 * .gnu_debugaltlink gives, unchecked. It passes over sections without contents.
 */
static const char *const hidden_sections[] = {
	".debug_loc",	".debug_loclists", ".debug_macinfo",
	".debug_macro", ".debug_pubnames", ".gnu_debugaltlink",
};

Dwarf *elf_file_dwarf(struct elf_file *file)
{
	if (!file || !elf_file_relocate(file))
		return NULL;
	if (file->dwarf_opened)
		return file->dwarf;
	file->dwarf_opened = true;
	array_for_each(name, hidden_sections) {
		GElf_Shdr header;
		Elf_Scn *scn;

		while (gelf_getshdr(scn = elf_file_find(file, *name), &header)) {
			header.sh_type = SHT_NOBITS;
			if (!gelf_update_shdr(scn, &header))
				return NULL;
		}
	}
	file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	return file->dwarf;
}
