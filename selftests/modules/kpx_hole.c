// SPDX-License-Identifier: GPL-2.0
/*
 * Leaves a hole: one huge init function, whose name is there to be wrongly given to whatever
 * gets the memory next. Its core is too large for small gaps, so that a copy under another name
 * soon lands in that hole. Neither filler takes room in the file, and neither runs.
 */
#include "witness.h"

#define FILLER(section, name, size)                   \
	".pushsection " section ", \"ax\", %nobits\n" \
	".balign 16\n" ASM_FUNCTION(name, ".skip " size "\n") ".popsection\n"

asm(FILLER(".init.filler", "init_filler", "6 << 20"));
asm(FILLER(".kpx.filler", "core_filler", "1 << 20"));

static __kpx_intact __section(".kpx.tenant") notrace int tenant(void)
{
	KPX_SPIN(tenant, ".kpx.tenant");
	return 0;
}
KPX_TRIGGER(work, tenant);

MODULE_DESCRIPTION("Frees much init memory, for kprofx's tests");
MODULE_LICENSE("GPL");
