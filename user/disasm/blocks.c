// SPDX-License-Identifier: GPL-2.0
#include "disasm/blocks.h"

static size_t target_index(const struct disassembly *disassembly, const struct branch *branch)
{
	return insn_index(disassembly, branch->target - disassembly->address);
}

static bool ends_block(const struct insn *insn)
{
	return insn->branch.flow != FLOW_NEXT && insn->branch.flow != FLOW_CALL;
}

/* Whether the instructions from @index on do no more than align a place that is jumped to. */
static bool only_aligns(const struct disassembly *disassembly, const bool *is_target, size_t index)
{
	while (index < disassembly->insns.len && !is_target[index] &&
	       disassembly->insns.at[index].kind == INSN_NOP)
		index++;
	return is_target[index];
}

static void split(const struct disassembly *disassembly, struct blocks *blocks)
{
	const struct insn *insns = disassembly->insns.at, *end = NULL;
	AUTO_FREE bool *is_target = xcalloc(disassembly->insns.len + 1, sizeof(*is_target));

	vec_for_each(insn, &disassembly->insns)
		if (branch_stays_in(&insn->branch, disassembly))
			is_target[target_index(disassembly, &insn->branch)] = true;
	for (size_t i = 0; i < disassembly->insns.len; i++) {
		bool goes_on = !end || (branch_falls_through(&end->branch) ?
						end + 1 < &insns[i] ||
							only_aligns(disassembly, is_target, i) :
						insn_is_filler(&insns[i]));

		if (!i || is_target[i] || !goes_on) {
			vec_push(blocks, (struct block){ i, 0, BLOCK_NONE, BLOCK_NONE });
			end = NULL;
		}
		vec_last(blocks)->count++;
		if (!end && ends_block(&insns[i]))
			end = &insns[i];
	}
}

static enum block_exit exit_of(const struct branch *branch)
{
	switch (branch->flow) {
	case FLOW_JUMP:
		return branch_is_direct(branch) ? EXIT_LEAVE : EXIT_INDIRECT;
	case FLOW_RETURN:
		return EXIT_RETURN;
	case FLOW_TRAP:
		return EXIT_TRAP;
	default:
		return EXIT_NONE;
	}
}

static void connect(const struct disassembly *disassembly, struct blocks *blocks, u32 index)
{
	struct block *block = &blocks->at[index];
	const struct insn *end = &disassembly->insns.at[block->first];

	for (u32 i = 1; i < block->count && !ends_block(end); i++)
		end++;
	if (branch_falls_through(&end->branch) && index + 1 < blocks->len) {
		block->next = index + 1;
		vec_push(&blocks->at[block->next].sources, index);
	}
	if (branch_stays_in(&end->branch, disassembly)) {
		block->taken = block_index(blocks, target_index(disassembly, &end->branch));
		vec_push(&blocks->at[block->taken].sources, index);
	} else {
		block->exit = exit_of(&end->branch);
	}
}

/* A depth-first search's clock: a block's descendants are those entered while it was open. */
struct visit {
	u32 entered, left;
	u32 loop; /* 1 + the head of the loop that it was last counted in */
};

static void search_from(const struct blocks *blocks, struct visit *visits, u32 root, u32 *clock)
{
	AUTO_VEC(u32) path = {};

	visits[root].entered = ++*clock;
	vec_push(&path, root);
	while (path.len) {
		const struct block *block = &blocks->at[*vec_last(&path)];
		u32 to = block->next;

		if (to == BLOCK_NONE || visits[to].entered)
			to = block->taken;
		if (to == BLOCK_NONE || visits[to].entered) {
			visits[path.at[--path.len]].left = *clock;
		} else {
			visits[to].entered = ++*clock;
			vec_push(&path, to);
		}
	}
}

/* The loop of @head is those of its descendants that lead back to it. */
static void mark_loop(struct blocks *blocks, struct visit *visits, u32 head)
{
	AUTO_VEC(u32) pending = {};

	vec_push(&pending, head);
	while (pending.len) {
		const struct block *block = &blocks->at[pending.at[--pending.len]];

		vec_for_each(source, &block->sources) {
			struct visit *visit = &visits[*source];

			if (visit->entered < visits[head].entered ||
			    visit->entered > visits[head].left || visit->loop == head + 1)
				continue;
			visit->loop = head + 1;
			blocks->at[*source].loop_depth++;
			blocks->at[head].loop_head = true;
			vec_push(&pending, *source);
		}
	}
}

void blocks_find(const struct disassembly *disassembly, struct blocks *blocks)
{
	AUTO_FREE struct visit *visits = NULL;
	u32 clock = 0;

	split(disassembly, blocks);
	for (u32 i = 0; i < blocks->len; i++)
		connect(disassembly, blocks, i);

	visits = xcalloc(blocks->len + 1, sizeof(*visits));
	for (u32 i = 0; i < blocks->len; i++)
		if (!visits[i].entered)
			search_from(blocks, visits, i, &clock);
	for (u32 i = 0; i < blocks->len; i++)
		mark_loop(blocks, visits, i);
}

void blocks_free(struct blocks *blocks)
{
	vec_for_each(block, blocks)
		vec_free(&block->sources);
	vec_free(blocks);
}

const char *block_exit_name(enum block_exit exit)
{
	static const char *const names[] = {
		[EXIT_RETURN] = "return",
		[EXIT_LEAVE] = "leave",
		[EXIT_INDIRECT] = "indirect",
		[EXIT_TRAP] = "trap",
	};

	return names[exit];
}
