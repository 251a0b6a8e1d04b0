/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPROFX_COMPAT_ARM64_H
#define KPROFX_COMPAT_ARM64_H

#include <linux/ptrace.h>
#include <linux/uaccess.h>
#include <asm/pointer_auth.h>

/* Split in two in 6.4. */
#ifndef ptrauth_strip_kernel_insn_pac
#define ptrauth_strip_kernel_insn_pac ptrauth_strip_insn_pac
#define ptrauth_strip_user_insn_pac ptrauth_strip_insn_pac
#endif

/*
 * Whether the frame record at @regs->stackframe was made by an exception, and so @regs is real.
 * @address is in the code that owns the record.
 */
static inline bool compat_is_exception_frame(const struct pt_regs *regs, unsigned long address)
{
#ifdef FRAME_META_TYPE_PT_REGS /* since 6.13 */
	return !READ_ONCE_NOCHECK(regs->stackframe.record.fp) &&
	       READ_ONCE_NOCHECK(regs->stackframe.type) == FRAME_META_TYPE_PT_REGS;
#else
	__le32 insn;

	/* Past exceptions linger on the stack. The entry code has mov x0, sp before its call. */
	return READ_ONCE_NOCHECK(regs->sp) == (unsigned long)(regs + 1) &&
	       READ_ONCE_NOCHECK(regs->stackframe[1]) == READ_ONCE_NOCHECK(regs->pc) &&
	       !get_kernel_nofault(insn, (const __le32 *)address - 2) &&
	       le32_to_cpu(insn) == 0x910003e0;
#endif
}

#endif
