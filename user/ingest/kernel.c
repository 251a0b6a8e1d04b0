// SPDX-License-Identifier: GPL-2.0
#include "ingest/kernel.h"

#include <elf.h>

#include "ingest/generated.h"
#include "ingest/modules.h"

/* Far more than a healthy kernel has; it bounds what stray addresses can cost. */
#define STRAYS_MAX 65536

struct kernel {
	struct ingest_context *context;
	struct kernel_source *source;

	u32 core; /* its object */
	struct location_cache core_locations;
	struct space core_symbols; /* those asked for so far */
	struct arena core_arena;

	struct space space; /* of struct kernel_text */
	struct modules modules;
	struct generated generated;
	struct map strays; /* addresses that the source had no answer for */
};

static void core_define(struct kernel *kernel)
{
	const struct kernel_source *source = kernel->source;
	struct section text = { ".text", source->text_start, source->text_size, SECTION_CODE };
	struct object core = {
		.kind = OBJECT_KERNEL,
		.name = "vmlinux",
		.build_id = source->build_id,
		.base = source->text_start,
		.sections = { &text, text.address ? 1 : 0 },
	};

	kernel->core = writer_define(kernel->context->writer, RECORD_OBJECT, &core);
}

struct kernel *kernel_create(struct ingest_context *context)
{
	struct kernel *kernel = xcalloc(1, sizeof(*kernel));

	kernel->context = context;
	kernel->source = context->options.kernel;
	core_define(kernel);
	kernel->generated = (struct generated){ .context = context, .space = &kernel->space };
	modules_init(&kernel->modules, context, &kernel->space);
	return kernel;
}

void kernel_destroy(struct kernel *kernel)
{
	modules_free(&kernel->modules);
	generated_free(&kernel->generated);
	location_cache_free(&kernel->core_locations);
	vec_free(&kernel->core_symbols);
	arena_free(&kernel->core_arena);
	vec_free(&kernel->space);
	map_free(&kernel->strays);
	free(kernel);
}

void kernel_restart(struct kernel *kernel, u64 time_ns)
{
	location_cache_free(&kernel->core_locations);
	vec_for_each(span, &kernel->core_symbols)
		((struct table_symbol *)span->owner)->id = 0;
	core_define(kernel);
	modules_restart(&kernel->modules, time_ns);
	generated_restart(&kernel->generated);
}

void kernel_apply(struct kernel *kernel, const struct input *input)
{
	const struct text_input *text = (const void *)input->body;

	switch (input->kind) {
	case INPUT_TASK_GAP:
		generated_forget(&kernel->generated, input->time_ns);
		break;
	case INPUT_TEXT_ADD:
		generated_add(&kernel->generated, text->start, text->size, text->name,
			      input->time_ns);
		break;
	case INPUT_TEXT_REMOVE:
		generated_remove(&kernel->generated, text->start, input->time_ns);
		break;
	default:
		modules_apply(&kernel->modules, input);
	}
}

static struct table_symbol *core_symbol(struct kernel *kernel, u64 address)
{
	struct table_symbol *symbol = space_owner(&kernel->core_symbols, address);
	struct kernel_symbol found;

	if (symbol || !kernel->source->ops->core_symbol(kernel->source, address, &found))
		return symbol;
	symbol = arena_alloc(&kernel->core_arena, sizeof(*symbol));
	*symbol = (struct table_symbol){
		.address = found.address,
		.size = found.size,
		.name = arena_strdup(&kernel->core_arena, found.name),
		.binding = STB_GLOBAL,
	};
	space_map(&kernel->core_symbols, found.address, found.size, symbol);
	return symbol;
}

const struct table_symbol *kernel_define_function(struct kernel *kernel, u64 address)
{
	const struct kernel_source *source = kernel->source;
	struct kernel_text *text = space_owner(&kernel->space, address);
	struct table_symbol *symbol;

	if (text)
		return text->define_function ? text->define_function(text, address) : NULL;
	if (source->text_size && !range_contains(source->text_start, source->text_size, address))
		return NULL;
	symbol = core_symbol(kernel, address);
	if (!symbol || symbol->address != address || !symbol_names_function(symbol->name))
		return NULL;
	symbol_define(kernel->context->writer, kernel->core, symbol);
	return symbol;
}

/* 0 unless the address is the core kernel's. */
static u32 core_locate(struct kernel *kernel, u64 address, u64 instruction, u32 flags)
{
	const struct kernel_source *source = kernel->source;
	bool in_text = range_contains(source->text_start, source->text_size, instruction);
	struct table_symbol *symbol;

	/* The CPU vouches for a sampled address. A stack may hold anything, such as one of data. */
	if (!in_text && source->text_size && flags & LOCATION_RETURN)
		return 0;
	symbol = core_symbol(kernel, instruction);
	if (!symbol && !in_text)
		return 0;
	if (symbol && !symbol_names_function(symbol->name))
		symbol = NULL;
	return location_cache_add(&kernel->core_locations, kernel->context->writer, kernel->core,
				  symbol, address, flags);
}

/* Looks for generated code that was there before anything was announced. */
static struct kernel_text *generated_discover(struct kernel *kernel, u64 address, u64 time_ns)
{
	struct kernel_source *source = kernel->source;
	struct kernel_symbol found;

	if (!source->ops->generated_symbol ||
	    !source->ops->generated_symbol(source, address, time_ns, &found))
		return NULL;
	generated_add(&kernel->generated, found.address, found.size, found.name, 0);
	return space_owner(&kernel->space, address);
}

/* After a gap the source may learn more, so its silence is trusted for a while only. */
static bool stray_is_recent(const struct kernel *kernel, u64 address, u64 time_ns)
{
	return time_ns < map_get(&kernel->strays, address);
}

static void stray_note(struct kernel *kernel, u64 address, u64 time_ns)
{
	if (kernel->strays.len >= STRAYS_MAX)
		map_free(&kernel->strays);
	map_insert(&kernel->strays, address)->value = (time_ns + NSEC_PER_SEC / 4) | 1;
}

static u32 locate_beyond_core_cache(struct kernel *kernel, u64 time_ns, u64 address, u32 flags)
{
	u64 instruction = location_instruction(&(struct location){ address, .flags = flags });
	struct kernel_text *text = space_owner(&kernel->space, instruction);

	if (!text && !stray_is_recent(kernel, address, time_ns)) {
		u32 location = core_locate(kernel, address, instruction, flags);

		if (location)
			return location;
		text = generated_discover(kernel, instruction, time_ns);
		if (!text)
			stray_note(kernel, address, time_ns);
	}
	if (!text)
		return context_unknown(kernel->context, address, flags);
	return location_cache_get(&text->locations, address, flags) ?:
		       text->locate(text, address, flags);
}

void kernel_resolve(struct kernel *kernel, u64 time_ns, const struct sample_input *sample,
		    struct frames *frames)
{
	u32 flags = 0;

	for (size_t i = 0; i < sample->kernel_depth; i++) {
		u64 address = sample->words[i];

		if (address == CHAIN_INTERRUPTED) {
			flags = 0;
			continue;
		}
		vec_push(frames, location_cache_get(&kernel->core_locations, address, flags) ?:
					 locate_beyond_core_cache(kernel, time_ns, address, flags));
		if (!i && sample->flags & SAMPLE_MISSING_CALLER)
			vec_push(frames,
				 context_unknown(kernel->context, 0, LOCATION_MISSING_CALLER));
		flags = LOCATION_RETURN;
	}
	if (sample->flags & SAMPLE_KERNEL_CUT)
		vec_push(frames, context_unknown(kernel->context, 0, LOCATION_CUT));
}
