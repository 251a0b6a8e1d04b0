// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf_symbols.h"

#include "symbols/plt.h"

struct symbol_reader {
	const struct elf_file *file; /* whose code the symbols describe */
	struct symbol_table *table;
	struct symbol_table resolvers; /* of indirect functions */
};

static bool symbol_address(const struct elf_file *source, const GElf_Sym *symbol, size_t section,
			   u64 *address)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(source->elf, section), &header) ||
	    !(header.sh_flags & SHF_EXECINSTR))
		return false;
	*address = symbol->st_value;
	if (source->header.e_type == ET_REL)
		*address += header.sh_addr;
	/* The lowest bit marks Thumb code. */
	if (source->header.e_machine == EM_ARM)
		*address &= ~1ULL;
	return range_contains(header.sh_addr, header.sh_size, *address);
}

static void add_symbol(struct symbol_reader *reader, struct table_symbol *symbol)
{
	const struct elf_section *section = elf_file_section_at(reader->file, symbol->address);
	const char *version = strchr(symbol->name, '@');
	AUTO_FREE char *unversioned = NULL;

	if (!section || plt_is_section(section))
		return;
	if (version)
		symbol->name = unversioned = xstrndup(symbol->name, version - symbol->name);
	symbol->limit = section->address + section->size;
	if (symbol->type == STT_GNU_IFUNC) {
		symbol->type = STT_FUNC;
		symbol_table_add(&reader->resolvers, symbol);
	}
	symbol_table_add(reader->table, symbol);
}

static void read_table(struct symbol_reader *reader, const struct elf_file *source, Elf_Scn *scn,
		       const GElf_Shdr *header)
{
	Elf_Data *symbols = elf_getdata(scn, NULL);
	Elf_Data *indexes = NULL;
	const char *source_name = NULL;
	Elf32_Word large_index = 0;
	GElf_Shdr other;
	GElf_Sym symbol;

	elf_file_for_each(candidate, &other, source)
		if (other.sh_type == SHT_SYMTAB_SHNDX && other.sh_link == elf_ndxscn(scn))
			indexes = elf_getdata(candidate, NULL);

	for (int i = 1; gelf_getsymshndx(symbols, indexes, i, &symbol, &large_index); i++) {
		struct table_symbol entry = {
			.name = elf_strptr(source->elf, header->sh_link, symbol.st_name) ?: "",
			.size = symbol.st_size,
			.binding = GELF_ST_BIND(symbol.st_info),
			.type = GELF_ST_TYPE(symbol.st_info),
		};
		size_t section = symbol.st_shndx < SHN_LORESERVE ? symbol.st_shndx : SHN_UNDEF;

		if (symbol.st_shndx == SHN_XINDEX)
			section = large_index;
		if (entry.type == STT_FILE)
			source_name = *entry.name ? entry.name : NULL;
		if (entry.type != STT_FUNC && entry.type != STT_GNU_IFUNC &&
		    entry.type != STT_NOTYPE)
			continue;
		/* Without a size it would swallow the unexported functions that follow it. */
		if (!entry.size && header->sh_type == SHT_DYNSYM)
			continue;
		/* A hidden symbol was made local by the linker, and follows any file's entry. */
		if (entry.binding == STB_LOCAL &&
		    GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT)
			entry.file = source_name;
		if (symbol_address(source, &symbol, section, &entry.address))
			add_symbol(reader, &entry);
	}
}

/* Says whether @source has a table of that type. */
static bool read_tables(struct symbol_reader *reader, const struct elf_file *source, u32 type)
{
	GElf_Shdr header;

	elf_file_for_each(scn, &header, source) {
		if (header.sh_type == type) {
			read_table(reader, source, scn, &header);
			return true;
		}
	}
	return false;
}

/* A compressed ELF file within the file, with the symbols that .dynsym lacks. */
static void read_debugdata(struct symbol_reader *reader)
{
	const Elf_Data *data = elf_section_data(elf_file_find(reader->file, ".gnu_debugdata"));
	CLEANUP(elf_file_close_p) struct elf_file *inner = NULL;

	if (!error_discard(elf_file_open_compressed(data->d_buf, data->d_size, &inner)))
		read_tables(reader, inner, SHT_SYMTAB);
}

void elf_symbols_read(const struct elf_file *file, const struct elf_file *debug,
		      struct symbol_table *table)
{
	struct symbol_reader reader = { .file = file, .table = table };

	if (!(debug && read_tables(&reader, debug, SHT_SYMTAB)) &&
	    !read_tables(&reader, file, SHT_SYMTAB))
		read_debugdata(&reader);
	read_tables(&reader, file, SHT_DYNSYM);

	symbol_table_seal(&reader.resolvers);
	plt_add_symbols(file, &reader.resolvers, table);
	symbol_table_free(&reader.resolvers);
	symbol_table_seal(table);
}

u64 elf_symbol_value(const struct elf_file *file, const char *name)
{
	Elf_Scn *scn = elf_file_find(file, ".symtab");
	Elf_Data *symbols = elf_getdata(scn, NULL);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!gelf_getshdr(scn, &header))
		return 0;
	for (int i = 1; gelf_getsym(symbols, i, &symbol); i++)
		if (!strcmp(elf_strptr(file->elf, header.sh_link, symbol.st_name) ?: "", name))
			return symbol.st_value;
	return 0;
}
