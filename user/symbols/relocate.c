// SPDX-License-Identifier: GPL-2.0
/* libdwfl relocates too, but neither .eh_frame nor the variable-length fields of RISC-V. */
#include "symbols/relocate.h"

#include "base/cursor.h"

/* Newer than the <elf.h> of Debian 12. */
#define RISCV_SET_ULEB128 60
#define RISCV_SUB_ULEB128 61

#define BITS_ULEB128 0xff

enum operation {
	SET,
	SET_RELATIVE,
	ADD,
	SUBTRACT
};

static const struct relocation_kind {
	u16 machine;
	u16 type;
	u8 bits;
	u8 operation;
} kinds[] = {
	{ EM_X86_64, R_X86_64_32, 32, SET },
	{ EM_X86_64, R_X86_64_64, 64, SET },
	{ EM_X86_64, R_X86_64_PC32, 32, SET_RELATIVE },
	{ EM_X86_64, R_X86_64_PC64, 64, SET_RELATIVE },
	{ EM_AARCH64, R_AARCH64_ABS32, 32, SET },
	{ EM_AARCH64, R_AARCH64_ABS64, 64, SET },
	{ EM_AARCH64, R_AARCH64_PREL32, 32, SET_RELATIVE },
	{ EM_AARCH64, R_AARCH64_PREL64, 64, SET_RELATIVE },
	{ EM_S390, R_390_32, 32, SET },
	{ EM_S390, R_390_64, 64, SET },
	{ EM_S390, R_390_PC32, 32, SET_RELATIVE },
	{ EM_S390, R_390_PC64, 64, SET_RELATIVE },
	{ EM_RISCV, R_RISCV_32, 32, SET },
	{ EM_RISCV, R_RISCV_64, 64, SET },
	{ EM_RISCV, R_RISCV_32_PCREL, 32, SET_RELATIVE },
	{ EM_RISCV, R_RISCV_ADD8, 8, ADD },
	{ EM_RISCV, R_RISCV_ADD16, 16, ADD },
	{ EM_RISCV, R_RISCV_ADD32, 32, ADD },
	{ EM_RISCV, R_RISCV_ADD64, 64, ADD },
	{ EM_RISCV, R_RISCV_SUB6, 6, SUBTRACT },
	{ EM_RISCV, R_RISCV_SUB8, 8, SUBTRACT },
	{ EM_RISCV, R_RISCV_SUB16, 16, SUBTRACT },
	{ EM_RISCV, R_RISCV_SUB32, 32, SUBTRACT },
	{ EM_RISCV, R_RISCV_SUB64, 64, SUBTRACT },
	{ EM_RISCV, R_RISCV_SET6, 6, SET },
	{ EM_RISCV, R_RISCV_SET8, 8, SET },
	{ EM_RISCV, R_RISCV_SET16, 16, SET },
	{ EM_RISCV, R_RISCV_SET32, 32, SET },
	{ EM_RISCV, RISCV_SET_ULEB128, BITS_ULEB128, SET },
	{ EM_RISCV, RISCV_SUB_ULEB128, BITS_ULEB128, SUBTRACT },
};

/* Those that lines and frame rules come from. Location lists, the largest, are not among them. */
static const char *const relocated_sections[] = {
	".debug_addr",	 ".debug_frame",    ".debug_info",	  ".debug_line",
	".debug_ranges", ".debug_rnglists", ".debug_str_offsets", ".eh_frame",
};

static const struct relocation_kind *kind_of(u16 machine, u32 type)
{
	array_for_each(kind, kinds)
		if (kind->machine == machine && kind->type == type)
			return kind;
	return NULL;
}

static u64 combine(const struct relocation_kind *kind, u64 old, u64 value)
{
	if (kind->operation == ADD)
		return old + value;
	return kind->operation == SUBTRACT ? old - value : value;
}

/* The field keeps its length, so the arithmetic is modulo that. */
static bool apply_uleb128(const struct relocation_kind *kind, u8 *field, size_t room, u64 value)
{
	struct cursor cursor = cursor_over(field, room, false);

	value = combine(kind, cursor_varint(&cursor), value);
	if (cursor.failed)
		return false;
	for (; field < cursor.at; field++, value >>= 7)
		*field = (*field & 0x80) | (value & 0x7f);
	return true;
}

static bool apply(const struct relocation_kind *kind, bool big_endian, u8 *field, size_t room,
		  u64 value)
{
	size_t size = (kind->bits + 7) / 8;
	u64 old = 0, mask;

	if (kind->bits == BITS_ULEB128)
		return apply_uleb128(kind, field, room, value);
	if (size > room)
		return false;
	for (size_t i = 0; i < size; i++)
		old = old << 8 | field[big_endian ? i : size - 1 - i];
	mask = ~0ULL >> (64 - kind->bits);
	value = (old & ~mask) | (combine(kind, old, value) & mask);
	for (size_t i = 0; i < size; i++, value >>= 8)
		field[big_endian ? size - 1 - i : i] = value;
	return true;
}

static bool symbol_value(const struct elf_file *file, Elf_Data *symbols, u32 index, u64 *value)
{
	GElf_Shdr header = {};
	GElf_Sym symbol;

	if (!gelf_getsym(symbols, index, &symbol) || symbol.st_shndx == SHN_XINDEX)
		return false;
	if (symbol.st_shndx < SHN_LORESERVE &&
	    !gelf_getshdr(elf_getscn(file->elf, symbol.st_shndx), &header))
		return false;
	*value = header.sh_addr + symbol.st_value;
	return true;
}

static bool relocate_section(const struct elf_file *file, Elf_Scn *target, Elf_Data *relocations,
			     Elf_Data *symbols)
{
	const Elf_Data *data;
	GElf_Rela relocation;
	GElf_Shdr header;

	if (!relocations || !gelf_getshdr(target, &header) ||
	    (header.sh_flags & SHF_COMPRESSED && elf_compress(target, 0, 0) < 0))
		return false;
	data = elf_section_data(target);
	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		u32 type = GELF_R_TYPE(relocation.r_info);
		const struct relocation_kind *kind = kind_of(file->header.e_machine, type);
		u64 value;

		if (!type)
			continue;
		if (!kind || relocation.r_offset >= data->d_size ||
		    !symbol_value(file, symbols, GELF_R_SYM(relocation.r_info), &value))
			return false;
		value += relocation.r_addend;
		if (kind->operation == SET_RELATIVE)
			value -= header.sh_addr + relocation.r_offset;
		if (!apply(kind, elf_file_big_endian(file), (u8 *)data->d_buf + relocation.r_offset,
			   data->d_size - relocation.r_offset, value))
			return false;
	}
	return true;
}

static bool relocate_named(const struct elf_file *file, const char *name)
{
	Elf_Scn *target = elf_file_find(file, name);
	GElf_Shdr header;

	elf_file_for_each(scn, &header, file) {
		if (!target || header.sh_info != elf_ndxscn(target))
			continue;
		if (header.sh_type == SHT_REL)
			return false;
		if (header.sh_type == SHT_RELA &&
		    !relocate_section(file, target, elf_getdata(scn, NULL),
				      elf_getdata(elf_getscn(file->elf, header.sh_link), NULL)))
			return false;
	}
	return true;
}

bool elf_file_relocate(struct elf_file *file)
{
	if (file->header.e_type != ET_REL || file->relocated)
		return !file->relocation_failed;
	file->relocated = true;
	/* The obsolete way of compressing, by another name, would go unrelocated. */
	file->relocation_failed = elf_file_find(file, ".zdebug_info");
	array_for_each(name, relocated_sections)
		if (!relocate_named(file, *name))
			file->relocation_failed = true;
	return !file->relocation_failed;
}
