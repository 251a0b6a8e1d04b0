/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the call-frame rule of an address. This parses the file, so the recorder's child runs it. */
#ifndef UNWIND_CFI_H
#define UNWIND_CFI_H

#include <elfutils/libdw.h>

#include "unwind/rule.h"

/* Fill in the first three members and zero the rest. All handles must agree on addresses. */
struct cfi_source {
	Elf *elf; /* of the binary */
	/*
	 * The DWARF of the binary or, if @separate, of its debug file; NULL if there is none. Asked
	 * at most once for each, and only when needed, since opening it can be slow.
	 */
	Dwarf *(*dwarf)(void *context, bool separate);
	void *context;

	Dwarf_CFI *sections[RULE_SECTIONS];
	bool opened[RULE_SECTIONS];
};

/* Call it before the handles are closed. */
void cfi_source_end(struct cfi_source *source);

/*
 * Appends struct rule records in address order: that of @address, from the first section that has
 * one, with those of the code around it. Appends nothing if no section covers @address.
 */
void cfi_rules_around(struct cfi_source *source, u64 address, struct buffer *rules);

/* The rule of @address alone, to be freed; NULL if no section covers it. */
struct rule *cfi_rule_at(struct cfi_source *source, u64 address);

#endif
