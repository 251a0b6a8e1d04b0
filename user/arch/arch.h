/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between architectures, chosen at run time: a report is read on any machine. */
#ifndef ARCH_ARCH_H
#define ARCH_ARCH_H

#include "base/core.h"

struct arch {
	const char *name; /* as uname -m prints it */
	u16 elf_machine;
	bool big_endian;
};

/* NULL for an architecture that kprofx does not know. */
const struct arch *arch_by_name(const char *name);
const struct arch *arch_by_elf_machine(u16 machine);
const struct arch *arch_host(void);

#endif
