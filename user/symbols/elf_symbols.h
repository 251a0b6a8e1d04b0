/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SYMBOLS_ELF_SYMBOLS_H
#define SYMBOLS_ELF_SYMBOLS_H

#include "symbols/elf_file.h"
#include "symbols/table.h"

/* Fills and seals an empty @table with the functions of @file. @debug may be NULL. */
void elf_symbols_read(const struct elf_file *file, const struct elf_file *debug,
		      struct symbol_table *table);

/* Of the first symbol of any kind in .symtab; 0 if there is none. */
u64 elf_symbol_value(const struct elf_file *file, const char *name);

#endif
