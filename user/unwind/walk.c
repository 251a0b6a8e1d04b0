// SPDX-License-Identifier: GPL-2.0
#include "unwind/walk.h"

static bool facts_show_signal(const struct code_facts *facts)
{
	return facts->sigreturn || (facts->rule && facts->rule->signal_frame);
}

/* NULL if the walk must end before @pc. The sampled address counts whatever is there. */
static struct walk_entry *walk_add(struct walk *walk, struct code_source *code,
				   const struct abi *abi, u64 pc, bool is_return,
				   struct code_facts *facts)
{
	struct walk_entry *entry = &walk->entries[walk->depth];

	if (walk->depth == WALK_MAX_DEPTH)
		return NULL;
	*facts = code->facts(code, pc, is_return);
	if (facts->rule && (!abi || facts->rule->machine != abi->elf_machine))
		facts->rule = NULL;
	if (walk->depth && facts->kind == CODE_NONE)
		return NULL;
	/* A signal handler returns to the start of a trampoline, which never called it. */
	*entry = (struct walk_entry){ pc, is_return && !facts_show_signal(facts) };
	walk->depth++;
	return entry;
}

/* The vDSO calls nothing outside itself, so a link that leads out of it is the way back. */
static bool link_leaves_vdso(struct code_source *code, const struct frame *frame,
			     const struct abi *abi)
{
	u64 link;

	return frame->interrupted && !abi->call_pushes && abi->frame_pointer &&
	       frame_get(frame, abi->return_column, &link) &&
	       code->facts(code, link & ~abi->signature_bits, true).kind != CODE_VDSO;
}

/* For code without a rule. A caller that is guessed at from a frame record may be an ancestor. */
static enum step step_guess(const struct frame *frame, const struct stack_copy *stack,
			    enum code_kind kind, struct walk_entry *entry, struct frame *caller)
{
	if (kind == CODE_FRAMELESS && frame->interrupted)
		return frame_step_frameless(frame, stack, caller);
	entry->caller_unsure = frame->interrupted || kind != CODE_GENERATED;
	return frame_step_by_record(frame, stack, caller);
}

void walk_stack(struct walk *walk, struct code_source *code, const struct frame *innermost,
		const struct stack_copy *stack)
{
	struct frame frames[2] = { *innermost };
	enum step step = STEP_DONE;
	size_t certain = 0;

	for (walk->depth = 0; step == STEP_DONE;) {
		const struct frame *frame = &frames[walk->depth % 2];
		struct frame *caller = &frames[(walk->depth + 1) % 2];
		struct walk_entry *entry;
		struct code_facts facts;

		entry = walk_add(walk, code, stack->abi, frame->pc, !frame->interrupted, &facts);
		if (!entry)
			break;
		if (facts.sigreturn) {
			step = frame_step_by_sigreturn(frame, stack, facts.sigreturn, caller);
		} else if (facts.rule) {
			step = frame_step_by_rule(frame, stack, facts.rule, caller);
		} else if (facts.kind == CODE_ENTRY) {
			step = STEP_OUTERMOST;
		} else if (facts.kind == CODE_VDSO_START) {
			step = frame_step_frameless(frame, stack, caller);
		} else if (facts.kind == CODE_VDSO && link_leaves_vdso(code, frame, stack->abi)) {
			step = frame_step_by_link(frame, stack, caller);
		} else {
			certain = certain ?: walk->depth;
			step = step_guess(frame, stack, facts.kind, entry, caller);
		}
	}
	walk->whole = step == STEP_OUTERMOST;
	/* What proves a guess is that the rules lead on from it to the thread's entry. */
	if (certain && !walk->whole)
		walk->depth = certain;
}

static enum frame_pointer_use facts_frame_pointer_use(const struct code_facts *facts,
						      const struct abi *abi)
{
	if (facts_show_signal(facts) || facts->kind == CODE_FRAMELESS || facts->kind == CODE_VDSO ||
	    facts->kind == CODE_VDSO_START)
		return FRAME_POINTER_INHERITED;
	if (facts->rule && abi->frame_pointer)
		return rule_frame_pointer_use(facts->rule, abi);
	return FRAME_POINTER_OWN;
}

void walk_chain(struct walk *walk, struct code_source *code, const struct abi *abi,
		const u64 *chain, size_t depth)
{
	walk->depth = 0;
	walk->whole = false;
	for (size_t i = 0; i < depth; i++) {
		enum frame_pointer_use use;
		struct code_facts facts;
		struct walk_entry *entry = walk_add(walk, code, abi, chain[i], i > 0, &facts);

		if (!entry)
			return;
		walk->whole = facts.rule ? rule_is_outermost(facts.rule) : facts.kind == CODE_ENTRY;
		use = facts_frame_pointer_use(&facts, abi);
		if (walk->whole || use == FRAME_POINTER_SPENT)
			return;
		entry->caller_unsure = use == FRAME_POINTER_INHERITED;
	}
}
