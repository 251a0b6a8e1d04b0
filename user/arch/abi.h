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

/* Code in the vDSO that signal handlers return to, where no call-frame rule describes it. */
struct abi_sigreturn {
	const char *symbol;
	u16 pc_offset; /* from the stack pointer to the interrupted address */
	u16 registers_offset; /* and to the interrupted registers, in DWARF's order */
};

struct abi {
	u16 elf_machine;
	u8 word_size;
	u8 register_count;
	struct abi_register registers[ABI_MAX_REGISTERS];
	u8 sampled_pc; /* the PERF_REG_* number of the instruction pointer */
	u8 stack_pointer;
	u8 return_column; /* the link register, if there is one */
	bool call_pushes; /* the return address, instead of putting it in a link register */
	/* A frame record is two words: the caller's frame pointer, then the return address. */
	u8 frame_pointer; /* 0 if there are no frame records */
	int record_offset; /* from where the frame pointer points */
	bool record_floats; /* it may be anywhere in the frame, and need not end at the CFA */
	u32 preserved; /* a bit for each register that a call leaves as it was */
	u32 cfa_bias; /* how far the CFA lies above the caller's stack pointer */
	u64 signature_bits; /* of a return address: pointer authentication may have set them */
	struct abi_sigreturn sigreturns[2];
};

/* NULL where kprofx cannot unwind. */
const struct abi *abi_by_elf_machine(u16 machine);
const struct abi *abi_of_task(const struct arch *arch, bool compat);

#endif
