// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cursor.h"
#include "symbols/compressed.h"

/* Far from 0, where discarded code claims to be. */
#define MADE_UP_BASE 0x10000000
#define MADE_UP_GAP 64

Elf_Scn *elf_file_next(const struct elf_file *file, Elf_Scn *previous, GElf_Shdr *header)
{
	Elf_Scn *scn = elf_nextscn(file->elf, previous);

	return scn && gelf_getshdr(scn, header) ? scn : NULL;
}

const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(file->elf, &names))
		return "";
	return elf_strptr(file->elf, names, header->sh_name) ?: "";
}

Elf_Scn *elf_file_find(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;

	elf_file_for_each(scn, &header, file)
		if (header.sh_type != SHT_NOBITS && header.sh_size &&
		    !strcmp(elf_file_section_name(file, &header), name))
			return scn;
	return NULL;
}

const Elf_Data *elf_section_data(Elf_Scn *scn)
{
	static const Elf_Data none;
	const Elf_Data *data = elf_getdata(scn, NULL);

	return data && data->d_buf ? data : &none;
}

const struct elf_section *elf_file_section_at(const struct elf_file *file, u64 address)
{
	size_t after = vec_upper_bound(&file->sections, address, address);
	const struct elf_section *section = after ? &file->sections.at[after - 1] : NULL;

	return section && range_contains(section->address, section->size, address) ? section : NULL;
}

const struct elf_section *elf_file_section_named(const struct elf_file *file, const char *name)
{
	vec_for_each(section, &file->sections)
		if (!strcmp(section->name, name))
			return section;
	return NULL;
}

static bool is_loaded(const GElf_Shdr *header)
{
	bool tls_template = header->sh_flags & SHF_TLS && header->sh_type == SHT_NOBITS;

	return header->sh_flags & SHF_ALLOC && header->sh_size && !tls_template;
}

/* Code goes first, so that a stripped copy of the file has it at the same addresses. */
static void place_sections(struct elf_file *file)
{
	u64 next = MADE_UP_BASE;
	GElf_Shdr header;

	for (int code = 1; code >= 0; code--) {
		elf_file_for_each(scn, &header, file) {
			if (!!(header.sh_flags & SHF_EXECINSTR) != code)
				continue;
			header.sh_addr = is_loaded(&header) ? next : 0;
			if (is_loaded(&header))
				next = ALIGN_UP(next + header.sh_size + MADE_UP_GAP, MADE_UP_GAP);
			gelf_update_shdr(scn, &header);
		}
	}
}

static int compare_sections(const void *left, const void *right)
{
	const struct elf_section *a = left, *b = right;

	return COMPARE(a->address, b->address);
}

static void read_sections(struct elf_file *file)
{
	GElf_Shdr header;

	elf_file_for_each(scn, &header, file)
		if (is_loaded(&header) && header.sh_addr + header.sh_size > header.sh_addr)
			vec_push(&file->sections,
				 (struct elf_section){
					 .name = elf_file_section_name(file, &header),
					 .address = header.sh_addr,
					 .size = header.sh_size,
					 .code = header.sh_flags & SHF_EXECINSTR,
					 .scn = scn,
				 });
	vec_sort(&file->sections, compare_sections);
}

static void read_segments(struct elf_file *file)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vec_push(&file->segments, (struct segment){
							  .address = header.p_vaddr,
							  .file_offset = header.p_offset,
							  .file_size = header.p_filesz,
							  .executable = header.p_flags & PF_X,
						  });
}

static void read_shared_link(struct elf_file *file)
{
	const Elf_Data *data = elf_section_data(elf_file_find(file, ".gnu_debugaltlink"));
	struct cursor link = cursor_over(data->d_buf, data->d_size, false);

	file->shared_path = cursor_string(&link);
	file->shared_id = build_id_from(link.at, link.left);
}

static struct error *read_headers(struct elf_file *file)
{
	const void *id;
	ssize_t id_size;
	GElf_Word crc;

	if (!gelf_getehdr(file->elf, &file->header))
		return error_new(ENOEXEC, "not an ELF file");
	id_size = dwelf_elf_gnu_build_id(file->elf, &id);
	if (id_size > 0)
		file->build_id = build_id_from(id, id_size);
	if (file->header.e_type == ET_REL)
		place_sections(file);
	read_sections(file);
	read_segments(file);
	read_shared_link(file);
	if (elf_file_find(file, ".gnu_debuglink"))
		file->debuglink = dwelf_elf_gnu_debuglink(file->elf, &crc);
	file->has_dwarf = elf_file_find(file, ".debug_info") || elf_file_find(file, ".zdebug_info");
	return NULL;
}

static struct elf_file *elf_file_create(void)
{
	elf_version(EV_CURRENT);
	return xcalloc(1, sizeof(struct elf_file));
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	dwarf_end(file->dwarf);
	elf_end(file->elf);
	vec_free(&file->sections);
	vec_free(&file->segments);
	vec_free(&file->image);
	free(file);
}

struct error *elf_file_open_compressed(const void *data, size_t size, struct elf_file **result)
{
	CLEANUP(elf_file_close_p) struct elf_file *file = elf_file_create();

	TRY(compressed_expand(data, size, &file->image));
	file->elf = elf_memory((char *)file->image.at, file->image.len);
	TRY(read_headers(file));
	*result = steal(file);
	return NULL;
}

static struct error *open_compressed(int fd, struct elf_file **result)
{
	struct error *error;
	struct stat status;
	void *data;

	if (fstat(fd, &status))
		return error_errno("cannot read it");
	data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		return error_errno("cannot map it");
	error = elf_file_open_compressed(data, status.st_size, result);
	munmap(data, status.st_size);
	return error;
}

struct error *elf_file_open(int fd, struct elf_file **result)
{
	CLEANUP(elf_file_close_p) struct elf_file *file = NULL;
	u8 magic[COMPRESSED_MAGIC_SIZE] = {};
	GElf_Ehdr header;

	if (pread(fd, magic, sizeof(magic), 0) < 0)
		return error_errno("cannot read it");
	if (compressed_has_magic(magic, sizeof(magic)))
		return open_compressed(fd, result);

	file = elf_file_create();
	file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	/* Only a file that will be relocated gets a writable copy, which counts as memory in use. */
	if (gelf_getehdr(file->elf, &header) && header.e_type == ET_REL) {
		elf_end(file->elf);
		file->elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	}
	if (elf_kind(file->elf) != ELF_K_ELF || elf_cntl(file->elf, ELF_C_FDREAD))
		return error_new(ENOEXEC, "not an ELF file");
	TRY(read_headers(file));
	*result = steal(file);
	return NULL;
}
