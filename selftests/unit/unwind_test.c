// SPDX-License-Identifier: GPL-2.0
/* Steps and walks over made-up stacks, for what real programs and emulated CPUs do not give. */
#include <dwarf.h>
#include <elf.h>

#include "base/map.h"
#include "ktap.h"
#include "unwind/walk.h"

#define STACK 0x7000
#define CODE_END 0x1000
#define ENTRY 0x800

enum {
	RBP = 6,
	RSP = 7,
	RIP = 16,
	X29 = 29,
	X30 = 30,
	SP = 31
};

/* Rules by address, for code that fills 0 to CODE_END. */
static struct map rules;
static u64 words[64];

static struct code_facts facts_of(struct code_source *source, u64 pc, bool is_return)
{
	if (!pc || pc >= CODE_END)
		return (struct code_facts){ CODE_NONE };
	return (struct code_facts){ pc == ENTRY ? CODE_ENTRY : CODE_OPAQUE,
				    map_get_pointer(&rules, pc) };
}

static struct code_source code = { facts_of };

static void rules_clear(void)
{
	map_for_each(entry, &rules)
		free(entry->pointer);
	map_free(&rules);
}

static struct rule *rule_add(u64 pc, u16 machine, u8 base, s32 offset)
{
	struct rule *rule = xcalloc(1, 4096);

	*rule = (struct rule){ .start = pc,
			       .size = 1,
			       .machine = machine,
			       .return_column = abi_by_elf_machine(machine)->return_column,
			       .cfa = { RECOVER_REGISTER, .base = base, .offset = offset } };
	return map_insert(&rules, pc)->pointer = rule;
}

static void rule_save(struct rule *rule, u8 target, s32 offset)
{
	rule->recoveries[rule->count++] =
		(struct recovery){ RECOVER_AT_CFA, target, .offset = offset };
}

static void rule_compute_cfa(struct rule *rule, const struct operation *operations, size_t count)
{
	memcpy((void *)rule_operations(rule), operations, count * sizeof(*operations));
	rule->operation_count = count;
	rule->cfa = (struct recovery){ RECOVER_EXPRESSION, .length = count };
}

/* "1 2? 800" for a whole chain whose second caller is unsure; "1 2 cut" for a cut one. */
static const char *walked(u16 machine, u64 pc, u64 frame_pointer, u64 link)
{
	const struct abi *abi = abi_by_elf_machine(machine);
	const struct stack_copy stack = { abi, HOST_BIG_ENDIAN, STACK, (u8 *)words, sizeof(words) };
	struct frame frame = { .pc = pc, .interrupted = true };
	static char text[WALK_MAX_DEPTH * 8];
	struct walk walk;
	char *at = text;

	frame_set(&frame, abi->stack_pointer, STACK);
	frame_set(&frame, abi->frame_pointer, frame_pointer);
	frame_set(&frame, abi->return_column, abi->call_pushes ? pc : link);
	walk_stack(&walk, &code, &frame, &stack);
	for (size_t i = 0; i < walk.depth; i++)
		at += sprintf(at, " %llx%s", walk.entries[i].pc,
			      walk.entries[i].caller_unsure && i + 1 < walk.depth ? "?" : "");
	sprintf(at, "%s", walk.whole ? "" : " cut");
	return text + 1;
}

static void signed_return_addresses_are_stripped(void)
{
	rule_add(1, EM_AARCH64, SP, 0);
	rule_save(rule_add(2, EM_AARCH64, SP, 16), X30, -8);
	words[1] = 0x005a000000000000 | ENTRY;
	CHECK_STR(walked(EM_AARCH64, 1, 0, 0xff33000000000002), "1 2 800");
	rules_clear();
}

static void only_a_leaf_returns_by_its_link_register(void)
{
	rule_add(1, EM_AARCH64, SP, 0);
	rule_add(2, EM_AARCH64, SP, 16);
	CHECK_STR(walked(EM_AARCH64, 1, 0, 2), "1 2 cut");
	rules_clear();
}

static void a_popped_register_keeps_its_value(void)
{
	struct rule *epilogue = rule_add(1, EM_X86_64, RSP, 8);

	rule_save(epilogue, RBP, -16);
	rule_save(epilogue, RIP, -8);
	rule_save(rule_add(2, EM_X86_64, RBP, 16), RIP, -8);
	words[0] = 2;
	words[5] = ENTRY;
	CHECK_STR(walked(EM_X86_64, 1, STACK + 32, 0), "1 2 800");
	rules_clear();
}

static void a_frame_record_counts_only_if_it_leads_to_the_entry(void)
{
	rule_save(rule_add(2, EM_X86_64, RSP, 8), RIP, -8);
	words[2] = 0;
	words[3] = 2;
	words[4] = ENTRY;
	CHECK_STR(walked(EM_X86_64, 1, STACK + 16, 0), "1? 2 800");
	words[4] = 3;
	CHECK_STR(walked(EM_X86_64, 1, STACK + 16, 0), "1 cut");
	rules_clear();
}

static void loops_end(void)
{
	static const struct operation forever[] = { { DW_OP_skip, .operand = 0 } };
	struct rule *signal = rule_add(3, EM_X86_64, RSP, 0);

	words[0] = STACK;
	words[1] = 1;
	CHECK_STR(walked(EM_X86_64, 1, STACK, 0), "1 cut");
	CHECK_STR(walked(EM_AARCH64, 1, STACK, 0), "1 cut");
	rule_compute_cfa(rule_add(2, EM_X86_64, 0, 0), forever, 1);
	CHECK_STR(walked(EM_X86_64, 2, 0, 0), "2 cut");
	signal->signal_frame = true;
	CHECK(strstr(walked(EM_X86_64, 3, 0, 0), "3 3 cut"));
	rules_clear();
}

/* The rule that GNU ld gives a lazy PLT: from its eleventh byte on, an entry has pushed a word. */
static void an_expression_finds_the_frame_of_a_plt_entry(void)
{
	static const struct operation plt[] = {
		{ DW_OP_bregx, RSP, 8 }, { DW_OP_bregx, RIP },	  { DW_OP_constu, 0, 15 },
		{ DW_OP_and },		 { DW_OP_constu, 0, 11 }, { DW_OP_ge },
		{ DW_OP_constu, 0, 3 },	 { DW_OP_shl },		  { DW_OP_plus },
	};

	for (u64 pc = 0x1a; pc <= 0x1b; pc++) {
		struct rule *rule = rule_add(pc, EM_X86_64, 0, 0);

		rule_save(rule, RIP, -8);
		rule_compute_cfa(rule, plt, ARRAY_SIZE(plt));
	}
	words[0] = ENTRY;
	words[1] = 5;
	CHECK_STR(walked(EM_X86_64, 0x1a, 0, 0), "1a 800");
	CHECK_STR(walked(EM_X86_64, 0x1b, 0, 0), "1b 5 cut");
	rules_clear();
}

static struct recovery random_recovery(void)
{
	return (struct recovery){ ktap_random(6), ktap_random(33), ktap_random(34), ktap_random(6),
				  ktap_random(4) ? ktap_random(3) * 8 : ktap_random(0) };
}

/* Whatever passes rule_take() is applied within its own bytes, which the sanitizer watches. */
static void random_rules_are_refused_or_safe(void)
{
	static const u16 machines[] = { EM_X86_64, EM_386, EM_AARCH64, EM_S390, EM_RISCV };
	unsigned int taken = 0, stepped = 0;

	for (int turn = 0; turn < 50000; turn++) {
		u16 machine = machines[turn % ARRAY_SIZE(machines)];
		struct rule *rule =
			rule_add(1, machine, abi_by_elf_machine(machine)->stack_pointer, 8);
		struct operation *operations;
		struct cursor cursor;

		array_for_each(word, words)
			*word = ktap_random(2) ? 1 : STACK + ktap_random(sizeof(words));
		if (ktap_random(2))
			rule->cfa = random_recovery();
		for (u64 count = ktap_random(4); count; count--)
			rule->recoveries[rule->count++] = random_recovery();
		operations = (struct operation *)rule_operations(rule);
		for (u64 count = ktap_random(24); count; count--)
			operations[rule->operation_count++] = (struct operation){
				ktap_random(3) ? ktap_random(0x30) : DW_OP_bregx, ktap_random(40),
				ktap_random(ktap_random(2) * 8)
			};
		rule = map_insert(&rules, 1)->pointer = xreallocarray(rule, rule_bytes(rule), 1);
		cursor = cursor_over(rule, rule_bytes(rule), HOST_BIG_ENDIAN);
		if (rule_take(&cursor)) {
			taken++;
			stepped += strlen(walked(machine, 1, STACK, 1)) > strlen("1 cut");
			free(rule_format(rule));
		}
		rules_clear();
	}
	CHECK(taken > 5000 && taken < 45000 && stepped > 1000);
}

int main(void)
{
	return KTAP_RUN(KTAP_TEST(signed_return_addresses_are_stripped),
			KTAP_TEST(only_a_leaf_returns_by_its_link_register),
			KTAP_TEST(a_popped_register_keeps_its_value),
			KTAP_TEST(a_frame_record_counts_only_if_it_leads_to_the_entry),
			KTAP_TEST(loops_end),
			KTAP_TEST(an_expression_finds_the_frame_of_a_plt_entry),
			KTAP_TEST(random_rules_are_refused_or_safe));
}
