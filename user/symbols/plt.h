/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names the PLT entries of programs and libraries. Linkers order them as they please, so an entry
 * is named only by the relocation of the GOT slot that its own instructions jump through.
 */
#ifndef SYMBOLS_PLT_H
#define SYMBOLS_PLT_H

#include "symbols/elf_file.h"
#include "symbols/table.h"

bool plt_is_section(const struct elf_section *section);

/* Adds "name@plt" to @table. @resolvers, sealed, has the file's own indirect functions. */
void plt_add_symbols(const struct elf_file *file, const struct symbol_table *resolvers,
		     struct symbol_table *table);

#endif
