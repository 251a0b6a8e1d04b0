// SPDX-License-Identifier: GPL-2.0
/* Thirty thousand functions, with spins before, among and after them. */
#include "witness.h"

#define SPINNER(id) KPX_CODE(id, .symbol = #id, .section = ".text", .origin = label_##id)

/* clang-format off */
asm(".macro filler\n"
	ASM_FUNCTION("many_\\@", ASM_RETURN)
    ".endm\n"
    ASM_SECTION(".text",
	ASM_FUNCTION("many_first", ASM_LOOP(many_first))
	".rept 15000; filler; .endr\n"
	ASM_FUNCTION("many_middle", ASM_LOOP(many_middle))
	".rept 15000; filler; .endr\n"
	ASM_FUNCTION("many_last", ASM_LOOP(many_last))));
/* clang-format on */

SPINNER(many_first);
SPINNER(many_middle);
SPINNER(many_last);

static int many_run(void)
{
	KPX_RUN_ASM(many_first);
	KPX_RUN_ASM(many_middle);
	KPX_RUN_ASM(many_last);
	return 0;
}
KPX_TRIGGER(work, many_run);

MODULE_DESCRIPTION("Has very many symbols, for kprofx's tests");
MODULE_LICENSE("GPL");
