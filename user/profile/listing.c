// SPDX-License-Identifier: GPL-2.0
#include "profile/listing.h"

#include "base/text.h"
#include "disasm/operand.h"
#include "profile/listing_code.h"
#include "symbols/demangle.h"

struct builder {
	struct listing *listing;
	struct function_code code;
	u64 vma; /* of the function */
	struct page_registers pages;
	struct buffer text;
};

static PRINTF(2, 3) const char *keep(struct listing *listing, const char *format, ...)
{
	AUTO_FREE char *text = formatted(format);

	return arena_strdup(&listing->strings, text);
}

static const struct object *listing_object(const struct listing *listing)
{
	return function_binary(listing->profile, listing->function)->object;
}

bool listing_in_kernel(const struct listing *listing)
{
	return listing_object(listing)->kind == OBJECT_KERNEL ||
	       listing_object(listing)->kind == OBJECT_MODULE;
}

/* Whether the instruction is sure to mean the address that its branch holds. */
static bool means_target(const struct listing *listing, const struct insn *insn)
{
	switch (insn->branch.reference) {
	case REFERENCE_RELATIVE:
		return true;
	case REFERENCE_ABSOLUTE:
		/* A program's addresses look like everyday constants; the kernel's do not. */
		return insn->relocated || listing_in_kernel(listing);
	default:
		return insn->branch.reference && insn->relocated;
	}
}

static bool points_inside(const struct listing *listing, const struct insn *insn)
{
	const struct disassembly *code = &listing->disassembly;

	if (insn->branch.flow == FLOW_CALL && insn->branch.target == code->address)
		return false;
	return means_target(listing, insn) &&
	       range_contains(code->address, code->size, insn->branch.target);
}

static const char *target_spell(struct listing *listing, const struct code_target *target)
{
	AUTO_FREE char *readable = target->symbol ? symbol_demangle(target->symbol, false) : NULL;
	const char *name = readable ?: target->symbol ?: target->section;
	bool foreign = !target->symbol && target->object &&
		       strcmp(target->object, listing_object(listing)->name ?: "");

	if (!name || !*name)
		return NULL;
	/* The array of thunks begins with that of the first register, and kallsyms gives one name. */
	if (text_has_prefix(name, "__x86_indirect_") && text_has_suffix(name, "_array"))
		name = keep(listing, "%.*srax", (int)(strlen(name) - strlen("array")), name);
	if (foreign)
		name = keep(listing, "%s:%s", target->object, name);
	if (target->offset < 0)
		return keep(listing, "%s-0x%llx", name, -(u64)target->offset);
	return target->offset || !target->symbol ?
		       keep(listing, "%s+0x%llx", name, target->offset) :
		       keep(listing, "%s", name);
}

/* Defences against speculation turn returns and indirect branches into jumps to thunks. */
static void see_through_thunk(struct branch *branch, const char *name)
{
	if (!branch_is_direct(branch))
		return;
	if (strstr(name, "_return_thunk") || text_has_prefix(name, "__s390_indirect_jump_r14")) {
		if (branch->flow == FLOW_JUMP)
			branch->flow = FLOW_RETURN;
	} else if (text_has_prefix(name, "__x86_indirect_") ||
		   text_has_prefix(name, "__s390_indirect_")) {
		branch->indirect = true;
	}
}

/* Without "@plt", an offset, or the suffix of a clone. */
static u64 name_hash(const char *name)
{
	return name ? text_hash(name, strcspn(name, ".+@")) : 0;
}

static bool is_tracing_call(const struct listing_row *row)
{
	const char *name = row->target ?: "";

	return row->insn->branch.flow == FLOW_CALL &&
	       (text_has_prefix(name, "__fentry__") || text_has_prefix(name, "ftrace_caller") ||
		text_has_prefix(name, "ftrace_regs_caller"));
}

static void row_shape(struct builder *builder, struct listing_row *row)
{
	const struct insn *insn = row->insn;
	const struct branch *branch = &insn->branch;
	const char *text;

	operand_spell_shape(insn, &builder->pages, &builder->text);
	text = (char *)builder->text.at;
	if (insn_is_filler(insn) || is_tracing_call(row))
		return;
	if (branch->flow == FLOW_NEXT || branch->conditional) {
		row->shape = text_hash(text, strlen(text)) | 1;
		row->opcode = text_hash(text, strcspn(text, " ")) | 1;
	} else {
		/* The linker, the loader and the kernel all choose among the forms of a branch. */
		u64 where = branch_is_direct(branch) ? name_hash(row->target) + 1 : 0;

		row->shape = row->opcode =
			(branch->flow == FLOW_RETURN ? 0 : where) * 16 + 2ULL * branch->flow + 1;
	}
}

static const char *text_keep(struct builder *builder, const struct listing_row *row)
{
	if (row->target && !row->insn->reference_at)
		return keep(builder->listing, "%s  # %s", builder->text.at, row->target);
	return arena_strdup(&builder->listing->strings, (char *)builder->text.at);
}

static void row_spell(struct builder *builder, struct listing_row *row)
{
	struct listing *listing = builder->listing;
	const struct disassembly *code = &listing->disassembly;
	const struct insn *insn = row->insn;
	const char *name = row->target, *shared = row->target;

	if (points_inside(listing, insn)) {
		u64 offset = insn->branch.target - code->address;

		name = shared = keep(listing, "0x%llx", builder->vma + offset);
		if (listing_object(listing)->kind == OBJECT_KERNEL)
			shared = keep(listing, "+0x%llx", offset);
	} else if (!name && (insn->branch.reference == REFERENCE_RELATIVE ||
			     (insn->branch.reference == REFERENCE_PAGE &&
			      code->elf_machine == EM_AARCH64))) {
		name = keep(listing, "0x%llx", insn->branch.target);
	}
	operand_spell(insn, name, &builder->text);
	row->shared_text = row->text = text_keep(builder, row);
	if (!listing_in_kernel(listing))
		return;
	operand_spell_hidden(insn, code->elf_machine, shared, &builder->text);
	row->shared_text = text_keep(builder, row);
}

static void row_add(struct builder *builder, struct insn *insn)
{
	struct listing *listing = builder->listing;
	struct listing_row row = { insn, builder->vma + insn->offset };
	struct code_place place = listing->place;

	if (means_target(listing, insn) && !points_inside(listing, insn)) {
		struct code_target target =
			function_code_target(&builder->code, insn->branch.target);

		row.target = target_spell(listing, &target);
		row.target_object = target.object;
		see_through_thunk(&insn->branch, target.symbol ?: "");
	}
	place.address += insn->offset;
	row.frame = source_at(listing->lister->sources, &place);
	row_spell(builder, &row);
	row_shape(builder, &row);
	vec_push(&listing->rows, row);
}

static void builder_free(struct builder *builder)
{
	function_code_free(&builder->code);
	vec_free(&builder->text);
}

struct error *listing_create(struct lister *lister, u32 function, struct listing **result)
{
	CLEANUP(listing_destroy_p) struct listing *listing = xcalloc(1, sizeof(*listing));
	CLEANUP(builder_free) struct builder builder = { listing };

	listing->lister = lister;
	listing->profile = lister->profile;
	listing->function = &lister->profile->functions.at[function];
	TRY(function_code_find(lister, function, &builder.code));
	TRY(disassemble(&builder.code.input, &listing->disassembly));
	listing->place = builder.code.place;
	listing->loaded = builder.code.capture;
	listing->bytes = builder.code.input.code.bytes;
	listing->has_vma = function_vma(listing->profile, listing->function,
					listing->function->offset, &builder.vma);
	if (!listing->has_vma)
		builder.vma = 0;
	else if (listing_object(listing)->kind == OBJECT_KERNEL)
		builder.vma = listing->disassembly.address;

	vec_for_each(insn, &listing->disassembly.insns)
		row_add(&builder, insn);
	blocks_find(&listing->disassembly, &listing->blocks);
	for (size_t i = 0; i < listing->rows.len; i++)
		listing->rows.at[i].block = block_index(&listing->blocks, i);
	listing->block_figures = xcalloc(listing->blocks.len, sizeof(*listing->block_figures));
	*result = steal(listing);
	return NULL;
}

void listing_destroy(struct listing *listing)
{
	disassembly_free(&listing->disassembly);
	blocks_free(&listing->blocks);
	vec_free(&listing->rows);
	arena_free(&listing->strings);
	free(listing->block_figures);
	free(listing);
}

const struct listing_row *listing_row_of(const struct listing *listing, const struct site *site)
{
	u64 offset = site->offset - listing->function->offset;

	offset -= !!(site->location->flags & LOCATION_RETURN);
	return &listing->rows.at[insn_index(&listing->disassembly,
					    min(offset, listing->disassembly.size - 1))];
}

enum part {
	PART_FUNCTION,
	PART_BLOCK,
	PART_ROW
};

/* Entry 0 of the result has what lies elsewhere. Recursion counts once in each part. */
static struct figures *parts_sum(const struct listing *listing, const struct profile_event *event,
				 enum part part)
{
	const struct profile *profile = listing->profile;
	AUTO_FREE u32 *group_of = xcalloc(profile->frames.len, sizeof(*group_of));
	struct figures *figures = xcalloc(listing->rows.len + 1, sizeof(*figures));

	for (u32 frame = 1; frame < profile->frames.len; frame++) {
		const struct listing_row *row;

		if (frame_function(profile, frame) != listing->function)
			continue;
		row = listing_row_of(listing, &profile->sites.at[profile->frames.at[frame].site]);
		group_of[frame] = 1 + (part == PART_ROW	  ? row - listing->rows.at :
				       part == PART_BLOCK ? row->block :
							    0);
	}
	frames_sum(profile->frames.at, event->self, group_of, profile->frames.len, figures,
		   listing->rows.len + 1);
	return figures;
}

static u64 count_misplaced(const struct listing *listing, const struct profile_event *event)
{
	const struct profile *profile = listing->profile;
	u64 samples = 0;

	for (u32 frame = 1; frame < profile->frames.len; frame++) {
		const struct site *site = &profile->sites.at[profile->frames.at[frame].site];

		if (frame_function(profile, frame) == listing->function &&
		    listing_row_of(listing, site)->insn->offset !=
			    site->offset - listing->function->offset)
			samples += event->self[frame].samples;
	}
	return samples;
}

void listing_weigh(struct listing *listing, const struct profile_event *event)
{
	AUTO_FREE struct figures *whole = parts_sum(listing, event, PART_FUNCTION);
	AUTO_FREE struct figures *blocks = parts_sum(listing, event, PART_BLOCK);
	AUTO_FREE struct figures *rows = parts_sum(listing, event, PART_ROW);

	listing->figures = whole[1];
	memcpy(listing->block_figures, blocks + 1, listing->blocks.len * sizeof(*blocks));
	for (size_t i = 0; i < listing->rows.len; i++)
		listing->rows.at[i].figures = rows[i + 1];
	/* The address that entered the kernel is that of the instruction after the system call. */
	for (size_t i = 1; i < listing->rows.len; i++) {
		struct listing_row *row = &listing->rows.at[i];
		struct weight inside = rows[i + 1].total;

		if (!insn_is_system_call(row[-1].insn))
			continue;
		weight_subtract(&inside, row->figures.self);
		weight_subtract(&row->figures.total, inside);
		weight_add(&row[-1].figures.total, inside);
	}
	listing->misplaced = count_misplaced(listing, event);
}

const char *listing_source_text(const struct listing *listing, const struct source_frame *frame)
{
	return source_text(listing->lister->sources, &listing->place, frame);
}

struct block_span listing_block_span(const struct listing *listing, u32 block)
{
	struct block_span span = { .vma = listing_block_rows(listing, block)->vma };

	block_for_each_row(row, listing, block) {
		const struct source_frame *frame = frame_outermost(row->frame);

		span.size += row->insn->size;
		if (!row->shape || !frame || !frame->file || !frame->line ||
		    (span.file && strcmp(span.file, frame->file)))
			continue;
		span.first_line = span.file ? min(span.first_line, frame->line) : frame->line;
		span.last_line = max(span.last_line, frame->line);
		span.file = frame->file;
	}
	return span;
}
