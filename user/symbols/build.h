/* SPDX-License-Identifier: GPL-2.0 */
/* The files of one build of a program, module or kernel, each found when it is first needed. */
#ifndef SYMBOLS_BUILD_H
#define SYMBOLS_BUILD_H

#include "symbols/elf_file.h"
#include "symbols/finder.h"
#include "symbols/lines.h"
#include "symbols/table.h"

struct build;

/* Of @query, the kind, build ID, name, path and kernel release count. They are copied. */
struct build *build_create(struct finder *finder, const struct file_query *query);
void build_destroy(struct build *build);

/* These give NULL if no such file is found. The results last as long as @build. */
struct elf_file *build_binary(struct build *build); /* has the instructions */
struct elf_file *build_debug(struct build *build); /* has the DWARF; may be the same */
struct elf_file *build_any_file(struct build *build); /* for sections and symbols */
const struct symbol_table *build_symbols(struct build *build);
struct lines *build_lines(struct build *build);
const char *build_source_line(struct build *build, const char *path, u32 line);

/* Where a kernel's _stext was linked, or 0. */
u64 build_kernel_text(struct build *build);

/* If build_lines() gave NULL, one line with the build ID, the places searched and the remedy. */
const char *build_why_no_lines(const struct build *build);

#endif
