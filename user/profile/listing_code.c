// SPDX-License-Identifier: GPL-2.0
#include "profile/listing_code.h"

#include <errno.h>

#include "arch/arch.h"

/* Compilers make none this large, and a listing takes some 50 times the room of its code. */
#define FUNCTION_SIZE_MAX (4 << 20)

/* Where x86 links the kernel and its modules, so that their addresses fit into immediates. */
#define X86_KERNEL_START 0xffffffff80000000ULL
#define X86_KERNEL_SIZE 0x7f000000ULL

/* What a .ko takes from elsewhere gets made-up addresses, far from its own and from each other. */
#define EXTERNAL_START (1ULL << 62)
#define EXTERNAL_SPACING (1ULL << 34)

struct placed_symbol {
	const struct symbol *symbol;
};

struct lister *lister_create(const struct profile *profile, struct sources *sources)
{
	struct lister *lister = xcalloc(1, sizeof(*lister));

	lister->profile = profile;
	lister->sources = sources;
	lister->captures = xcalloc(profile->inputs.len, sizeof(*lister->captures));
	lister->first_site = xcalloc(profile->functions.len, sizeof(*lister->first_site));
	lister->next_site = xcalloc(profile->sites.len, sizeof(*lister->next_site));
	for (u32 site = profile->sites.len; --site;) {
		u32 *first = &lister->first_site[profile->sites.at[site].function];

		lister->next_site[site] = *first;
		*first = site;
	}
	return lister;
}

void lister_destroy(struct lister *lister)
{
	for (size_t i = 0; i < lister->profile->inputs.len; i++) {
		map_free(&lister->captures[i].code_of);
		vec_free(&lister->captures[i].kernel_symbols);
		vec_free(&lister->captures[i].kernel_objects);
	}
	free(lister->captures);
	free(lister->first_site);
	free(lister->next_site);
	free(lister);
}

static bool is_kernel_code(const struct object *object)
{
	return object->kind == OBJECT_KERNEL || object->kind == OBJECT_MODULE;
}

static int placed_compare(const void *left, const void *right)
{
	const struct placed_symbol *a = left, *b = right;

	return COMPARE(a->symbol->address, b->symbol->address) ?: COMPARE(a->symbol, b->symbol);
}

static const struct capture_code *capture_code_of(struct lister *lister, u32 input)
{
	const struct capture *capture = lister->profile->inputs.at[input].capture;
	struct capture_code *index = &lister->captures[input];

	if (index->indexed)
		return index;
	index->indexed = true;
	for (u32 id = 1; id < capture->code.len; id++)
		map_insert(&index->code_of, capture->code.at[id].symbol)->value = id;
	for (u32 id = 1; id < capture->objects.len; id++)
		if (is_kernel_code(&capture->objects.at[id]))
			vec_push(&index->kernel_objects, id);
	vec_for_each(symbol, &capture->symbols)
		if (symbol->name && is_kernel_code(&capture->objects.at[symbol->object]))
			vec_push(&index->kernel_symbols, (struct placed_symbol){ symbol });
	vec_sort(&index->kernel_symbols, placed_compare);
	return index;
}

/* Any of the loads and inputs that ran the function may have kept its code. */
static bool find_loaded(struct lister *lister, u32 function, struct function_code *code)
{
	const struct profile *profile = lister->profile;

	lister_for_each_site(number, lister, function) {
		const struct site *site = &profile->sites.at[number];
		const struct capture_code *index = capture_code_of(lister, site->input);
		struct code_place place = site_place(profile, site);
		const struct arch *arch = arch_by_name(place.capture->recording.arch);
		const struct code *kept =
			&place.capture->code.at[map_get(&index->code_of, place.symbol)];

		if (!arch || kept->bytes.len != profile->functions.at[function].size)
			continue;
		place.address = place.capture->symbols.at[place.symbol].address;
		code->place = place;
		code->capture = index;
		code->input.elf_machine = arch->elf_machine;
		code->input.code =
			(struct machine_code){ kept->bytes.at, kept->bytes.len, place.address };
		return true;
	}
	return false;
}

static u64 relocation_symbol(struct function_code *code, const GElf_Shdr *table, u32 index)
{
	Elf *elf = code->file->elf;
	Elf_Scn *symbols = elf_getscn(elf, table->sh_link);
	GElf_Shdr symbols_header = {}, section = {};
	GElf_Sym symbol = {};

	gelf_getshdr(symbols, &symbols_header);
	gelf_getsym(elf_getdata(symbols, NULL), index, &symbol);
	if (symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE &&
	    GELF_ST_TYPE(symbol.st_info) != STT_OBJECT &&
	    gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &section))
		return section.sh_addr + symbol.st_value;
	vec_push(&code->externals, elf_strptr(elf, symbols_header.sh_link, symbol.st_name));
	return EXTERNAL_START + (code->externals.len - 1) * EXTERNAL_SPACING + EXTERNAL_SPACING / 2;
}

static void relocation_add(struct function_code *code, const GElf_Shdr *table,
			   const GElf_Rela *entry, u64 offset)
{
	struct relocation relocation = { offset, .has_value = true, .relative = true };
	u32 type = GELF_R_TYPE(entry->r_info);

	if (!GELF_R_SYM(entry->r_info)) /* a hint to the linker */
		return;
	if (code->input.elf_machine == EM_X86_64)
		relocation.relative = type != R_X86_64_64 && type != R_X86_64_32S;
	if (code->input.elf_machine == EM_RISCV)
		relocation.has_value = type != R_RISCV_PCREL_LO12_I && type != R_RISCV_PCREL_LO12_S;
	relocation.value =
		relocation_symbol(code, table, GELF_R_SYM(entry->r_info)) + entry->r_addend;
	vec_push(&code->input.relocations, relocation);
}

static int relocation_compare(const void *left, const void *right)
{
	const struct relocation *a = left, *b = right;

	return COMPARE(a->offset, b->offset) ?: COMPARE(a->value, b->value);
}

static void read_relocations(struct function_code *code)
{
	const struct machine_code *function = &code->input.code;
	const struct elf_section *section = elf_file_section_at(code->file, function->address);
	u64 start = function->address - section->address;
	GElf_Shdr table;
	GElf_Rela entry;

	elf_file_for_each(scn, &table, code->file) {
		Elf_Data *entries;

		if (table.sh_type != SHT_RELA || table.sh_info != elf_ndxscn(section->scn))
			continue;
		entries = elf_getdata(scn, NULL);
		for (int i = 0; gelf_getrela(entries, i, &entry); i++)
			if (range_contains(start, function->size, entry.r_offset))
				relocation_add(code, &table, &entry, entry.r_offset - start);
	}
	vec_sort(&code->input.relocations, relocation_compare);
}

static bool find_in_file(struct lister *lister, const struct function *function,
			 struct function_code *code)
{
	struct machine_code *bytes = &code->input.code;

	code->place = function_place(lister->profile, function, 0);
	bytes->size = function->size;
	bytes->bytes = source_code(lister->sources, &code->place, bytes->size);
	if (!bytes->bytes)
		return false;
	code->build = source_build(lister->sources, &code->place);
	code->file = build_binary(code->build);
	code->input.elf_machine = code->file->header.e_machine;
	source_file_address(code->build, code->file, &code->place, &bytes->address);
	if (code->file->header.e_type == ET_REL)
		read_relocations(code);
	if (code->file->header.e_type == ET_EXEC) {
		const struct elf_section *last = vec_last(&code->file->sections);

		code->input.absolute_start = code->file->sections.at[0].address;
		code->input.absolute_size = last->address + last->size - code->input.absolute_start;
	}
	return true;
}

static struct error *error_no_code(const struct profile *profile, const struct function *function)
{
	const struct binary *binary = function_binary(profile, function);
	u32 kind = binary->object->kind;
	const char *remedy = "--details shows its sampled addresses";

	if (kind == OBJECT_GENERATED || kind == OBJECT_JIT)
		return error_new(ENODATA, "the code of %s was made at run time and is not kept; %s",
				 function->label, remedy);
	if (!binary->build_id)
		return error_new(ENODATA, "%s has no build ID to tell which file has %s; %s",
				 binary->label, function->label,
				 "link it with --build-id and record again");
	return error_new(ENODATA, "no file with the code of %s has build ID %s; %s %s%s",
			 function->label, binary->build_id, "name the directory of that build of",
			 binary->name,
			 kind == OBJECT_KERNEL ? " with --debug-dir, or install its debug package" :
						 " with --debug-dir");
}

/* The kernel patches its text, so what ran says nothing of where a file's instructions start. */
static void add_starts(const struct lister *lister, u32 function, struct function_code *code)
{
	const struct profile *profile = lister->profile;

	lister_for_each_site(number, lister, function) {
		const struct site *site = &profile->sites.at[number];
		u64 offset = site->offset - profile->functions.at[function].offset;

		if (!(site->location->flags & LOCATION_RETURN) && offset < code->input.code.size)
			vec_push(&code->input.starts, offset);
	}
}

struct error *function_code_find(struct lister *lister, u32 number, struct function_code *code)
{
	const struct function *function = &lister->profile->functions.at[number];
	bool kernel = is_kernel_code(function_binary(lister->profile, function)->object);

	if (!function->symbol || !function->size)
		return error_new(ENODATA, "no symbol says where %s begins and ends; %s",
				 function->label, "--details shows its sampled addresses");
	if (function->size > FUNCTION_SIZE_MAX)
		return error_new(ENODATA, "%s is larger than %d MiB; %s", function->label,
				 FUNCTION_SIZE_MAX >> 20, "--details shows its sampled addresses");
	if (!find_loaded(lister, number, code) && !find_in_file(lister, function, code))
		return error_no_code(lister->profile, function);
	if (kernel) {
		code->input.absolute_start = X86_KERNEL_START;
		code->input.absolute_size = X86_KERNEL_SIZE;
	}
	if (code->capture || !kernel)
		add_starts(lister, number, code);
	return NULL;
}

void function_code_free(struct function_code *code)
{
	disasm_input_free(&code->input);
	vec_free(&code->externals);
}

static bool lives_overlap(const struct object *a, const struct object *b)
{
	return (!a->until_ns || a->until_ns >= b->since_ns) &&
	       (!b->until_ns || b->until_ns >= a->since_ns);
}

/* Who had @address while the function's module was loaded; 0 unless that is exactly one. */
static u32 loaded_owner(const struct function_code *code, u64 address)
{
	const struct object *objects = code->place.capture->objects.at;
	const struct object *own = &objects[code->place.object];
	u32 owner = 0, kernel = 0;

	if (object_section_at(own, address))
		return code->place.object;
	vec_for_each(id, &code->capture->kernel_objects) {
		const struct object *object = &objects[*id];
		const struct section *section = object_section_at(object, address);

		if (object->kind == OBJECT_KERNEL) {
			kernel = *id;
		} else if (section && !(section->flags & SECTION_INIT) &&
			   lives_overlap(object, own)) {
			if (owner)
				return 0;
			owner = *id;
		}
	}
	return owner ?: kernel;
}

static struct code_target loaded_target(const struct function_code *code, u64 address)
{
	const struct capture_code *index = code->capture;
	u32 owner = loaded_owner(code, address);
	const struct object *object = &code->place.capture->objects.at[owner];
	const struct section *section = object_section_at(object, address);

	for (size_t i = vec_upper_bound(&index->kernel_symbols, symbol->address, address); i--;) {
		const struct symbol *symbol = index->kernel_symbols.at[i].symbol;

		if (symbol->object != owner && address - symbol->address < FUNCTION_SIZE_MAX)
			continue;
		if (symbol->object != owner ||
		    !range_contains(symbol->address, symbol->size, address))
			break;
		return (struct code_target){ symbol->name, NULL, object->name,
					     address - symbol->address };
	}
	/* The size of the kernel's .text is only a bound. */
	if (!section || object->kind == OBJECT_KERNEL)
		return (struct code_target){};
	return (struct code_target){ NULL, section->name, object->name,
				     address - section->address };
}

static struct code_target file_target(const struct function_code *code, u64 address)
{
	const char *object = code->place.capture->objects.at[code->place.object].name;
	const struct elf_section *section = elf_file_section_at(code->file, address);
	u64 external = (address - EXTERNAL_START) / EXTERNAL_SPACING;
	const struct table_symbol *symbol;

	if (external < code->externals.len)
		return (struct code_target){
			code->externals.at[external],
			.offset = address % EXTERNAL_SPACING - EXTERNAL_SPACING / 2,
		};
	if (!section)
		return (struct code_target){};
	symbol = section->code ? symbol_table_find(build_symbols(code->build), address) : NULL;
	if (symbol)
		return (struct code_target){ symbol->name, NULL, object,
					     address - symbol->address };
	return (struct code_target){ NULL, section->name, object, address - section->address };
}

struct code_target function_code_target(const struct function_code *code, u64 address)
{
	return code->capture ? loaded_target(code, address) : file_target(code, address);
}
