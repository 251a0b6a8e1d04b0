/* SPDX-License-Identifier: GPL-2.0 */
/* What exports may say of code. They get shared, so nothing here tells where anything was loaded. */
#ifndef EXPORT_NAMES_H
#define EXPORT_NAMES_H

#include "profile/profile.h"

enum code_kind {
	CODE_UNKNOWN, /* no object covers it, or it is a marker */
	CODE_KERNEL,
	CODE_MODULE,
	CODE_GENERATED, /* by the kernel: BPF programs and trampolines */
	CODE_USER,
};

enum code_kind code_kind_of(const struct binary *binary);
const char *code_kind_name(enum code_kind kind); /* "kernel", "module" and so on */

/* Unless this holds, the offsets of a function and of its sites may be addresses as they ran. */
bool export_has_offsets(const struct profile *profile, const struct function *function);

/* To be used in place of function->label. Not escaped. */
const char *export_label(const struct profile *profile, const struct function *function);

#endif
