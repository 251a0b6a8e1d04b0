// SPDX-License-Identifier: GPL-2.0
#include "symbols/plt.h"

#include "base/cursor.h"
#include "base/map.h"
#include "base/text.h"

struct plt_entry {
	struct cursor code; /* from the entry's start to the section's end */
	u64 address;
	u64 ebx; /* i386: what position-independent entries take it to be, or 0 */
	u64 slot;
};

/* Takes @bytes if the code goes on with them. */
static bool take(struct cursor *code, const char *bytes, size_t size)
{
	return size <= code->left && !memcmp(code->at, bytes, size) && cursor_take(code, size);
}

#define TAKE(code, bytes) take(code, bytes, sizeof(bytes) - 1)

/* An entry that only jumps has 8 bytes; one that also serves lazy binding or IBT has 16. */
static u32 x86_entry_size(struct plt_entry *entry, const u8 *start)
{
	return entry->code.at - start <= 8 && !TAKE(&entry->code, "\x68") ? 8 : 16;
}

/* Each decoder sets the slot and returns the entry's size, or 0 if no entry starts here. */
static u32 decode_x86_64(struct plt_entry *entry)
{
	struct cursor *code = &entry->code;
	const u8 *start = code->at;
	s32 displacement;

	TAKE(code, "\xf3\x0f\x1e\xfa"); /* endbr64 */
	if (TAKE(code, "\x41\xbb")) /* mov $index, %r11d */
		cursor_u32(code);
	TAKE(code, "\xf2"); /* bnd */
	if (!TAKE(code, "\xff\x25")) /* jmp *slot(%rip) */
		return 0;
	displacement = cursor_u32(code);
	entry->slot = entry->address + (code->at - start) + displacement;
	return x86_entry_size(entry, start);
}

static u32 decode_i386(struct plt_entry *entry)
{
	struct cursor *code = &entry->code;
	const u8 *start = code->at;

	TAKE(code, "\xf3\x0f\x1e\xfb"); /* endbr32 */
	if (TAKE(code, "\xb9")) /* mov $offset, %ecx */
		cursor_u32(code);
	if (TAKE(code, "\xff\x25")) /* jmp *slot */
		entry->slot = cursor_u32(code);
	else if (entry->ebx && TAKE(code, "\xff\xa3")) /* jmp *slot(%ebx) */
		entry->slot = (u32)(entry->ebx + cursor_u32(code));
	else
		return 0;
	return x86_entry_size(entry, start);
}

static u32 decode_aarch64(struct plt_entry *entry)
{
	struct cursor *code = &entry->code;
	const u8 *start = code->at;
	u64 pc = entry->address + (TAKE(code, "\x5f\x24\x03\xd5") ? 4 : 0); /* bti c */
	u32 adrp = cursor_u32(code), load = cursor_u32(code);
	s64 pages = (s32)((adrp >> 5 & 0x7ffff) << 13 | (adrp >> 29 & 3) << 11) >> 11;

	/* adrp x16, page; ldr x17, [x16, offset] */
	if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
		return 0;
	entry->slot = (pc & ~0xfffULL) + pages * 4096 + (load >> 10 & 0xfff) * 8ULL;
	/* An add and a pointer authentication may come first. */
	for (int i = 0; i < 3; i++)
		if (cursor_u32(code) == 0xd61f0220) /* br x17 */
			return code->at - start;
	return 0;
}

static u32 decode_riscv64(struct plt_entry *entry)
{
	u32 auipc = cursor_u32(&entry->code), load = cursor_u32(&entry->code);

	/* auipc t3, high; ld t3, low(t3) */
	if ((auipc & 0xfff) != 0xe17 || (load & 0xfffff) != 0xe3e03)
		return 0;
	entry->slot = entry->address + (s32)(auipc & ~0xfffU) + ((s32)load >> 20);
	return 16;
}

static u32 decode_s390x(struct plt_entry *entry)
{
	struct cursor *code = &entry->code;

	if (!TAKE(code, "\xc0\x10")) /* larl %r1, slot */
		return 0;
	entry->slot = entry->address + 2LL * (s32)cursor_u32(code);
	if (!TAKE(code, "\xe3\x10\x10\x00\x00\x04")) /* lg %r1, 0(%r1) */
		return 0;
	return TAKE(code, "\x07\xf1\x0d\x10") ? 32 : 16; /* br %r1, then the lazy half */
}

static const struct plt_format {
	u16 machine;
	u8 alignment;
	u32 jump_slot, global_data, indirect;
	u32 (*decode)(struct plt_entry *entry);
} formats[] = {
	{ EM_X86_64, 8, R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, R_X86_64_IRELATIVE, decode_x86_64 },
	{ EM_386, 8, R_386_JMP_SLOT, R_386_GLOB_DAT, R_386_IRELATIVE, decode_i386 },
	{ EM_AARCH64, 4, R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT, R_AARCH64_IRELATIVE,
	  decode_aarch64 },
	{ EM_RISCV, 4, R_RISCV_JUMP_SLOT, R_RISCV_64, R_RISCV_IRELATIVE, decode_riscv64 },
	{ EM_S390, 4, R_390_JMP_SLOT, R_390_GLOB_DAT, R_390_IRELATIVE, decode_s390x },
};

struct plt_reader {
	const struct elf_file *file;
	const struct plt_format *format;
	const struct symbol_table *resolvers;
	struct map targets; /* slot to name */
};

static const char *target_name(const struct plt_reader *reader, Elf_Scn *symbols,
			       const GElf_Rela *relocation)
{
	u32 type = GELF_R_TYPE(relocation->r_info);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (type == reader->format->indirect) {
		const struct table_symbol *resolver =
			symbol_table_find(reader->resolvers, relocation->r_addend);

		return resolver && resolver->address == (u64)relocation->r_addend ? resolver->name :
										    NULL;
	}
	if ((type != reader->format->jump_slot && type != reader->format->global_data) ||
	    !gelf_getshdr(symbols, &header) ||
	    !gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(relocation->r_info), &symbol))
		return NULL;
	return elf_strptr(reader->file->elf, header.sh_link, symbol.st_name);
}

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (gelf_getrela(data, index, relocation))
		return true;
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
	return true;
}

static void read_targets(struct plt_reader *reader)
{
	GElf_Rela relocation;
	GElf_Shdr header;

	elf_file_for_each(scn, &header, reader->file) {
		Elf_Scn *symbols = elf_getscn(reader->file->elf, header.sh_link);

		if ((header.sh_type != SHT_RELA && header.sh_type != SHT_REL) ||
		    !(header.sh_flags & SHF_ALLOC))
			continue;
		for (int i = 0; read_relocation(elf_getdata(scn, NULL), i, &relocation); i++) {
			const char *name = target_name(reader, symbols, &relocation);

			if (name && *name)
				map_insert(&reader->targets, relocation.r_offset)->pointer =
					(void *)name;
		}
	}
}

static struct cursor section_code(const struct elf_file *file, Elf_Scn *scn)
{
	const Elf_Data *data = elf_section_data(scn);

	return cursor_over(data->d_buf, data->d_size, file->header.e_machine == EM_S390);
}

/* Linkers differ on it. A PLT that begins with "push 4(%ebx)" has it at the table of its slots. */
static u64 i386_ebx(const struct elf_file *file)
{
	struct cursor code = section_code(file, elf_file_find(file, ".plt"));
	const struct elf_section *table =
		elf_file_section_named(file, ".got.plt") ?: elf_file_section_named(file, ".got");

	return table && TAKE(&code, "\xff\xb3\x04\x00\x00\x00") ? table->address : 0;
}

static void add_entries(const struct plt_reader *reader, const struct elf_section *section,
			struct symbol_table *table)
{
	struct cursor code = section_code(reader->file, section->scn);
	u64 address = section->address, ebx = i386_ebx(reader->file);

	while (code.left) {
		struct plt_entry entry = { .code = code, .address = address, .ebx = ebx };
		u32 size = reader->format->decode(&entry);
		const char *target = map_get_pointer(&reader->targets, entry.slot);

		if (size && target && !entry.code.failed) {
			AUTO_FREE char *name = xasprintf("%s@plt", target);

			symbol_table_add(table, &(struct table_symbol){
							.address = address,
							.size = size,
							.limit = section->address + section->size,
							.name = name,
							.binding = STB_GLOBAL,
							.type = STT_FUNC,
						});
		} else {
			size = reader->format->alignment;
		}
		cursor_take(&code, size);
		address += size;
	}
}

bool plt_is_section(const struct elf_section *section)
{
	return section->code &&
	       (!strcmp(section->name, ".plt") || text_has_prefix(section->name, ".plt.") ||
		!strcmp(section->name, ".iplt"));
}

void plt_add_symbols(const struct elf_file *file, const struct symbol_table *resolvers,
		     struct symbol_table *table)
{
	struct plt_reader reader = { .file = file, .resolvers = resolvers };

	array_for_each(format, formats)
		if (format->machine == file->header.e_machine)
			reader.format = format;
	if (!reader.format || file->header.e_type == ET_REL)
		return;
	read_targets(&reader);
	vec_for_each(section, &file->sections)
		if (plt_is_section(section))
			add_entries(&reader, section, table);
	map_free(&reader.targets);
}
