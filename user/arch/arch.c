// SPDX-License-Identifier: GPL-2.0
#include "arch/arch.h"

#include <elf.h>
#include <string.h>
#include <sys/utsname.h>

static const struct arch arches[] = {
	{ .name = "x86_64", .elf_machine = EM_X86_64 },
	{ .name = "aarch64", .elf_machine = EM_AARCH64 },
	{ .name = "s390x", .elf_machine = EM_S390, .big_endian = true },
	{ .name = "riscv64", .elf_machine = EM_RISCV },
};

const struct arch *arch_by_name(const char *name)
{
	array_for_each(arch, arches)
		if (name && !strcmp(arch->name, name))
			return arch;
	return NULL;
}

const struct arch *arch_by_elf_machine(u16 machine)
{
	array_for_each(arch, arches)
		if (arch->elf_machine == machine)
			return arch;
	return NULL;
}

const struct arch *arch_host(void)
{
	struct utsname system;

	return uname(&system) ? NULL : arch_by_name(system.machine);
}
