/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SYMBOLS_ELF_SYMBOLS_H
#define SYMBOLS_ELF_SYMBOLS_H

#include "symbols/elf_file.h"
#include "symbols/table.h"

/* Fills and seals an empty @table with the functions of @file. @debug may be NULL. */
void elf_symbols_read(const struct elf_file *file, const struct elf_file *debug,
		      struct symbol_table *table);

#endif
