/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SYMBOLS_RELOCATE_H
#define SYMBOLS_RELOCATE_H

#include "symbols/elf_file.h"

/*
 * Makes the DWARF and .eh_frame of a .ko speak of its sections' made-up addresses. Other files need
 * nothing. False if they cannot be used. It may be called again.
 */
bool elf_file_relocate(struct elf_file *file);

#endif
