// SPDX-License-Identifier: GPL-2.0
#include "disasm/operand.h"

#include <ctype.h>
#include <elf.h>
#include <stdio.h>

#include "base/text.h"

/* The kernel lies further than this from address 0, in physical memory too. */
#define HARMLESS_NUMBER_MAX (1ULL << 24)
#define PAGE_OFFSET_MAX 0xfff
#define NO_NUMBERS (-1)
#define ALL_NUMBERS INT64_MAX

struct number {
	const char *start, *end; /* with its sign, but without the $ or # of an immediate */
	u64 value;
};

static bool is_word(char c)
{
	return isalnum((u8)c) || c == '_' || c == '.';
}

/* Finds the next number after @number's end. Digits within a name are none. */
static bool number_next(const char *text, struct number *number)
{
	for (const char *at = number->end ?: text; *at; at++) {
		char *end;

		if (!isdigit((u8)at[*at == '-']) || (at > text && is_word(at[-1])))
			continue;
		*number = (struct number){ at, .value = strtoull(at, &end, 0) };
		number->end = end;
		return true;
	}
	return false;
}

#define number_for_each(number, text) for (struct number number = {}; number_next(text, &number);)

static u64 magnitude(u64 value)
{
	return (s64)value < 0 ? -value : value;
}

static void reference_set(struct insn *insn, const char *start, const char *end)
{
	insn->reference_at = start - insn->text;
	insn->reference_size = end - start;
}

static void x86_find_reference(struct insn *insn, const struct disasm_input *input)
{
	const char *text = insn->text, *rip = strstr(text, "(%rip)");
	struct branch *branch = &insn->branch;

	if (rip) {
		branch->reference = REFERENCE_RELATIVE;
		branch->target = input->code.address + insn->offset + insn->size;
		reference_set(insn, rip, rip);
	}
	number_for_each(number, text) {
		if (number.end == rip) {
			branch->target += number.value;
		} else if (!branch->reference &&
			   range_contains(input->absolute_start, input->absolute_size,
					  number.value)) {
			branch->reference = REFERENCE_ABSOLUTE;
			branch->target = number.value;
		} else {
			continue;
		}
		reference_set(insn, number.start, number.end);
	}
	/* That is where a pointer is, and not where control goes. */
	branch->indirect = branch->reference && branch->flow != FLOW_NEXT;
}

void operand_find_reference(struct insn *insn, const struct disasm_input *input)
{
	const char *text = insn->text, *end = text + strlen(text);
	const char *space = strrchr(text, ' ');

	if (insn->branch.reference)
		reference_set(insn, space ? space + 1 : end, end);
	else if (input->elf_machine == EM_X86_64 || input->elf_machine == EM_386)
		x86_find_reference(insn, input);
}

static void put_text(struct buffer *out, const char *start, const char *end)
{
	buffer_put(out, start, end - start);
}

/* Copies a part of the text, with "?" for each number above @limit. */
static void put_numbers_up_to(struct buffer *out, const char *text, const char *start,
			      const char *end, s64 limit)
{
	number_for_each(number, text) {
		bool hidden = limit < 0 || magnitude(number.value) > (u64)limit;
		char spelt[24] = "?";

		if (number.start < start || number.end > end || limit == ALL_NUMBERS ||
		    (!hidden && (s64)number.value >= 0))
			continue;
		/* A mask such as 0xfffffffffffffff0 is no address, and need not look like one. */
		if (!hidden)
			sprintf(spelt, "-0x%llx", -number.value);
		put_text(out, start, number.start);
		buffer_put(out, spelt, strlen(spelt));
		start = number.end;
	}
	put_text(out, start, end);
}

static void spell(const struct insn *insn, const char *name, s64 limit, struct buffer *out)
{
	const char *text = insn->text, *rest = text;

	out->len = 0;
	if (name && insn->reference_at) {
		put_numbers_up_to(out, text, text, text + insn->reference_at, limit);
		buffer_put(out, name, strlen(name));
		rest += insn->reference_at + insn->reference_size;
	}
	put_numbers_up_to(out, text, rest, rest + strlen(rest), limit);
	buffer_put(out, "", 1);
	out->len--;
}

void operand_spell(const struct insn *insn, const char *name, struct buffer *out)
{
	spell(insn, name, ALL_NUMBERS, out);
}

/* Instructions that are too short for an address put one together from pieces. */
static s64 harmless_limit(const struct insn *insn, u16 elf_machine)
{
	const char *text = insn->text;

	if (insn->kind == INSN_DATA)
		return NO_NUMBERS;
	if (elf_machine == EM_AARCH64 && text_has_prefix(text, "mov"))
		return text[3] != ' ' && strchr("knz", text[3]) ? NO_NUMBERS : PAGE_OFFSET_MAX;
	if (elf_machine == EM_RISCV && text_has_prefix(text, "lui "))
		return PAGE_OFFSET_MAX;
	return HARMLESS_NUMBER_MAX - 1;
}

void operand_spell_hidden(const struct insn *insn, u16 elf_machine, const char *name,
			  struct buffer *out)
{
	spell(insn, name ?: "?", harmless_limit(insn, elf_machine), out);
}

static bool has_word(const char *text, const char *word)
{
	size_t size = strlen(word);

	for (const char *at = text; size && (at = strstr(at, word)); at += size)
		if ((at == text || !is_word(at[-1])) && !is_word(at[size]))
			return true;
	return false;
}

/* Says whether the instruction adds the lower part to an address in one of @pages. */
static bool pages_follow(struct page_registers *pages, const struct insn *insn)
{
	const char *first = strchrnul(insn->text, ' '), *others = strchrnul(first, ',');
	char written[sizeof(pages->names[0])] = "";
	bool completes = false;

	/* What a store or a compare names first is only read. */
	if (*others && !text_has_prefix(insn->text, "st") && !text_has_prefix(insn->text, "cmp"))
		snprintf(written, sizeof(written), "%.*s", (int)(others - first - 1), first + 1);
	array_for_each(name, pages->names) {
		completes |= has_word(others, *name);
		/* w0 is the lower half of x0. */
		if (*written && (!strcmp(*name, written) ||
				 (*written == 'w' && !strcmp(*name + 1, written + 1))))
			**name = '\0';
	}
	if (insn->branch.reference == REFERENCE_PAGE)
		strcpy(pages->names[pages->next++ % ARRAY_SIZE(pages->names)], written);
	return completes && !insn->branch.reference;
}

static void text_cut(struct buffer *out, const char *part)
{
	char *at = strstr((char *)out->at, part);
	size_t size = strlen(part);

	if (!at)
		return;
	memmove(at, at + size, strlen(at + size) + 1);
	out->len -= size;
}

void operand_spell_shape(const struct insn *insn, struct page_registers *pages, struct buffer *out)
{
	bool moves = pages_follow(pages, insn) || insn->kind == INSN_DATA;

	spell(insn, "?", moves ? NO_NUMBERS : ALL_NUMBERS, out);
	/* An offset of zero is not printed. */
	if (moves)
		text_cut(out, ", #?");
	/* x86 drops it on one CPU. */
	text_cut(out, "lock ");
}
