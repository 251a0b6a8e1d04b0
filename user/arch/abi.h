/* SPDX-License-Identifier: GPL-2.0 */
/* What unwinding needs to know of a calling convention. Registers go by their DWARF numbers. */
#ifndef ARCH_ABI_H
#define ARCH_ABI_H

#include "arch/arch.h"

#define ABI_MAX_REGISTERS 32

struct abi_register {
	const char *name;
	int sampled_as; /* its PERF_REG_* number, or -1 */
};

struct abi {
	u16 elf_machine;
	u8 word_size;
	u8 register_count;
	struct abi_register registers[ABI_MAX_REGISTERS];
	u8 sampled_pc; /* the PERF_REG_* number of the instruction pointer */
	u8 stack_pointer;
	u32 preserved; /* a bit for each register that a call leaves as it was */
	u32 cfa_bias; /* how far the CFA lies above the caller's stack pointer */
	u64 signature_bits; /* of a return address: pointer authentication may have set them */
};

/* NULL where kprofx cannot unwind. */
const struct abi *abi_by_elf_machine(u16 machine);
const struct abi *abi_of_task(const struct arch *arch, bool compat);

#endif
