// SPDX-License-Identifier: GPL-2.0
/* kallsyms has one exported entrance, and that gives text. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "arch/arch.h"
#include "lookup.h"

void lookup_symbol(unsigned long address, struct lookup *found)
{
	unsigned long offset;
	char *numbers, *module;

	/* "name+0xoffset/0xsize", with " [module]" if there is one; or the bare address. */
	sprint_symbol(found->name, address);
	numbers = strrchr(found->name, '+');
	if (!numbers || sscanf(numbers, "+%lx/%lx", &offset, &found->size) != 2) {
		found->owner = KPROFX_OWNER_NONE;
		return;
	}
	module = strchr(numbers, '[');
	*numbers = '\0';
	found->address = address - offset;

	if (module && strcmp(module, "[bpf]"))
		found->owner = KPROFX_OWNER_MODULE;
	else if (arch_is_kernel_image(address))
		found->owner = KPROFX_OWNER_KERNEL;
	else
		found->owner = KPROFX_OWNER_GENERATED;
}
