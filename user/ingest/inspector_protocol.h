/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Between the inspector and its child, which is the same program. Each request comes with the
 * descriptors of its file and debug file, so a fresh child needs no history.
 *
 * An answer is a u32 size and that many bytes: varints, strings with a NUL, and as said below.
 */
#ifndef INGEST_INSPECTOR_PROTOCOL_H
#define INGEST_INSPECTOR_PROTOCOL_H

#include "base/core.h"

#define INSPECTOR_NAME "kprofx-inspect" /* the child's only argument, and its comm */
#define INSPECTOR_SOCKET 3
#define INSPECTOR_TIMEOUT_SECONDS 15
#define INSPECTOR_ANSWER_MAX (16 << 20)
#define INSPECTOR_DESCRIPTORS 2

enum question {
	/*
	 * An error message or "", then: build ID (size, bytes), machine, is 64-bit, has DWARF, entry,
	 * debuglink, a count and sections (name, address, size, is code), a count and segments.
	 */
	ASK_DESCRIPTION,
	/* Runs that cover the range: size, name and, unless that is "", the rest of the symbol. */
	ASK_SYMBOLS,
	/* struct rule records, as cfi_rules_around() gives them. */
	ASK_RULES,
	/* Runs that cover the range: size, a count and frames (function, file, line), outer first. */
	ASK_LINES,
};

struct request {
	u64 question;
	u64 file; /* the same number stands for the same descriptors */
	u64 address, size;
};

/* The child's life, on INSPECTOR_SOCKET. */
__attribute__((noreturn)) void inspector_serve(void);

#endif
