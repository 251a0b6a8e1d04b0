/* SPDX-License-Identifier: GPL-2.0 */
/* LLVM's disassembler. It is large, so it is loaded only when it is first needed, and then stays. */
#ifndef DISASM_LLVM_H
#define DISASM_LLVM_H

#include "base/error.h"

#define LLVM_TEXT_SIZE 160

struct llvm_decoder;

/* One for each instruction set, shared, and for one thread. */
struct error *llvm_decoder_get(u16 elf_machine, struct llvm_decoder **result);

/*
 * Returns the size of the instruction that @bytes start with, or 0 if they start with none. @text
 * gets its words with one space between them.
 */
size_t llvm_decode(struct llvm_decoder *decoder, const u8 *bytes, size_t size,
		   char text[LLVM_TEXT_SIZE]);

#endif
