// SPDX-License-Identifier: GPL-2.0
#include "arch/abi.h"

#include <elf.h>

#define BITS(first, last) ((~0U >> (31 - (last))) & (~0U << (first)))

/* clang-format off */
static const struct abi abis[] = {
	{
		.elf_machine = EM_X86_64,
		.word_size = 8,
		.register_count = 17,
		.registers = {
			{ "rax", 0 }, { "rdx", 3 }, { "rcx", 2 }, { "rbx", 1 },
			{ "rsi", 4 }, { "rdi", 5 }, { "rbp", 6 }, { "rsp", 7 },
			{ "r8", 16 }, { "r9", 17 }, { "r10", 18 }, { "r11", 19 },
			{ "r12", 20 }, { "r13", 21 }, { "r14", 22 }, { "r15", 23 },
			{ "rip", 8 },
		},
		.sampled_pc = 8,
		.stack_pointer = 7,
		.return_column = 16,
		.call_pushes = true,
		.frame_pointer = 6,
		.preserved = BIT(3) | BIT(6) | BITS(12, 15),
	},
	{
		.elf_machine = EM_386,
		.word_size = 4,
		.register_count = 9,
		.registers = {
			{ "eax", 0 }, { "ecx", 2 }, { "edx", 3 }, { "ebx", 1 },
			{ "esp", 7 }, { "ebp", 6 }, { "esi", 4 }, { "edi", 5 },
			{ "eip", 8 },
		},
		.sampled_pc = 8,
		.stack_pointer = 4,
		.return_column = 8,
		.call_pushes = true,
		.frame_pointer = 5,
		.preserved = BIT(3) | BITS(5, 7),
	},
	{
		.elf_machine = EM_AARCH64,
		.word_size = 8,
		.register_count = 32,
		.registers = {
			{ "x0", 0 }, { "x1", 1 }, { "x2", 2 }, { "x3", 3 },
			{ "x4", 4 }, { "x5", 5 }, { "x6", 6 }, { "x7", 7 },
			{ "x8", 8 }, { "x9", 9 }, { "x10", 10 }, { "x11", 11 },
			{ "x12", 12 }, { "x13", 13 }, { "x14", 14 }, { "x15", 15 },
			{ "x16", 16 }, { "x17", 17 }, { "x18", 18 }, { "x19", 19 },
			{ "x20", 20 }, { "x21", 21 }, { "x22", 22 }, { "x23", 23 },
			{ "x24", 24 }, { "x25", 25 }, { "x26", 26 }, { "x27", 27 },
			{ "x28", 28 }, { "x29", 29 }, { "x30", 30 }, { "sp", 31 },
		},
		.sampled_pc = 32,
		.stack_pointer = 31,
		.return_column = 30,
		.frame_pointer = 29,
		.record_floats = true,
		.preserved = BITS(19, 29),
		/* Linux maps nothing above 48 bits unless a program asks for such an address. */
		.signature_bits = ~0ULL << 48,
		.sigreturns = { { "__kernel_rt_sigreturn", 568, 312 } },
	},
	{
		.elf_machine = EM_S390,
		.word_size = 8,
		/* Leaves park registers in floating-point ones, which are not sampled. */
		.register_count = 16,
		.registers = {
			{ "r0", 0 }, { "r1", 1 }, { "r2", 2 }, { "r3", 3 },
			{ "r4", 4 }, { "r5", 5 }, { "r6", 6 }, { "r7", 7 },
			{ "r8", 8 }, { "r9", 9 }, { "r10", 10 }, { "r11", 11 },
			{ "r12", 12 }, { "r13", 13 }, { "r14", 14 }, { "r15", 15 },
		},
		.sampled_pc = 33,
		.stack_pointer = 15,
		.return_column = 14,
		.preserved = BITS(6, 13),
		.cfa_bias = 160,
		.sigreturns = { { "__kernel_rt_sigreturn", 344, 352 },
				{ "__kernel_sigreturn", 184, 192 } },
	},
	{
		.elf_machine = EM_RISCV,
		.word_size = 8,
		.register_count = 32,
		.registers = {
			{ "zero", -1 }, { "ra", 1 }, { "sp", 2 }, { "gp", 3 },
			{ "tp", 4 }, { "t0", 5 }, { "t1", 6 }, { "t2", 7 },
			{ "s0", 8 }, { "s1", 9 }, { "a0", 10 }, { "a1", 11 },
			{ "a2", 12 }, { "a3", 13 }, { "a4", 14 }, { "a5", 15 },
			{ "a6", 16 }, { "a7", 17 }, { "s2", 18 }, { "s3", 19 },
			{ "s4", 20 }, { "s5", 21 }, { "s6", 22 }, { "s7", 23 },
			{ "s8", 24 }, { "s9", 25 }, { "s10", 26 }, { "s11", 27 },
			{ "t3", 28 }, { "t4", 29 }, { "t5", 30 }, { "t6", 31 },
		},
		.sampled_pc = 0,
		.stack_pointer = 2,
		.return_column = 1,
		.frame_pointer = 8,
		.record_offset = -16,
		.preserved = BITS(8, 9) | BITS(18, 27),
		.sigreturns = { { "__vdso_rt_sigreturn", 304, 304 } },
	},
};
/* clang-format on */

const struct abi *abi_by_elf_machine(u16 machine)
{
	array_for_each(abi, abis)
		if (abi->elf_machine == machine)
			return abi;
	return NULL;
}

const struct abi *abi_of_task(const struct arch *arch, bool compat)
{
	if (!compat)
		return abi_by_elf_machine(arch->elf_machine);
	return arch->elf_machine == EM_X86_64 ? abi_by_elf_machine(EM_386) : NULL;
}
