/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a test module spins and tells kpx_witness what ran where.
 *
 * A spin is a loop of a few instructions that calls nothing. It ends once the witness's own
 * timer has interrupted it often enough, so it is sampled however slow the machine is.
 */
#ifndef KPX_WITNESS_H
#define KPX_WITNESS_H

#include <linux/module.h>
#include <linux/objtool.h>

/* The names are fnmatch() patterns, with "|" between alternatives and "-" for no name. */
struct kpx_code {
	const char *label; /* what tests call this spin */
	const char *symbol;
	const char *section;
	const char *callers; /* innermost first, with commas; NULL if not to be checked */
	const void *origin; /* what a sample's offset counts from; NULL if not to be checked */
	const void *start, *end;
};

/* Counts down from kpx_begin() on, at each tick that lands between start and end. */
extern atomic_t kpx_remaining;

void kpx_begin(const struct module *owner, const struct kpx_code *code);
void kpx_end(void);

/* Whether the test wants a long-running function to go on. */
bool kpx_held(void);

/* ASM_POLL jumps to the target while the counter behind the pointer register is positive. */
#if defined(CONFIG_X86_64)
#define ASM_POLL(pointer, target) "cmpl $0, (" pointer "); jg " target "\n"
#define ASM_POINTER "r"
#define ASM_SCRATCH "cc"
#define ASM_ARGUMENT "%rdi"
#define ASM_JUMP "jmp "
#define ASM_JUMP_SIZE "5"
#define ASM_RETURN "ret\n"
#elif defined(CONFIG_ARM64)
#define ASM_POLL(pointer, target) "ldr w9, [" pointer "]; cmp w9, #0; b.gt " target "\n"
#define ASM_POINTER "r"
#define ASM_SCRATCH "x9"
#define ASM_ARGUMENT "x0"
#define ASM_JUMP "b "
#define ASM_JUMP_SIZE "4"
#define ASM_RETURN "ret\n"
#elif defined(CONFIG_S390)
#define ASM_POLL(pointer, target) "chsi 0(" pointer "), 0; jh " target "\n"
#define ASM_POINTER "a"
#define ASM_SCRATCH "cc"
#define ASM_ARGUMENT "%r2"
#define ASM_JUMP "j "
#define ASM_JUMP_SIZE "4"
#define ASM_RETURN "br %r14\n"
#elif defined(CONFIG_RISCV)
#define ASM_POLL(pointer, target) "lw t1, 0(" pointer "); bgtz t1, " target "\n"
#define ASM_POINTER "r"
#define ASM_SCRATCH "t1"
#define ASM_ARGUMENT "a0"
#define ASM_JUMP "j "
#define ASM_JUMP_SIZE "4"
#define ASM_RETURN "ret\n"
#else
#error "the test modules have no spin loop for this architecture"
#endif

#ifdef KPX_TEXT_MERGED
#define KPX_TEXT_UNLIKELY ".text"
#else
#define KPX_TEXT_UNLIKELY ".text.unlikely"
#endif

/* A function that the compiler neither inlines, clones nor merges with its like. */
#define __kpx_intact __attribute__((__noipa__))

/* An assembler label that leaves no symbol behind. */
#define ASM_LABEL(id) ".Lspin_" #id
#define DECLARE_LABEL(id) \
	extern void label_##id(atomic_t *) asm(ASM_LABEL(id)) __attribute__((visibility("hidden")))

/* objtool takes a label whose address is stored for the target of an indirect jump. */
#ifdef CONFIG_X86_KERNEL_IBT
#define ASM_DATA_LABEL(id) ASM_LABEL(id) ":" ANNOTATE_NOENDBR "\n"
#else
#define ASM_DATA_LABEL(id) ASM_LABEL(id) ":"
#endif

/* The loop of the spin called id, for C code. */
#define KPX_LOOP(id)                                                          \
	({                                                                    \
		asm volatile(ASM_DATA_LABEL(id) ASM_POLL("%0", ASM_LABEL(id)) \
				     ASM_DATA_LABEL(id##_end)                 \
			     :                                                \
			     : ASM_POINTER(&kpx_remaining)                    \
			     : "memory", "cc", ASM_SCRATCH);                  \
	})

/* The same for top-level assembly, followed by a return. */
#define ASM_LOOP(id) \
	ASM_LABEL(id) ":" ASM_POLL(ASM_ARGUMENT, ASM_LABEL(id)) ASM_LABEL(id##_end) ":" ASM_RETURN

#define ASM_FUNCTION(name, body) \
	".type " name ", %function\n" name ":\n" body ".size " name ", . - " name "\n"

#define ASM_SECTION(name, body) ".pushsection " name ", \"ax\"\n.balign 4\n" body ".popsection\n"

/* Defines code_<id>, which describes the loop called id. */
#define KPX_CODE(id, ...)                                                               \
	DECLARE_LABEL(id);                                                              \
	DECLARE_LABEL(id##_end);                                                        \
	static struct kpx_code code_##id __refdata = {                                  \
		.label = #id, .start = label_##id, .end = label_##id##_end, __VA_ARGS__ \
	}

#define KPX_RUN(id, statement)                      \
	do {                                        \
		kpx_begin(THIS_MODULE, &code_##id); \
		statement;                          \
		kpx_end();                          \
	} while (0)

/* Runs an ASM_LOOP. */
#define KPX_RUN_ASM(id) KPX_RUN(id, label_##id(&kpx_remaining))

/* Spins in the calling function, which must be named and lie in the section given. */
#define KPX_SPIN(function, in_section) KPX_SPIN_AS(function, function, in_section)
#define KPX_SPIN_AS(id, function, in_section)                                                 \
	do {                                                                                  \
		KPX_CODE(id, .symbol = #function, .section = in_section, .origin = function); \
		KPX_RUN(id, KPX_LOOP(id));                                                    \
	} while (0)

/* Calls the function whenever the module parameter of that name is written to. */
#define KPX_TRIGGER(name, function)                                                \
	static int name##_set(const char *value, const struct kernel_param *param) \
	{                                                                          \
		return function();                                                 \
	}                                                                          \
	module_param_call(name, name##_set, NULL, NULL, 0200)

#endif
