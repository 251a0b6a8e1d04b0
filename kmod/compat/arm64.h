/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPROFX_COMPAT_ARM64_H
#define KPROFX_COMPAT_ARM64_H

#include <linux/ptrace.h>
#include <asm/pointer_auth.h>

/* Split in two in 6.4. */
#ifndef ptrauth_strip_kernel_insn_pac
#define ptrauth_strip_kernel_insn_pac ptrauth_strip_insn_pac
#define ptrauth_strip_user_insn_pac ptrauth_strip_insn_pac
#endif

/* Whether the frame record at @regs->stackframe was made by an exception, and so @regs is real. */
static inline bool compat_is_exception_frame(const struct pt_regs *regs)
{
#ifdef FRAME_META_TYPE_PT_REGS /* since 6.13 */
	return !READ_ONCE_NOCHECK(regs->stackframe.record.fp) &&
	       READ_ONCE_NOCHECK(regs->stackframe.type) == FRAME_META_TYPE_PT_REGS;
#else
	return READ_ONCE_NOCHECK(regs->sp) == (unsigned long)(regs + 1) &&
	       READ_ONCE_NOCHECK(regs->stackframe[0]) == READ_ONCE_NOCHECK(regs->regs[29]) &&
	       READ_ONCE_NOCHECK(regs->stackframe[1]) == READ_ONCE_NOCHECK(regs->pc);
#endif
}

#endif
