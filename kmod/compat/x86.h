/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPROFX_COMPAT_X86_H
#define KPROFX_COMPAT_X86_H

#include <asm/nospec-branch.h>

/* The first of the retpoline thunks, one for each register, or 0. Renamed in 6.9. */
static inline unsigned long compat_retpoline_thunks(void)
{
#if defined(CONFIG_MITIGATION_RETPOLINE) || defined(CONFIG_RETPOLINE)
	return (unsigned long)__x86_indirect_thunk_rax;
#else
	return 0;
#endif
}

#endif
