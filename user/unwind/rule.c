// SPDX-License-Identifier: GPL-2.0
#include "unwind/rule.h"

#include <stdio.h>

#include "arch/abi.h"

static bool recovery_is_valid(const struct rule *rule, const struct recovery *recovery)
{
	if (recovery->kind > RECOVER_EXPRESSION || recovery->target >= ABI_MAX_REGISTERS)
		return false;
	return recovery->kind < RECOVER_AT_EXPRESSION ||
	       (recovery->offset >= 0 &&
		recovery->offset <= rule->operation_count - recovery->length);
}

const struct rule *rule_take(struct cursor *cursor)
{
	const struct rule *rule = cursor_take(cursor, sizeof(*rule));

	if (!rule || !cursor_take(cursor, rule_bytes(rule) - sizeof(*rule)))
		return NULL;
	if (!rule->size || rule->start + rule->size < rule->start ||
	    rule->section >= RULE_SECTIONS || rule->return_column >= ABI_MAX_REGISTERS ||
	    rule->count > ABI_MAX_REGISTERS || rule->operation_count > RULE_MAX_OPERATIONS ||
	    !abi_by_elf_machine(rule->machine) || !recovery_is_valid(rule, &rule->cfa))
		return NULL;
	for (size_t i = 0; i < rule->count; i++)
		if (!recovery_is_valid(rule, &rule->recoveries[i]))
			return NULL;
	return rule;
}

static void register_print(FILE *out, const struct abi *abi, u8 number)
{
	if (number < abi->register_count)
		fputs(abi->registers[number].name, out);
	else
		fprintf(out, "r%u", number);
}

static void recovery_print(FILE *out, const struct recovery *recovery)
{
	switch (recovery->kind) {
	case RECOVER_AT_CFA:
		fprintf(out, "c%+d", recovery->offset);
		break;
	case RECOVER_CFA:
		fprintf(out, "v%+d", recovery->offset);
		break;
	case RECOVER_REGISTER:
		fprintf(out, "r%u", recovery->base);
		break;
	case RECOVER_AT_EXPRESSION:
		fputs("exp", out);
		break;
	case RECOVER_EXPRESSION:
		fputs("vexp", out);
		break;
	default:
		fputs("u", out);
	}
}

char *rule_format(const struct rule *rule)
{
	const struct abi *abi = abi_by_elf_machine(rule->machine);
	char text[(ABI_MAX_REGISTERS + 1) * sizeof("CFA=r255-2147483648")] = "";
	FILE *out = fmemopen(text, sizeof(text), "w");

	if (!out)
		abort();
	fputs("CFA=", out);
	if (rule->cfa.kind == RECOVER_REGISTER) {
		register_print(out, abi, rule->cfa.base);
		fprintf(out, "%+d", rule->cfa.offset);
	} else {
		fputs(rule->cfa.kind == RECOVER_EXPRESSION ? "exp" : "u", out);
	}
	for (size_t i = 0; i < rule->count; i++) {
		const struct recovery *recovery = &rule->recoveries[i];

		fputc(' ', out);
		if (recovery->target == rule->return_column)
			fputs("ra", out);
		else
			register_print(out, abi, recovery->target);
		fputc('=', out);
		recovery_print(out, recovery);
	}
	fclose(out);
	return xstrdup(text);
}

const char *rule_section_name(const struct rule *rule)
{
	return rule->section == RULE_EH_FRAME ? ".eh_frame" : ".debug_frame";
}
