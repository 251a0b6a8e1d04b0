// SPDX-License-Identifier: GPL-2.0
/* Symbol tables as toolchains and loaders leave them, laid out by hand. */
#include "witness.h"

/* Defines code_<id> for a loop whose offsets count from the label called from. */
#define ODD_CODE(id, name, in_section, from) \
	KPX_CODE(id, .symbol = name, .section = in_section, .origin = label_##from)

#define AT(id) ASM_LABEL(id) ":\n"

/* clang-format off */

/* Edges: the first instruction of .text, and the last of a page at the end of each region. */
#define LAST_IN_PAGE(id, section)						\
	ASM_SECTION(section, ".balign 4096\n" ASM_FUNCTION(#id,			\
		AT(id##_entry) ASM_POLL(ASM_ARGUMENT, ASM_LABEL(id)) ASM_RETURN	\
		".org 4096 - " ASM_JUMP_SIZE "\n"				\
		AT(id) ASM_JUMP ASM_LABEL(id##_entry) "\n" AT(id##_end)))

asm(ASM_SECTION(".text", ASM_FUNCTION("first_byte", ASM_LOOP(first_byte))));

/* Noise: labels that name no function, inside one and where there is none. */
#define NOISE(n)								\
	"\"$x." n "\":\n\"$d." n "\":\n\"$xrv64i2p1_" n "\":\n"			\
	".globl .Lnoise" n "\n.Lnoise" n ":\n.globl \"L0\001" n "\"\n\"L0\001" n "\":\n"

asm(ASM_SECTION(".kpx.noise",
	AT(noise_section)
	ASM_FUNCTION("noisy", "nop\n" NOISE("1") ASM_LOOP(inside_noise))
	NOISE("2") ASM_LOOP(after_noise)
	".set absolute, " ASM_LABEL(after_noise) " - " ASM_LABEL(noise_section) "\n"
	".type absolute, %function\n.size absolute, 64\n"
	".weak __kcfi_typeid_noisy\n.set __kcfi_typeid_noisy, absolute\n"));

/* Padding, and a last symbol without a size before a section that starts without a name. */
asm(ASM_SECTION(".kpx.padding",
	AT(padding_section)
	ASM_FUNCTION("before_gap", ASM_RETURN)
	ASM_LOOP(in_gap)
	ASM_FUNCTION("before_cfi", ASM_RETURN)
	ASM_FUNCTION("__cfi_padded", ASM_LOOP(in_cfi))
	ASM_FUNCTION("__pfx_padded", ASM_LOOP(in_pfx))
	ASM_FUNCTION("padded", ASM_LOOP(padded))
	".type sizeless, %function\nsizeless:\n" ASM_LOOP(sizeless))
    ASM_SECTION(".kpx.nameless", ASM_LOOP(next_section)));

/* Aliases, and the suffixes of compilers' clones. */
asm(ASM_SECTION(".kpx.names",
	".weak alias_weak\n.globl alias_global\n"
	ASM_FUNCTION("alias_weak", ASM_FUNCTION("alias_local",
		ASM_FUNCTION("alias_global", ASM_LOOP(alias))))
	ASM_FUNCTION("cloned", ASM_LOOP(cloned))
	ASM_FUNCTION("cloned.cold", ASM_LOOP(cold))
	ASM_FUNCTION("cloned.part.0", ASM_LOOP(part))
	ASM_FUNCTION("cloned.isra.0", ASM_LOOP(isra))
	ASM_FUNCTION("cloned.constprop.0", ASM_LOOP(constprop))
	ASM_FUNCTION("cloned.llvm.1234567890", ASM_LOOP(llvm))));

asm(LAST_IN_PAGE(last_byte, ".kpx.edge") LAST_IN_PAGE(last_init_byte, ".init.edge"));

/* clang-format on */

DECLARE_LABEL(last_byte_entry);
DECLARE_LABEL(last_init_byte_entry);
DECLARE_LABEL(noise_section);
DECLARE_LABEL(padding_section);

ODD_CODE(first_byte, "first_byte", ".text", first_byte);
ODD_CODE(last_byte, "last_byte", ".kpx.edge", last_byte_entry);
ODD_CODE(last_init_byte, "last_init_byte", ".init.edge", last_init_byte_entry);

static int edges_run(void)
{
	KPX_RUN_ASM(first_byte);
	KPX_RUN(last_byte, label_last_byte_entry(&kpx_remaining));
	return 0;
}
KPX_TRIGGER(edges, edges_run);

ODD_CODE(inside_noise, "noisy", ".kpx.noise", noise_section);
ODD_CODE(after_noise, "-", ".kpx.noise", noise_section);

static int noise_run(void)
{
	KPX_RUN_ASM(inside_noise);
	KPX_RUN_ASM(after_noise);
	return 0;
}
KPX_TRIGGER(noise, noise_run);

ODD_CODE(in_gap, "-", ".kpx.padding", padding_section);
KPX_CODE(in_cfi, .symbol = "-|__cfi_padded", .section = ".kpx.padding");
KPX_CODE(in_pfx, .symbol = "-|__pfx_padded", .section = ".kpx.padding");
ODD_CODE(padded, "padded", ".kpx.padding", padded);
KPX_CODE(sizeless, .symbol = "-|sizeless", .section = ".kpx.padding");
ODD_CODE(next_section, "-", ".kpx.nameless", next_section);

static int padding_run(void)
{
	KPX_RUN_ASM(in_gap);
	KPX_RUN_ASM(in_cfi);
	KPX_RUN_ASM(in_pfx);
	KPX_RUN_ASM(padded);
	KPX_RUN_ASM(sizeless);
	KPX_RUN_ASM(next_section);
	return 0;
}
KPX_TRIGGER(padding, padding_run);

ODD_CODE(alias, "alias_*", ".kpx.names", alias);

static int aliases_run(void)
{
	KPX_RUN_ASM(alias);
	return 0;
}
KPX_TRIGGER(aliases, aliases_run);

ODD_CODE(cloned, "cloned", ".kpx.names", cloned);
ODD_CODE(cold, "cloned.cold", ".kpx.names", cold);
ODD_CODE(part, "cloned.part.0", ".kpx.names", part);
ODD_CODE(isra, "cloned.isra.0", ".kpx.names", isra);
ODD_CODE(constprop, "cloned.constprop.0", ".kpx.names", constprop);
ODD_CODE(llvm, "cloned.llvm.1234567890", ".kpx.names", llvm);

static int clones_run(void)
{
	KPX_RUN_ASM(cloned);
	KPX_RUN_ASM(cold);
	KPX_RUN_ASM(part);
	KPX_RUN_ASM(isra);
	KPX_RUN_ASM(constprop);
	KPX_RUN_ASM(llvm);
	return 0;
}
KPX_TRIGGER(clones, clones_run);

#if defined(CONFIG_ARM64) || defined(CONFIG_S390)
/* A jump into the core kernel, which the loader sends through a stub if that is far away. */
DECLARE_LABEL(far_jump);

#ifdef CONFIG_ARM64
#define FAR_JUMP "b int_sqrt\n"
#define STUB_SIZE 12

static const void *jump_target(const void *jump)
{
	return jump + 4 * sign_extend64(le32_to_cpup(jump), 25);
}
#else
#define FAR_JUMP "jg int_sqrt@PLT\n"
#define STUB_SIZE 14

static const void *jump_target(const void *jump)
{
	s32 halfwords;

	memcpy(&halfwords, jump + 2, sizeof(halfwords));
	return jump + 2L * halfwords;
}
#endif

asm(ASM_SECTION(".text", ASM_FUNCTION("far_jump", AT(far_jump) FAR_JUMP)));

static int stub_run(void)
{
	const void *jump = label_far_jump;
	typeof(&label_far_jump) enter;
	struct kpx_code stub = {
		.label = "stub",
		.symbol = "-|\\[*|int_sqrt@plt",
		.section = ".plt|\\[plt]",
	};

	OPTIMIZER_HIDE_VAR(jump);
	stub.start = jump_target(jump);
	stub.end = stub.start + STUB_SIZE;
	if (!within_module((unsigned long)stub.start, THIS_MODULE))
		return -ENOENT;
	/* QEMU's s390 hardly ever takes an interrupt after a direct jump. */
	enter = IS_ENABLED(CONFIG_S390) ? stub.start : label_far_jump;
	kpx_begin(THIS_MODULE, &stub);
	while (atomic_read(&kpx_remaining) > 0)
		enter(NULL);
	kpx_end();
	return 0;
}
KPX_TRIGGER(stub, stub_run);
#endif

static bool in_init;
module_param(in_init, bool, 0);

static int __init odd_init(void)
{
	if (in_init)
		KPX_RUN(last_init_byte, label_last_init_byte_entry(&kpx_remaining));
	return 0;
}
module_init(odd_init);

static void __exit odd_exit(void)
{
}
module_exit(odd_exit);

MODULE_DESCRIPTION("Has awkward symbols, for kprofx's tests");
MODULE_LICENSE("GPL");
