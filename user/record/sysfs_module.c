// SPDX-License-Identifier: GPL-2.0
#include "record/sysfs_module.h"

#include <dirent.h>
#include <elf.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

#define BUILD_ID_NOTE "notes/.note.gnu.build-id"
#define NOTES_LIMIT (64 << 10)

static struct build_id build_id_in(const char *path)
{
	AUTO_BUFFER notes = {};

	if (error_discard(file_read(path, NOTES_LIMIT, &notes)))
		return (struct build_id){};
	return build_id_from_notes(notes.at, notes.len);
}

static char *module_path(const struct sysfs_module *module, const char *file)
{
	return xasprintf(SYSFS_MODULE_DIR "/%s/%s", module->layout.name, file);
}

static bool has_file(const struct sysfs_module *module, const char *file)
{
	AUTO_FREE char *path = module_path(module, file);

	return !access(path, F_OK);
}

bool sysfs_module_is_loaded(const struct sysfs_module *module)
{
	AUTO_FREE char *path = module_path(module, "");
	struct stat status;

	return !stat(path, &status) && status.st_ino == module->inode;
}

bool sysfs_module_is_in_init(const struct sysfs_module *module)
{
	AUTO_FREE char *state =
		file_read_line(SYSFS_MODULE_DIR "/%s/initstate", module->layout.name);

	/* In this order, or the state might be that of the next load. */
	return state && !strcmp(state, "coming") && sysfs_module_is_loaded(module);
}

/* "NAME SIZE USERS HOLDERS STATE 0xBASE". 0 if it is not listed, or hidden. */
static u64 listed_base(const char *listing, const char *name)
{
	size_t length = strlen(name);

	for (const char *line = listing, *end; (end = strchr(line, '\n')); line = end + 1) {
		const char *base;

		if (strncmp(line, name, length) != 0 || line[length] != ' ')
			continue;
		base = memmem(line, end - line, " 0x", 3);
		return base ? strtoull(base, NULL, 16) : 0;
	}
	return 0;
}

static void read_sections(struct sysfs_module *module)
{
	AUTO_FREE char *path = module_path(module, "sections");
	struct module_layout *layout = &module->layout;
	DIR *directory = opendir(path);
	const struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		AUTO_FREE char *address = NULL;

		if (entry->d_type == DT_REG)
			address = file_read_line("%s/%s", path, entry->d_name);
		if (address && strtoull(address, NULL, 16))
			vec_push(&layout->sections,
				 (struct section){ arena_strdup(&layout->names, entry->d_name),
						   strtoull(address, NULL, 16) });
	}
	closedir(directory);
}

static int section_compare(const void *a, const void *b)
{
	return COMPARE(((const struct section *)a)->address, ((const struct section *)b)->address);
}

enum sysfs_module_status sysfs_module_read(struct sysfs_module *module, const char *name, u64 inode,
					   const char *listing)
{
	AUTO_FREE char *note = NULL, *taint = NULL;

	*module = (struct sysfs_module){ .inode = inode };
	snprintf(module->layout.name, sizeof(module->layout.name), "%s", name);
	module->layout.base = listed_base(listing, name);
	if (!module->layout.base)
		return SYSFS_MODULE_UNUSABLE;

	if (!has_file(module, "initstate"))
		return SYSFS_MODULE_NOT_READY;
	module->in_init = sysfs_module_is_in_init(module);
	/* The loader adds the notes after the sections. */
	note = module_path(module, BUILD_ID_NOTE);
	module->layout.build_id = build_id_in(note);
	if (!module->layout.build_id.size && module->in_init)
		return SYSFS_MODULE_NOT_READY;

	read_sections(module);
	vec_sort(&module->layout.sections, section_compare);
	taint = file_read_line(SYSFS_MODULE_DIR "/%s/taint", name);
	module->out_of_tree = !taint || strchr(taint, 'O');
	module->exit_is_init = !has_file(module, "refcnt");
	/* At unload the notes go first, so if they are still there no section was missed. */
	if (module->layout.sections.len && sysfs_module_is_loaded(module) &&
	    (!module->layout.build_id.size || has_file(module, BUILD_ID_NOTE)))
		return SYSFS_MODULE_READ;
	sysfs_module_free(module);
	return SYSFS_MODULE_UNUSABLE;
}

void sysfs_module_free(struct sysfs_module *module)
{
	vec_free(&module->layout.sections);
	vec_free(&module->symbols);
	arena_free(&module->layout.names);
}

void sysfs_module_take_symbols(struct sysfs_module *module, const struct kallsyms *first,
			       const struct kallsyms *second)
{
	struct kallsyms_run run = kallsyms_owned_by(first, module->layout.name);
	struct kallsyms_run again = kallsyms_owned_by(second, module->layout.name);

	if (run.count != again.count)
		return;
	for (size_t i = 0; i < run.count; i++)
		if (first->others.at[run.first + i].address !=
		    second->others.at[again.first + i].address)
			return;
	for (size_t i = 0; i < run.count; i++) {
		const struct kallsyms_entry *entry = &first->others.at[run.first + i];

		vec_push(&module->symbols,
			 (struct kallsyms_entry){
				 .address = entry->address,
				 .name = arena_strdup(&module->layout.names, entry->name),
				 .binding = entry->binding,
			 });
	}
	module->has_symbols = true;
}

static bool is_init_section(const struct sysfs_module *module, const char *name)
{
	return text_has_prefix(name, ".init") ||
	       (module->exit_is_init && text_has_prefix(name, ".exit"));
}

/* sysfs has no section flags. Code under any other name is found by its symbols. */
static bool is_code_section(const char *name)
{
	return text_has_prefix(name, ".text.") || text_has_suffix(name, ".text");
}

/* Code is one allocation of whole pages, so whatever lies between two bytes of it is code too. */
static void region_include(struct region *region, u64 address)
{
	u64 end = max(region->address + region->size, ALIGN_UP(address + 1, (u64)getpagesize()));

	if (!region->size || address < region->address)
		region->address = address;
	region->size = end - region->address;
}

void sysfs_module_layout(const struct sysfs_module *module, struct module_layout *layout)
{
	const struct module_layout *from = &module->layout;
	struct region code[] = { { .flags = SECTION_CODE },
				 { .flags = SECTION_CODE | SECTION_INIT } };

	memcpy(layout->name, from->name, sizeof(layout->name));
	layout->build_id = from->build_id;
	layout->base = from->base;
	vec_for_each(section, &from->sections) {
		vec_push(&layout->sections,
			 (struct section){ arena_strdup(&layout->names, section->name),
					   section->address });
		if (is_code_section(section->name))
			region_include(&code[is_init_section(module, section->name)],
				       section->address);
	}
	vec_for_each(symbol, &module->symbols) {
		size_t below = vec_upper_bound(&from->sections, address, symbol->address);

		/* A weak symbol may be data. */
		if (below && symbol->binding != STB_WEAK)
			region_include(
				&code[is_init_section(module, from->sections.at[below - 1].name)],
				symbol->address);
	}
	if (code[0].size)
		region_include(&code[0], from->base);
	array_for_each(region, code)
		if (region->size)
			vec_push(&layout->regions, *region);
}
