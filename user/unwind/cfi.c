// SPDX-License-Identifier: GPL-2.0
#include "unwind/cfi.h"

#include <dwarf.h>
#include <gelf.h>

#include "arch/abi.h"

/* Rules are read for an aligned block of code at a time: most functions fit in one or two. */
#define BLOCK_SIZE 512

/* A rule while it is put together. */
struct draft {
	struct rule rule;
	struct recovery recoveries[ABI_MAX_REGISTERS];
	struct operation operations[RULE_MAX_OPERATIONS];
};

static bool fits_offset(u64 value)
{
	return (s64)value == (s32)value;
}

/* DWARF counts a branch's distance in bytes. An index beyond @count marks a bad one. */
static u64 branch_target(const Dwarf_Op *ops, size_t count, const Dwarf_Op *branch)
{
	u64 offset = branch->offset + 3 + (int16_t)branch->number;

	for (size_t i = 0; i < count; i++)
		if (ops[i].offset == offset)
			return i;
	return offset > ops[count - 1].offset ? count : count + 1;
}

static struct operation operation_from(const Dwarf_Op *ops, size_t count, const Dwarf_Op *op)
{
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		return (struct operation){ DW_OP_bregx, op->atom - DW_OP_breg0, op->number };
	if (op->atom == DW_OP_bregx)
		return (struct operation){ DW_OP_bregx, min(op->number, 255U), op->number2 };
	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		return (struct operation){ DW_OP_constu, 0, op->atom - DW_OP_lit0 };
	/* libdw has already extended the sign of those that have one. */
	if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		return (struct operation){ DW_OP_constu, 0, op->number };
	if (op->atom == DW_OP_bra || op->atom == DW_OP_skip)
		return (struct operation){ op->atom, 0, branch_target(ops, count, op) };
	return (struct operation){ op->atom, 0, op->number };
}

/* One that does not fit becomes empty, and so fails when it is evaluated. */
static struct recovery expression_add(struct draft *draft, u8 kind, const Dwarf_Op *ops,
				      size_t count)
{
	struct recovery recovery = { .kind = kind, .offset = draft->rule.operation_count };

	if (count > (size_t)RULE_MAX_OPERATIONS - draft->rule.operation_count)
		return recovery;
	recovery.length = count;
	for (size_t i = 0; i < count; i++)
		draft->operations[draft->rule.operation_count++] =
			operation_from(ops, count, &ops[i]);
	return recovery;
}

static struct recovery cfa_from(struct draft *draft, const Dwarf_Op *ops, size_t count)
{
	if (count == 1 && ops->atom == DW_OP_bregx && ops->number <= UINT8_MAX &&
	    fits_offset(ops->number2))
		return (struct recovery){ .kind = RECOVER_REGISTER,
					  .base = ops->number,
					  .offset = ops->number2 };
	return expression_add(draft, RECOVER_EXPRESSION, ops, count);
}

/* libdw gives every rule as an expression. The simple ones are turned back. */
static struct recovery recovery_from(struct draft *draft, const Dwarf_Op *ops, size_t count)
{
	bool is_value = count && ops[count - 1].atom == DW_OP_stack_value;
	u8 from_cfa = is_value ? RECOVER_CFA : RECOVER_AT_CFA;

	count -= is_value;
	if (!count)
		return (struct recovery){ .kind = RECOVER_UNDEFINED };
	if (count == 1 && ops->atom == DW_OP_regx && ops->number <= UINT8_MAX)
		return (struct recovery){ .kind = RECOVER_REGISTER, .base = ops->number };
	if (count == 1 && ops->atom == DW_OP_call_frame_cfa)
		return (struct recovery){ .kind = from_cfa };
	if (count == 2 && ops->atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst &&
	    fits_offset(ops[1].number))
		return (struct recovery){ .kind = from_cfa, .offset = ops[1].number };
	return expression_add(draft, is_value ? RECOVER_EXPRESSION : RECOVER_AT_EXPRESSION, ops,
			      count);
}

static bool draft_add_register(struct draft *draft, const struct abi *abi, Dwarf_Frame *frame,
			       u8 number)
{
	struct recovery recovery;
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count))
		return false;
	/*
	 * libdw calls a register without a rule either "same" or "undefined", and picks wrongly for
	 * some, so the ABI's table decides. Only an undefined return address says something.
	 */
	if (!count && (!ops || number != draft->rule.return_column))
		return true;
	recovery = recovery_from(draft, ops, count);
	recovery.target = number;
	/* This one is libdw's own default, and not from the file. */
	if (number == abi->stack_pointer && recovery.kind == RECOVER_CFA &&
	    recovery.offset == -(s32)abi->cfa_bias)
		return true;
	draft->recoveries[draft->rule.count++] = recovery;
	return true;
}

static Dwarf_CFI *section_open(struct cfi_source *source, enum rule_section section)
{
	if (source->opened[section])
		return source->sections[section];
	source->opened[section] = true;
	if (section == RULE_EH_FRAME)
		source->sections[section] = dwarf_getcfi_elf(source->elf);
	else
		source->sections[section] = dwarf_getcfi(
			source->dwarf(source->context, section == RULE_SEPARATE_DEBUG_FRAME));
	return source->sections[section];
}

/*
 * The rule from @address onwards. Where libdw says that it starts is not used: after
 * DW_CFA_restore_state that is the start of the remembered row.
 */
static bool draft_read(struct draft *draft, struct cfi_source *source, enum rule_section section,
		       u64 address)
{
	AUTO_FREE Dwarf_Frame *frame = NULL;
	const struct abi *abi;
	bool signal_frame;
	GElf_Ehdr header;
	Dwarf_Addr end;
	Dwarf_Op *ops;
	size_t count;
	int column;

	if (dwarf_cfi_addrframe(section_open(source, section), address, &frame) ||
	    !gelf_getehdr(source->elf, &header))
		return false;
	abi = abi_by_elf_machine(header.e_machine);
	column = dwarf_frame_info(frame, NULL, &end, &signal_frame);
	if (!abi || column < 0 || column >= abi->register_count || end <= address ||
	    dwarf_frame_cfa(frame, &ops, &count))
		return false;
	draft->rule = (struct rule){ .start = address,
				     .size = end - address,
				     .machine = abi->elf_machine,
				     .section = section,
				     .signal_frame = signal_frame,
				     .return_column = column };
	draft->rule.cfa = cfa_from(draft, ops, count);
	for (u8 number = 0; number < abi->register_count; number++)
		if (!draft_add_register(draft, abi, frame, number))
			return false;
	return true;
}

static bool draft_find(struct draft *draft, struct cfi_source *source, u64 address)
{
	for (enum rule_section section = 0; section < RULE_SECTIONS; section++)
		if (draft_read(draft, source, section, address))
			return true;
	return false;
}

static void draft_put(const struct draft *draft, struct buffer *rules)
{
	buffer_put(rules, &draft->rule, sizeof(draft->rule));
	buffer_put(rules, draft->recoveries, draft->rule.count * sizeof(struct recovery));
	buffer_put(rules, draft->operations,
		   draft->rule.operation_count * sizeof(struct operation));
}

void cfi_rules_around(struct cfi_source *source, u64 address, struct buffer *rules)
{
	u64 block = address - address % BLOCK_SIZE;
	enum rule_section section;
	struct draft draft;

	if (!draft_find(&draft, source, address))
		return;
	/* Padding between functions is in no section, and is no reason to open a debug file. */
	section = draft.rule.section;
	for (u64 at = block; range_contains(block, BLOCK_SIZE, at);) {
		if (draft_read(&draft, source, section, at)) {
			draft_put(&draft, rules);
			at += draft.rule.size;
		} else {
			at++;
		}
	}
}

struct rule *cfi_rule_at(struct cfi_source *source, u64 address)
{
	struct buffer rule = {};
	struct draft draft;

	if (draft_find(&draft, source, address))
		draft_put(&draft, &rule);
	return (struct rule *)rule.at;
}

void cfi_source_end(struct cfi_source *source)
{
	/* The others belong to their Dwarf. */
	dwarf_cfi_end(source->sections[RULE_EH_FRAME]);
}
