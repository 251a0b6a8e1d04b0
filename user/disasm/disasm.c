// SPDX-License-Identifier: GPL-2.0
/*
 * Reading straight through goes wrong after data in the code. So control flow is followed first,
 * from the entry and from what was sampled, and only the gaps that remain are read straight through.
 */
#include "disasm/disasm.h"

#include <elf.h>
#include <stdio.h>

#include "base/text.h"
#include "disasm/llvm.h"
#include "disasm/operand.h"

#define DATA_WORD 4

enum byte_state {
	BYTE_FREE,
	BYTE_TAKEN,
	BYTE_LITERAL, /* an instruction loads it */
};

struct reading {
	const struct disasm_input *input;
	const struct instruction_set *set;
	struct llvm_decoder *decoder;
	struct disassembly *result;
	u8 *states;
	VEC(u64) pending; /* offsets that control is known to reach */
};

static bool is_one_of(const char *text, const char *const *words)
{
	while (*words && strcmp(text, *words))
		words++;
	return *words;
}

/* LLVM gives some x86 prefixes as instructions of their own. */
static size_t decode_whole(const struct reading *reading, const u8 *bytes, size_t room,
			   char text[LLVM_TEXT_SIZE])
{
	static const char *const prefixes[] = { "lock",	 "rep", "repne",    "data16",	"addr32",
						"rex64", "cs",	"ds",	    "es",	"ss",
						"fs",	 "gs",	"xacquire", "xrelease", NULL };
	size_t size = llvm_decode(reading->decoder, bytes, room, text);
	char word[LLVM_TEXT_SIZE];

	strcpy(word, text);
	while (size && size < min(room, 15U) && is_one_of(word, prefixes)) {
		size_t more = llvm_decode(reading->decoder, bytes + size, room - size, word);
		size_t used = strlen(text);

		if (!more)
			break;
		snprintf(text + used, LLVM_TEXT_SIZE - used, " %.100s", word);
		size += more;
	}
	return size;
}

static bool is_nop(const struct insn *insn)
{
	static const char *const nops[] = { "endbr64", "endbr32", "xchgw %ax, %ax", NULL };
	static const char *const starts[] = { "nop",	 "jgnop ",  "jnop ", "brcl 0, ",
					      "brc 0, ", "bcr 0, ", "bc 0, " };
	const char *text = insn->text;

	while (text_has_prefix(text, "data16 ") || text_has_prefix(text, "cs "))
		text = strchr(text, ' ') + 1;
	array_for_each(start, starts)
		if (text_has_prefix(text, *start))
			return true;
	return is_one_of(text, nops);
}

static const struct relocation *relocation_within(const struct disasm_input *input, u64 offset,
						  u64 size)
{
	size_t next = offset ? vec_upper_bound(&input->relocations, offset, offset - 1) : 0;

	if (next == input->relocations.len || input->relocations.at[next].offset >= offset + size)
		return NULL;
	return &input->relocations.at[next];
}

/* What the bytes of a relocated field say means nothing. */
static void relocate(const struct reading *reading, struct insn *insn)
{
	struct branch *branch = &insn->branch;
	u64 start = insn->offset - (branch->paired ? 4 : 0);
	const struct relocation *relocation = relocation_within(reading->input, start, insn->size);

	if (!relocation)
		return;
	insn->relocated = true;
	if (!relocation->has_value)
		return;
	branch->target = relocation->value;
	if (relocation->relative)
		branch->target += start - relocation->offset +
				  (reading->set->counts_from_end ? insn->size : 0);
	if (!branch->reference) {
		branch->reference = REFERENCE_ABSOLUTE;
		branch->indirect = branch->flow != FLOW_NEXT;
	}
}

static void insn_add(struct reading *reading, const struct insn *insn)
{
	memset(reading->states + insn->offset, BYTE_TAKEN, insn->size);
	vec_push(&reading->result->insns, *insn);
}

/* How many bytes from @offset on are in @state, up to a few more than any instruction has. */
static size_t run_length(const struct reading *reading, u64 offset, enum byte_state state)
{
	size_t size = 0;

	while (size < 16 && offset + size < reading->input->code.size &&
	       reading->states[offset + size] == state)
		size++;
	return size;
}

/* Notes where the instruction leads, and what it loads, within the function. */
static void reference_follow(struct reading *reading, const struct insn *insn)
{
	const struct branch *branch = &insn->branch;
	u64 offset = branch->target - reading->result->address;
	const char *text = insn->text;

	if (branch->reference != REFERENCE_RELATIVE || offset >= reading->result->size)
		return;
	if (branch_is_direct(branch)) {
		vec_push(&reading->pending, offset);
	} else if (reading->input->elf_machine == EM_AARCH64 && text_has_prefix(text, "ldr ")) {
		size_t size = text[4] == 'q' ? 16 : strchr("xd", text[4]) ? 8 : 4;

		memset(reading->states + offset, BYTE_LITERAL,
		       min(size, run_length(reading, offset, BYTE_FREE)));
	}
}

/* Adds the instruction at @offset, if one fits into the free bytes there. */
static const struct insn *read_instruction(struct reading *reading, u64 offset)
{
	struct machine_code code = reading->input->code;
	size_t room = run_length(reading, offset, BYTE_FREE);
	struct insn insn = { .offset = offset };
	char text[LLVM_TEXT_SIZE] = "";

	if (!room || offset % reading->set->alignment)
		return NULL;
	insn.size = decode_whole(reading, code.bytes + offset, room, text);
	if (!insn.size || insn.size > room)
		return NULL;
	code.size = offset + insn.size;
	insn.text = arena_strdup(&reading->result->texts, text);
	insn.kind = is_nop(&insn) ? INSN_NOP : INSN_CODE;
	insn.branch = reading->set->branch(&code, offset);
	operand_find_reference(&insn, reading->input);
	relocate(reading, &insn);
	insn_add(reading, &insn);
	reference_follow(reading, &insn);
	return vec_last(&reading->result->insns);
}

static void read_reachable(struct reading *reading, u64 start)
{
	vec_push(&reading->pending, start);
	while (reading->pending.len) {
		u64 offset = reading->pending.at[--reading->pending.len];
		const struct insn *insn;

		while ((insn = read_instruction(reading, offset)) &&
		       branch_falls_through(&insn->branch))
			offset += insn->size;
	}
}

static void read_data(struct reading *reading, u64 offset)
{
	const u8 *bytes = reading->input->code.bytes + offset;
	enum byte_state state = reading->states[offset];
	size_t size = state == BYTE_LITERAL ? DATA_WORD : reading->set->stride(*bytes);
	char text[LLVM_TEXT_SIZE] = ".byte";
	size_t used = strlen(text);

	size = min(size, run_length(reading, offset, state));
	for (size_t i = 0; i < size; i++)
		used += sprintf(text + used, "%s0x%02x", i ? ", " : " ", bytes[i]);
	insn_add(reading, &(struct insn){
				  .offset = offset,
				  .size = size,
				  .kind = INSN_DATA,
				  .text = arena_strdup(&reading->result->texts, text),
			  });
}

static int insn_compare(const void *left, const void *right)
{
	const struct insn *a = left, *b = right;

	return COMPARE(a->offset, b->offset);
}

struct error *disassemble(const struct disasm_input *input, struct disassembly *disassembly)
{
	AUTO_FREE u8 *states = xcalloc(input->code.size + 1, 1);
	struct reading reading = { input, instruction_set_of(input->elf_machine),
				   .result = disassembly, .states = states };

	TRY(llvm_decoder_get(input->elf_machine, &reading.decoder));
	disassembly->elf_machine = input->elf_machine;
	disassembly->address = input->code.address;
	disassembly->size = input->code.size;

	read_reachable(&reading, 0);
	vec_for_each(start, &input->starts)
		read_reachable(&reading, *start);
	/* Jumps found here may be made of data, so they lead nowhere. */
	for (u64 offset = 0; offset < input->code.size; offset++)
		if (states[offset] != BYTE_TAKEN && !read_instruction(&reading, offset))
			read_data(&reading, offset);
	vec_free(&reading.pending);
	vec_sort(&disassembly->insns, insn_compare);
	return NULL;
}

bool insn_is_filler(const struct insn *insn)
{
	return insn->kind != INSN_CODE || !strcmp(insn->text, "int3") ||
	       !strcmp(insn->text, "unimp") || text_has_prefix(insn->text, "udf ");
}

bool insn_is_system_call(const struct insn *insn)
{
	static const char *const calls[] = { "syscall", "sysenter", "int $0x80", "ecall", NULL };

	return is_one_of(insn->text, calls) || text_has_prefix(insn->text, "svc ");
}

void disassembly_free(struct disassembly *disassembly)
{
	vec_free(&disassembly->insns);
	arena_free(&disassembly->texts);
}

void disasm_input_free(struct disasm_input *input)
{
	vec_free(&input->relocations);
	vec_free(&input->starts);
}
