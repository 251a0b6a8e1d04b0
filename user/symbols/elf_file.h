/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An ELF file of any architecture, word size and byte order, compressed or not.
 *
 * The sections of a .ko have no addresses of their own. They are given made-up ones, apart from
 * each other, and symbols, lines and frame rules all use those.
 */
#ifndef SYMBOLS_ELF_FILE_H
#define SYMBOLS_ELF_FILE_H

#include <elfutils/libdw.h>
#include <gelf.h>

#include "base/buffer.h"
#include "base/build_id.h"
#include "base/error.h"
#include "symbols/segment.h"

struct elf_section {
	const char *name;
	u64 address;
	u64 size;
	bool code;
	Elf_Scn *scn;
};

struct elf_file {
	Elf *elf;
	GElf_Ehdr header;
	struct build_id build_id;
	VEC(struct elf_section) sections; /* those that are loaded and not empty, sorted */
	VEC(struct segment) segments;
	const char *debuglink; /* the name of its debug file, or NULL */
	const char *shared_path; /* of the file that dwz moved parts of the DWARF to, */
	struct build_id shared_id; /* if this is set */
	bool has_dwarf;
	bool relocated, relocation_failed, dwarf_opened;
	Dwarf *dwarf;
	struct buffer image; /* of a file that is not mapped */
};

/* @fd stays the caller's, and may be closed at once. Errors do not name the file. */
struct error *elf_file_open(int fd, struct elf_file **result);
struct error *elf_file_open_compressed(const void *data, size_t size, struct elf_file **result);
void elf_file_close(struct elf_file *file);
DEFINE_CLEANUP(struct elf_file *, elf_file_close)

static inline bool elf_file_big_endian(const struct elf_file *file)
{
	return file->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

/* Both look among the loaded sections, and give NULL if there is none. */
const struct elf_section *elf_file_section_at(const struct elf_file *file, u64 address);
const struct elf_section *elf_file_section_named(const struct elf_file *file, const char *name);

/* Any section that has contents in this file, or NULL. */
Elf_Scn *elf_file_find(const struct elf_file *file, const char *name);

/* The section after @previous, which may be NULL, with its header; NULL after the last. */
Elf_Scn *elf_file_next(const struct elf_file *file, Elf_Scn *previous, GElf_Shdr *header);

#define elf_file_for_each(scn, header, file)                        \
	for (Elf_Scn *scn = elf_file_next(file, NULL, header); scn; \
	     scn = elf_file_next(file, scn, header))

/* "" if it has none. */
const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header);

/* Never NULL: a section that is missing or damaged has no bytes. */
const Elf_Data *elf_section_data(Elf_Scn *scn);

#endif
