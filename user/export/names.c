// SPDX-License-Identifier: GPL-2.0
#include "export/names.h"

enum code_kind code_kind_of(const struct binary *binary)
{
	switch (binary->object->kind) {
	case OBJECT_KERNEL:
		return CODE_KERNEL;
	case OBJECT_MODULE:
		return CODE_MODULE;
	case OBJECT_GENERATED:
		return CODE_GENERATED;
	case OBJECT_FILE:
	case OBJECT_VDSO:
	case OBJECT_JIT:
		return CODE_USER;
	default:
		return CODE_UNKNOWN;
	}
}

const char *code_kind_name(enum code_kind kind)
{
	static const char *const names[] = {
		[CODE_UNKNOWN] = "unknown",	[CODE_KERNEL] = "kernel", [CODE_MODULE] = "module",
		[CODE_GENERATED] = "generated", [CODE_USER] = "user",
	};

	return names[kind];
}

bool export_has_offsets(const struct profile *profile, const struct function *function)
{
	u32 kind = function_binary(profile, function)->object->kind;

	return function->section || kind == OBJECT_FILE || kind == OBJECT_VDSO;
}

const char *export_label(const struct profile *profile, const struct function *function)
{
	if (!function->binary || export_has_offsets(profile, function))
		return function->label;
	/* Its label may have an offset, to tell it from a namesake. */
	return function->name ?: "[unknown]";
}
