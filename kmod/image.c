// SPDX-License-Identifier: GPL-2.0
#include <linux/elf.h>
#include <linux/kallsyms.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "compat/module.h"
#include "image.h"

#define NOTE_GNU_BUILD_ID 3

static struct blob *blob_alloc(size_t size)
{
	struct blob *blob = kvmalloc(struct_size(blob, data, size), GFP_KERNEL | __GFP_NOWARN);

	if (blob) {
		refcount_set(&blob->refs, 1);
		blob->size = size;
	}
	return blob;
}

struct blob *blob_get(struct blob *blob)
{
	refcount_inc(&blob->refs);
	return blob;
}

void blob_put(struct blob *blob)
{
	if (blob && refcount_dec_and_test(&blob->refs))
		kvfree(blob);
}

/* Appends entries to a blob, or only measures them if there is none. */
struct entry_writer {
	struct blob *blob;
	size_t size;
};

static void entry_put(struct entry_writer *writer, struct kprofx_entry *entry, const char *name)
{
	size_t name_length = strnlen(name, KPROFX_MAX_NAME - 1);

	entry->length = ALIGN(sizeof(*entry) + name_length + 1, 8);
	if (writer->blob) {
		u8 *at = writer->blob->data + writer->size;

		if (entry->length > writer->blob->size - writer->size)
			return;
		memcpy(at, entry, sizeof(*entry));
		memcpy_and_pad(at + sizeof(*entry), entry->length - sizeof(*entry), name,
			       name_length, 0);
	}
	writer->size += entry->length;
}

typedef void entry_lister(struct entry_writer *writer, const struct module *mod,
			  const struct kprofx_load *info);

/* A list can only get shorter between the two passes: the loader drops the init symbols. */
static struct blob *entries_collect(entry_lister *list, const struct module *mod,
				    const struct kprofx_load *info)
{
	struct entry_writer writer = {};

	list(&writer, mod, info);
	writer = (struct entry_writer){ .blob = blob_alloc(writer.size) };
	if (writer.blob) {
		list(&writer, mod, info);
		writer.blob->size = writer.size;
	}
	return writer.blob;
}

const struct kprofx_region *image_region_at(const struct kprofx_load *info, u64 address)
{
	const struct kprofx_region *region;

	for (region = info->regions; region < info->regions + info->nr_regions; region++) {
		if (address - region->address < region->size)
			return region;
	}
	return NULL;
}

static void list_sections(struct entry_writer *writer, const struct module *mod,
			  const struct kprofx_load *info)
{
	struct kprofx_entry area = { .flags = KPROFX_MEM_TEXT | KPROFX_MEM_LOADER };
	unsigned long address;
	const char *name;
	unsigned int i;

	for (i = 0; (name = arch_loader_area(mod, i, &area)); i++) {
		if (area.size)
			entry_put(writer, &area, name);
	}
	for (i = 0; (name = compat_module_section(mod, i, &address)); i++) {
		const struct kprofx_region *region = image_region_at(info, address);
		struct kprofx_entry section = {
			.address = address,
			.flags = region ? region->flags : KPROFX_MEM_INIT | KPROFX_MEM_FREED,
		};

		entry_put(writer, &section, name);
	}
}

struct blob *image_sections(const struct module *mod, const struct kprofx_load *info)
{
	return entries_collect(list_sections, mod, info);
}

static unsigned long section_address(const struct module *mod, const char *wanted)
{
	unsigned long address;
	const char *name;
	unsigned int i;

	for (i = 0; (name = compat_module_section(mod, i, &address)); i++) {
		if (!strcmp(name, wanted))
			return address;
	}
	return 0;
}

/* Tries what compat_module_section() assumes on a section whose address is known. */
bool __init image_sections_readable(void)
{
	const struct attribute_group *group = (const void *)THIS_MODULE->sect_attrs;
	char name[sizeof("sections")];

	return group && !copy_from_kernel_nofault(name, group->name, sizeof(name)) &&
	       !memcmp(name, "sections", sizeof(name)) &&
	       section_address(THIS_MODULE, ".gnu.linkonce.this_module") ==
		       (unsigned long)THIS_MODULE;
}

/* struct module has the ID only in configurations that distributions do not use. */
void image_build_id(const struct module *mod, const struct kprofx_load *info, struct build_id *id)
{
	unsigned long address = section_address(mod, ".note.gnu.build-id");
	const struct kprofx_region *region = image_region_at(info, address);
	const struct {
		struct elf_note header;
		char owner[sizeof("GNU")];
		u8 id[];
	} *note = (const void *)address;
	size_t room;

	if (!region || region->flags & KPROFX_MEM_INIT)
		return;
	room = region->address + region->size - address;
	if (room < sizeof(*note) || note->header.n_type != NOTE_GNU_BUILD_ID ||
	    note->header.n_namesz != sizeof(note->owner) ||
	    note->header.n_descsz > min(room - sizeof(*note), sizeof(id->bytes)))
		return;
	id->size = note->header.n_descsz;
	memcpy(id->bytes, note->id, id->size);
}

static void list_symbols(struct entry_writer *writer, const struct module *mod,
			 const struct kprofx_load *info)
{
	const struct mod_kallsyms *table;
	const Elf_Sym *sym, *file = NULL;

	/* The whole table is in init memory. */
	rcu_read_lock();
	table = rcu_dereference(mod->kallsyms);
	for (sym = table->symtab; sym < table->symtab + table->num_symtab; sym++) {
		const char *name = table->strtab + sym->st_name;
		const struct kprofx_region *region;
		struct kprofx_entry entry = {};

		if (ELF_ST_TYPE(sym->st_info) == STT_FILE)
			file = sym;
		if (sym->st_shndx == SHN_UNDEF || sym->st_shndx >= SHN_LORESERVE)
			continue;
		/* Assembler labels are nine tenths of a RISC-V module's symbols. */
		if (!name[0] || (name[0] == '.' && name[1] == 'L'))
			continue;
		region = image_region_at(info, sym->st_value);
		if (!region || !(region->flags & KPROFX_MEM_TEXT))
			continue;

		if (file) {
			entry.info = file->st_info;
			entry_put(writer, &entry, table->strtab + file->st_name);
			file = NULL;
		}
		entry.address = sym->st_value;
		entry.size = sym->st_size;
		entry.flags = region->flags;
		entry.info = sym->st_info;
		entry_put(writer, &entry, name);
	}
	rcu_read_unlock();
}

struct blob *image_symbols(const struct module *mod, const struct kprofx_load *info)
{
	return entries_collect(list_symbols, mod, info);
}

/* The range lies within @region. Returns false if that has been freed. */
bool image_read_code(const struct module *mod, const struct kprofx_region *region, u64 address,
		     void *to, size_t size)
{
	bool in_place;

	rcu_read_lock();
	in_place = !(region->flags & KPROFX_MEM_INIT) || compat_module_has_init(mod);
	if (in_place)
		memcpy(to, (const void *)(unsigned long)address, size);
	rcu_read_unlock();
	return in_place;
}

struct blob *image_code(const struct module *mod, const struct kprofx_region *region)
{
	struct blob *blob = blob_alloc(region->size);

	if (blob && !image_read_code(mod, region, region->address, blob->data, blob->size)) {
		blob_put(blob);
		return NULL;
	}
	return blob;
}
