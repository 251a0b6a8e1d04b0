// SPDX-License-Identifier: GPL-2.0
#include "ingest/user_chain.h"

/* A process's code at the time of one sample. */
struct sampled_code {
	struct code_source source;
	struct user_space *space;
	const struct abi *abi;
	u64 time_ns;
};

static struct code_facts sampled_code_facts(struct code_source *source, u64 pc, bool is_return)
{
	const struct sampled_code *code = container_of(source, struct sampled_code, source);

	return user_space_facts(code->space, code->abi, code->time_ns, pc, is_return);
}

static void walk_registers(struct walk *walk, struct sampled_code *code,
			   const struct sample_input *sample)
{
	const struct abi *abi = code->abi;
	const u64 *sampled = sample_registers(sample);
	struct frame frame = { .pc = abi_word(abi, sampled[abi->sampled_pc]), .interrupted = true };
	struct stack_copy stack = {
		.abi = abi,
		.big_endian = code->space->files->context->options.arch->big_endian,
		.bytes = sample_stack(sample),
	};

	for (u32 number = 0; number < abi->register_count; number++) {
		int index = abi->registers[number].sampled_as;

		if (index >= 0 && index < sample->register_count)
			frame_set(&frame, number, abi_word(abi, sampled[index]));
	}
	if (frame_get(&frame, abi->stack_pointer, &stack.address))
		stack.size = sample->stack_size;
	walk_stack(walk, &code->source, &frame, &stack);
}

static void walk_sample(struct walk *walk, struct user_space *space, u64 time_ns,
			const struct sample_input *sample)
{
	const struct arch *arch = space->files->context->options.arch;
	struct sampled_code code = {
		.source.facts = sampled_code_facts,
		.space = space,
		.abi = arch ? abi_of_task(arch, sample->flags & SAMPLE_COMPAT) : NULL,
		.time_ns = time_ns,
	};

	if (code.abi && sample->register_count > code.abi->sampled_pc)
		walk_registers(walk, &code, sample);
	else
		walk_chain(walk, &code.source, code.abi, sample_user_chain(sample),
			   sample->user_depth);
}

static void walk_append(const struct walk *walk, struct user_space *space, u64 time_ns,
			struct frames *frames)
{
	struct ingest_context *context = space->files->context;

	for (size_t i = 0; i < walk->depth; i++) {
		const struct walk_entry *entry = &walk->entries[i];

		vec_push(frames, user_space_locate(space, time_ns, entry->pc,
						   entry->is_return ? LOCATION_RETURN : 0));
		if (entry->caller_unsure && i + 1 < walk->depth)
			vec_push(frames, context_unknown(context, 0, LOCATION_MISSING_CALLER));
	}
	if (!walk->whole)
		vec_push(frames, context_unknown(context, 0, LOCATION_CUT));
}

void user_chain_append(struct user_space *space, u64 time_ns, const struct sample_input *sample,
		       bool follow, struct frames *frames)
{
	struct ingest_context *context = space->files->context;
	bool wanted =
		context->options.user_callers || sample->register_count || sample->user_depth > 1;
	struct walk walk;

	if (wanted && follow) {
		walk_sample(&walk, space, time_ns, sample);
		walk_append(&walk, space, time_ns, frames);
		return;
	}
	vec_push(frames, user_space_locate(space, time_ns, *sample_user_chain(sample), 0));
	if (wanted)
		vec_push(frames, context_unknown(context, 0, LOCATION_CUT));
}
