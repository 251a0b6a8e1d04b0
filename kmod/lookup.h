/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KPROFX_LOOKUP_H
#define KPROFX_LOOKUP_H

#include <linux/kallsyms.h>

#include "uapi/kprofx.h"

struct lookup {
	enum kprofx_owner owner;
	unsigned long address;
	unsigned long size;
	char name[KSYM_SYMBOL_LEN];
};

void lookup_symbol(unsigned long address, struct lookup *found);

#endif
