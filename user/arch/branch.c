// SPDX-License-Identifier: GPL-2.0
#include "arch/branch.h"

#include <elf.h>

#include "base/cursor.h"

static struct cursor code_from(const struct machine_code *code, size_t offset, bool big_endian)
{
	return cursor_over(code->bytes + offset, code->size - offset, big_endian);
}

static u32 bits(u64 word, unsigned int lowest, unsigned int count)
{
	return word >> lowest & ((1ULL << count) - 1);
}

static s64 sign_extend(u64 value, unsigned int count)
{
	return (s64)(value << (64 - count)) >> (64 - count);
}

static struct branch relative(enum flow flow, u64 target)
{
	return (struct branch){ flow, REFERENCE_RELATIVE, .target = target };
}

static struct branch jump_if(u64 target)
{
	return (struct branch){ FLOW_JUMP, REFERENCE_RELATIVE, true, .target = target };
}

static bool x86_is_prefix(u8 byte)
{
	static const bool prefixes[256] = {
		[0x2e] = true,		[0x3e] = true,		[0x40 ... 0x4f] = true,
		[0x64 ... 0x67] = true, [0xf2 ... 0xf3] = true,
	};

	return prefixes[byte];
}

/* Reads the distance that ends an instruction, which may be one byte or four. */
static u64 x86_target(const struct machine_code *code, struct cursor *rest, bool wide)
{
	s64 distance = wide ? (s32)cursor_u32(rest) : (int8_t)cursor_u8(rest);

	return code->address + (rest->at - code->bytes) + distance;
}

static struct branch x86_opcode(const struct machine_code *code, struct cursor *rest, u32 opcode)
{
	switch (opcode) {
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3: /* loop, jrcxz */
		return jump_if(x86_target(code, rest, false));
	case 0x0f80 ... 0x0f8f:
		return jump_if(x86_target(code, rest, true));
	case 0xc7: /* xbegin */
		return cursor_u8(rest) == 0xf8 ? jump_if(x86_target(code, rest, true)) :
						 (struct branch){};
	case 0xe8:
		return relative(FLOW_CALL, x86_target(code, rest, true));
	case 0xe9:
	case 0xeb:
		return relative(FLOW_JUMP, x86_target(code, rest, opcode == 0xe9));
	case 0xc2 ... 0xc3:
	case 0xca ... 0xcb:
	case 0xcf: /* iret */
	case 0x0f07: /* sysret */
		return (struct branch){ FLOW_RETURN };
	case 0xcc: /* int3 */
	case 0x0f0b: /* ud2 */
	case 0x0fb9: /* ud1 */
		return (struct branch){ FLOW_TRAP };
	case 0xff: {
		static const u8 flows[8] = { [2 ... 3] = FLOW_CALL, [4 ... 5] = FLOW_JUMP };

		return (struct branch){ flows[bits(cursor_u8(rest), 3, 3)] };
	}
	default:
		return (struct branch){};
	}
}

/* Operands in memory are left to the disassembler: finding them takes a whole decoder. */
static struct branch x86_branch(const struct machine_code *code, size_t offset)
{
	struct cursor rest = code_from(code, offset, false);
	u32 opcode = cursor_u8(&rest);
	struct branch branch;

	for (int room = 14; room && x86_is_prefix(opcode); room--)
		opcode = cursor_u8(&rest);
	if (opcode == 0x0f)
		opcode = opcode << 8 | cursor_u8(&rest);
	branch = x86_opcode(code, &rest, opcode);
	return rest.failed ? (struct branch){} : branch;
}

static const bool x86_openers[256] = {
	[0x0f] = true,
	[0x70 ... 0x7f] = true,
	[0xe8 ... 0xe9] = true,
	[0xeb] = true,
};

static u32 x86_stride(u8 first_byte)
{
	return 1;
}

static struct branch aarch64_branch(const struct machine_code *code, size_t offset)
{
	struct cursor rest = code_from(code, offset, false);
	u32 word = cursor_u32(&rest);
	u64 pc = code->address + offset, near = pc + 4 * sign_extend(bits(word, 5, 19), 19);
	s64 split = sign_extend(bits(word, 5, 19) << 2 | bits(word, 29, 2), 21);

	if ((word & 0x7c000000) == 0x14000000) /* b, bl */
		return relative(word >> 31 ? FLOW_CALL : FLOW_JUMP, pc + 4 * sign_extend(word, 26));
	if (word >> 24 == 0x54) /* b.cond, of which two conditions always hold */
		return bits(word, 1, 3) == 7 ? relative(FLOW_JUMP, near) : jump_if(near);
	if ((word & 0x7e000000) == 0x34000000) /* cbz, cbnz */
		return jump_if(near);
	if ((word & 0x7e000000) == 0x36000000) /* tbz, tbnz */
		return jump_if(pc + 4 * sign_extend(bits(word, 5, 14), 14));
	if ((word & 0xfe1f0000) == 0xd61f0000) { /* br, blr, ret, eret, also authenticated */
		static const u8 flows[8] = { FLOW_JUMP, FLOW_CALL, [2 ... 7] = FLOW_RETURN };

		return (struct branch){ flows[bits(word, 21, 3)] };
	}
	if ((word & 0xffe0001f) == 0xd4200000 || word >> 16 == 0) /* brk, udf */
		return (struct branch){ FLOW_TRAP };
	if ((word & 0x3b000000) == 0x18000000) /* a load of a literal */
		return relative(FLOW_NEXT, near);
	if ((word & 0x9f000000) == 0x10000000) /* adr */
		return relative(FLOW_NEXT, pc + split);
	if ((word & 0x9f000000) == 0x90000000) /* adrp */
		return (struct branch){ .reference = REFERENCE_PAGE,
					.target = (pc & ~0xfffULL) + split * 4096 };
	return (struct branch){};
}

static u32 aarch64_stride(u8 first_byte)
{
	return 4;
}

/* adrp x16, page; add x16, x16, offset; br x16. Trampolines for ftrace are the same. */
static bool aarch64_stub(const struct machine_code *code, struct stub *stub)
{
	struct cursor rest = code_from(code, 0, false);
	u32 adrp = cursor_u32(&rest), add = cursor_u32(&rest), br = cursor_u32(&rest);

	*stub = (struct stub){ 12, aarch64_branch(code, 0).target + bits(add, 10, 12) };
	return (adrp & 0x9f00001f) == 0x90000010 && (add & 0xffc003ff) == 0x91000210 &&
	       br == 0xd61f0200;
}

static u32 s390_stride(u8 first_byte)
{
	return (u8[]){ 2, 4, 4, 6 }[first_byte >> 6];
}

/* A branch on the condition codes in @mask. With none it does nothing, but still has a target. */
static struct branch s390_masked(struct branch branch, u32 mask)
{
	branch.flow = mask ? branch.flow : FLOW_NEXT;
	branch.conditional = mask && mask != 15;
	return branch;
}

/* @opcode has the first byte and the half byte that extends it. */
static struct branch s390_relative(u32 opcode, u32 mask, u64 near, u64 far)
{
	switch (opcode) {
	case 0xa74: /* brc */
	case 0xc04: /* brcl */
		return s390_masked(relative(FLOW_JUMP, opcode == 0xa74 ? near : far), mask);
	case 0xa75: /* bras */
	case 0xc05: /* brasl */
		return relative(FLOW_CALL, opcode == 0xa75 ? near : far);
	case 0x840 ... 0x85f: /* brxh, brxle */
	case 0xa76 ... 0xa77: /* brct, brctg */
		return jump_if(near);
	case 0xcc6: /* brcth */
		return jump_if(far);
	case 0xc00: /* larl */
	case 0xc40 ... 0xc4f: /* loads and stores */
	case 0xc60 ... 0xc6f: /* compares, exrl and pfdrl */
		return relative(FLOW_NEXT, far);
	default:
		return (struct branch){};
	}
}

static struct branch s390_branch(const struct machine_code *code, size_t offset)
{
	static const u8 compares[] = { 0x44, 0x45, 0x64, 0x65, 0x76, 0x77, 0x7c, 0x7d, 0x7e, 0x7f };
	struct cursor rest = code_from(code, offset, true);
	u32 first = cursor_u8(&rest), fields = cursor_u8(&rest), size = s390_stride(first);
	u32 middle = size > 2 ? cursor_u16(&rest) : 0, last = size > 4 ? cursor_u16(&rest) : 0;
	u32 mask = fields >> 4, low = fields & 15;
	u64 pc = code->address + offset, near = pc + 2 * sign_extend(middle, 16);

	if (rest.failed)
		return (struct branch){};
	switch (first) {
	case 0x07: /* bcr; register 0 is no target, and 14 has the return address */
		return s390_masked((struct branch){ low == 14 ? FLOW_RETURN : FLOW_JUMP },
				   low ? mask : 0);
	case 0x47: /* bc */
		return s390_masked((struct branch){ FLOW_JUMP }, mask);
	case 0x0d: /* basr */
		return (struct branch){ low ? FLOW_CALL : FLOW_NEXT };
	case 0x4d: /* bas */
		return (struct branch){ FLOW_CALL };
	case 0xaf: /* mc, which is the kernel's BUG() */
		return (struct branch){ FLOW_TRAP };
	case 0xec: /* compare or count, and branch */
		return memchr(compares, (u8)last, sizeof(compares)) ? jump_if(near) :
								      (struct branch){};
	default:
		return s390_relative(first << 4 | low, mask, near,
				     pc + 2 * sign_extend(middle << 16 | last, 32));
	}
}

/* basr %r1, 0; lg %r1, slot(%r1); br %r1 or a jump to an expoline; then the slot. */
static bool s390_stub(const struct machine_code *code, struct stub *stub)
{
	struct cursor rest = code_from(code, 0, true);
	u64 head = cursor_u64(&rest);
	u32 slot = 2 + bits(head, 16, 12);
	const u8 *jump = rest.at;

	if ((head & ~0x0fff0000ULL) != 0x0d10e31010000004 || slot < 10)
		return false;
	cursor_take(&rest, slot - 8);
	stub->target = cursor_u64(&rest);
	if (rest.failed)
		return false;
	stub->size = 8 + s390_stride(*jump);
	return s390_branch(code, 8).flow == FLOW_JUMP;
}

static u32 riscv_stride(u8 first_byte)
{
	return (first_byte & 3) == 3 ? 4 : 2;
}

/* Gathers a signed distance. @places names, from bit @highest down, where each bit belongs. */
static s64 riscv_distance(u32 word, unsigned int highest, const u8 *places, size_t count)
{
	u64 distance = 0;

	for (size_t i = 0; i < count; i++)
		if (places[i])
			distance |= (u64)bits(word, highest - i, 1) << places[i];
	return sign_extend(distance, places[0] + 1);
}

#define RISCV_DISTANCE(word, highest, ...) \
	riscv_distance(word, highest, (u8[]){ __VA_ARGS__ }, sizeof((u8[]){ __VA_ARGS__ }))

#define RISCV_RA 1
#define RISCV_AUIPC 0x17

static struct branch riscv_indirect(u32 link, u32 base)
{
	return (struct branch){ link ? FLOW_CALL : base == RISCV_RA ? FLOW_RETURN : FLOW_JUMP };
}

static struct branch riscv_compressed(u32 half, u64 pc)
{
	if (!half || half == 0x9002) /* unimp, ebreak */
		return (struct branch){ FLOW_TRAP };
	if ((half & 0xe003) == 0xa001) /* j */
		return relative(FLOW_JUMP,
				pc + RISCV_DISTANCE(half, 12, 11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5));
	if ((half & 0xc003) == 0xc001) /* beqz, bnez */
		return jump_if(pc + RISCV_DISTANCE(half, 12, 8, 4, 3, 0, 0, 0, 7, 6, 2, 1, 5));
	if ((half & 0xe07f) == 0x8002) /* jr, jalr */
		return riscv_indirect(bits(half, 12, 1), bits(half, 7, 5));
	return (struct branch){};
}

/* A far call or jump is an auipc, and a jalr through the same register. */
static struct branch riscv_jalr(const struct machine_code *code, size_t offset, u32 word)
{
	struct cursor before = code_from(code, offset < 4 ? code->size : offset - 4, false);
	u32 auipc = cursor_u32(&before), link = bits(word, 7, 5), base = bits(word, 15, 5);
	u64 upper = code->address + offset - 4 + sign_extend(auipc & ~0xfffU, 32);

	if (bits(auipc, 0, 12) != (base << 7 | RISCV_AUIPC))
		return riscv_indirect(link, base);
	return (struct branch){ link ? FLOW_CALL : FLOW_JUMP, REFERENCE_RELATIVE, .paired = true,
				.target = upper + sign_extend(word >> 20, 12) };
}

static struct branch riscv_branch(const struct machine_code *code, size_t offset)
{
	struct cursor rest = code_from(code, offset, false);
	bool compressed = riscv_stride(*rest.at) == 2;
	u32 word = compressed ? cursor_u16(&rest) : cursor_u32(&rest);
	u64 pc = code->address + offset;

	if (rest.failed)
		return (struct branch){};
	if (compressed)
		return riscv_compressed(word, pc);
	switch (bits(word, 0, 7)) {
	case 0x6f: /* jal */
		return relative(bits(word, 7, 5) ? FLOW_CALL : FLOW_JUMP,
				pc + RISCV_DISTANCE(word, 31, 20, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 11,
						    19, 18, 17, 16, 15, 14, 13, 12));
	case 0x63:
		return jump_if(pc + RISCV_DISTANCE(word, 31, 12, 10, 9, 8, 7, 6, 5, [20] = 4, 3, 2,
						   1, 11));
	case 0x67:
		return riscv_jalr(code, offset, word);
	case RISCV_AUIPC:
		return (struct branch){ .reference = REFERENCE_PAGE,
					.target = pc + sign_extend(word & ~0xfffU, 32) };
	default:
		if (word == 0x10200073) /* sret */
			return (struct branch){ FLOW_RETURN };
		return (struct branch){ word == 0x00100073 ? FLOW_TRAP : FLOW_NEXT }; /* ebreak */
	}
}

static const struct instruction_set sets[] = {
	{ EM_X86_64, 1, true, x86_branch, x86_stride, .openers = x86_openers },
	{ EM_386, 1, true, x86_branch, x86_stride },
	{ EM_AARCH64, 4, false, aarch64_branch, aarch64_stride, aarch64_stub },
	{ EM_S390, 2, false, s390_branch, s390_stride, s390_stub },
	/* Its stubs load their targets from .got.plt, which is not code. */
	{ EM_RISCV, 2, false, riscv_branch, riscv_stride },
};

const struct instruction_set *instruction_set_of(u16 elf_machine)
{
	array_for_each(set, sets)
		if (set->elf_machine == elf_machine)
			return set;
	return NULL;
}
