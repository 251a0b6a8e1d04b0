/* SPDX-License-Identifier: GPL-2.0 */
/* DWARF's stack machine, as far as call-frame rules use it. */
#ifndef UNWIND_EXPRESSION_H
#define UNWIND_EXPRESSION_H

#include "unwind/frame.h"

/*
 * Runs the expression of one of @rule's recoveries. @cfa is NULL for the one that gives the CFA.
 * Fails on what is malformed, runs long, or needs a register or memory that is not known.
 */
bool expression_evaluate(const struct rule *rule, const struct recovery *recovery,
			 const struct frame *frame, const struct stack_copy *stack, const u64 *cfa,
			 u64 *result);

#endif
