/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SYMBOLS_DWARF_H
#define SYMBOLS_DWARF_H

#include "symbols/elf_file.h"

/* Relocated, and owned by @file. NULL if there is none that can be used, or no @file. */
Dwarf *elf_file_dwarf(struct elf_file *file);

#endif
