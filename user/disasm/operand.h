/* SPDX-License-Identifier: GPL-2.0 */
/* Finds and replaces the parts of an instruction's text that depend on where things are. */
#ifndef DISASM_OPERAND_H
#define DISASM_OPERAND_H

#include "base/buffer.h"
#include "disasm/disasm.h"

/* Sets reference_at and reference_size, and the references that only the text shows. */
void operand_find_reference(struct insn *insn, const struct disasm_input *input);

/* These replace the contents of @out, and add a NUL that its length does not count. */

/* The text with @name for its reference; as it is if @name is NULL or there is none. */
void operand_spell(const struct insn *insn, const char *name, struct buffer *out);

/*
 * The same, with "?" for every number that is, or could be a part of, a kernel address or the
 * distance to one. Offsets within a page stay: loading does not change them.
 */
void operand_spell_hidden(const struct insn *insn, u16 elf_machine, const char *name,
			  struct buffer *out);

/* The registers that hold the upper part of an address. Start with zeroes, and go in order. */
struct page_registers {
	char names[8][8];
	unsigned int next;
};

/* The text without anything that changes when code or data is moved, or patched at load. */
void operand_spell_shape(const struct insn *insn, struct page_registers *pages, struct buffer *out);

#endif
