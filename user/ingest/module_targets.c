// SPDX-License-Identifier: GPL-2.0
#include "ingest/module_targets.h"

#include <elf.h>

#include "ingest/kernel.h"

static const struct instruction_set *instruction_set(const struct module_load *load)
{
	const struct arch *arch = load->context->options.arch;

	return arch ? instruction_set_of(arch->elf_machine) : NULL;
}

/* [plt], .plt, .init.plt, .text.ftrace_trampoline */
static bool holds_stubs(const struct section *section)
{
	return section && section->flags & SECTION_CODE &&
	       (strstr(section->name, "plt") || strstr(section->name, "ftrace_trampoline"));
}

static struct table_symbol *stub_add(struct module_load *load, u64 address, const struct stub *stub)
{
	const struct table_symbol *target =
		kernel_define_function(load->context->kernel, stub->target);
	AUTO_FREE char *name = NULL;
	struct table_symbol *symbol;

	if (!target)
		return NULL;
	name = xasprintf("%s@plt", target->name);
	symbol = arena_alloc(&load->stub_arena, sizeof(*symbol));
	*symbol = (struct table_symbol){
		.address = address,
		.size = stub->size,
		.size_exact = true,
		.name = arena_strdup(&load->stub_arena, name),
		.binding = STB_GLOBAL,
	};
	space_map(&load->stubs, address, stub->size, symbol);
	return symbol;
}

struct table_symbol *module_stub_at(struct module_load *load, u64 address)
{
	const struct section *section = object_section_at(&load->object, address);
	struct kernel_source *source = load->context->options.kernel;
	struct table_symbol *known = space_owner(&load->stubs, address);
	const struct instruction_set *set = instruction_set(load);
	AUTO_BUFFER bytes = {};
	u64 before, size;

	if (known || !set || !set->stub || !holds_stubs(section) || !source->ops->module_code)
		return known;
	address -= address % set->alignment;
	before = min(address - section->address, (u64)STUB_SIZE_MAX);
	size = before + min(section->address + section->size - address, (u64)STUB_SIZE_MAX);
	if (!source->ops->module_code(source, load->source_id, address - before, size, &bytes) ||
	    bytes.len != size)
		return NULL;
	for (u64 back = 0; back <= before; back += set->alignment) {
		const struct machine_code code = { bytes.at + before - back, size - before + back,
						   address - back };
		struct stub stub;

		if (set->stub(&code, &stub))
			return back < stub.size ? stub_add(load, code.address, &stub) : NULL;
	}
	return NULL;
}

static void target_define(struct module_load *load, u64 target)
{
	struct table_symbol *symbol;

	if (!object_section_at(&load->object, target)) {
		kernel_define_function(load->context->kernel, target);
		return;
	}
	/* A function and its cold part jump into the middle of each other. */
	symbol = symbol_table_find(&load->symbols, target) ?: module_stub_at(load, target);
	if (symbol)
		symbol_define(load->context->writer, load->id, symbol);
}

/*
 * Every offset is tried, as if an instruction began there. One that is none can only add a true
 * symbol that nothing uses.
 */
void module_targets_define(struct module_load *load, const struct machine_code *function)
{
	const struct instruction_set *set = instruction_set(load);

	for (size_t offset = 0; set && offset < function->size; offset += set->alignment) {
		struct branch branch;

		if (set->openers && !set->openers[function->bytes[offset]])
			continue;
		branch = set->branch(function, offset);
		if (branch_is_direct(&branch) &&
		    !range_contains(function->address, function->size, branch.target))
			target_define(load, branch.target);
	}
}
