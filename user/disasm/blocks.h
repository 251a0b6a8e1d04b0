/* SPDX-License-Identifier: GPL-2.0 */
/* The basic blocks of one function, the edges between them, and its loops. */
#ifndef DISASM_BLOCKS_H
#define DISASM_BLOCKS_H

#include "disasm/disasm.h"

#define BLOCK_NONE UINT32_MAX

/* How a block ends, other than by its edges. */
enum block_exit {
	EXIT_NONE,
	EXIT_RETURN,
	EXIT_LEAVE, /* a jump to another function: a tail call, or to this one's cold part */
	EXIT_INDIRECT, /* a jump through a table or a pointer */
	EXIT_TRAP,
};

/* Calls do not end one. Padding and data belong to the block before them. */
struct block {
	u32 first, count; /* its instructions */
	u32 next, taken; /* the blocks that it falls into and jumps to, or BLOCK_NONE */
	u8 exit;
	bool loop_head;
	u32 loop_depth;
	VEC(u32) sources; /* the blocks with an edge to it */
};

struct blocks {
	struct block *at; /* in the order of their addresses */
	size_t len, room;
};

/* Fills a zeroed @blocks. */
void blocks_find(const struct disassembly *disassembly, struct blocks *blocks);
void blocks_free(struct blocks *blocks);

/* The block that has the instruction with this index. */
static inline u32 block_index(const struct blocks *blocks, size_t insn)
{
	return vec_upper_bound(blocks, first, insn) - 1;
}

/* NULL for EXIT_NONE. */
const char *block_exit_name(enum block_exit exit);

#endif
