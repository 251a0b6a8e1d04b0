// SPDX-License-Identifier: GPL-2.0
#include "perf/file_header.h"

#include <errno.h>

#define EVENTS_MAX 4096
#define BUILD_ID_FIELD_SIZE 20
#define MISC_BUILD_ID_SIZE BIT(15)

enum feature {
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_CPUDESC = 8,
	FEATURE_CPUID = 9,
	FEATURE_TOTAL_MEM = 10,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_DIR_FORMAT = 24,
	FEATURE_CLOCK_DATA = 29,
};

struct error *perf_file_damaged(const struct perf_file *file, const char *part)
{
	return error_new(EINVAL, "%s has damaged %s; copy or record it again", file->name, part);
}

/* Compilers fill bit fields from the top of each byte on big-endian machines. */
static void take_flags(struct cursor *cursor, struct perf_event_attr *attr)
{
	u8 *flags = (u8 *)attr + offsetof(struct perf_event_attr, read_format) + sizeof(u64);
	bool mirrored = cursor->big_endian != HOST_BIG_ENDIAN;

	for (size_t i = 0; i < sizeof(u64); i++) {
		u8 byte = cursor_u8(cursor);

		for (int bit = 0; bit < 8; bit++)
			flags[i] |= (byte >> bit & 1) << (mirrored ? 7 - bit : bit);
	}
}

struct perf_event_attr perf_attr_take(struct cursor *cursor)
{
	struct perf_event_attr attr = { .type = cursor_u32(cursor) };
	u32 size = cursor_u32(cursor) ?: PERF_ATTR_SIZE_VER0;
	/* What an older perf left out reads as zero. */
	struct cursor rest = cursor_slice(cursor, size - 2 * sizeof(u32));

	attr.config = cursor_u64(&rest);
	attr.sample_period = cursor_u64(&rest);
	attr.sample_type = cursor_u64(&rest);
	attr.read_format = cursor_u64(&rest);
	take_flags(&rest, &attr);
	attr.wakeup_events = cursor_u32(&rest);
	attr.bp_type = cursor_u32(&rest);
	attr.config1 = cursor_u64(&rest);
	attr.config2 = cursor_u64(&rest);
	attr.branch_sample_type = cursor_u64(&rest);
	attr.sample_regs_user = cursor_u64(&rest);
	attr.sample_stack_user = cursor_u32(&rest);
	attr.clockid = (s32)cursor_u32(&rest);
	attr.sample_regs_intr = cursor_u64(&rest);
	attr.aux_watermark = cursor_u32(&rest);
	attr.sample_max_stack = cursor_u16(&rest);
	return attr;
}

struct error *perf_file_add_event(struct perf_file *file, const struct perf_event_attr *attr,
				  struct cursor ids)
{
	if (file->events.len == EVENTS_MAX)
		return error_new(E2BIG, "%s has more than %d events; record fewer", file->name,
				 EVENTS_MAX);
	vec_push(&file->events,
		 (struct perf_file_event){ .attr = *attr, .counters = ids.left / sizeof(u64) });
	while (ids.left >= sizeof(u64))
		map_insert(&file->event_by_id, cursor_u64(&ids))->value = file->events.len;
	return NULL;
}

void perf_file_name_event(struct perf_file *file, u64 id, const char *name)
{
	u64 number = map_get(&file->event_by_id, id);

	if (number && *name)
		file->events.at[number - 1].name = arena_strdup(&file->strings, name);
}

void perf_file_add_build_id(struct perf_file *file, u16 misc, struct cursor body)
{
	u16 mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const char *path;
	const u8 *bytes;
	u8 size;

	cursor_u32(&body); /* the process of a virtual machine */
	bytes = cursor_take(&body, BUILD_ID_FIELD_SIZE);
	size = cursor_u8(&body);
	cursor_take(&body, 3);
	path = cursor_string(&body);
	if (!(misc & MISC_BUILD_ID_SIZE))
		size = BUILD_ID_FIELD_SIZE;
	if (body.failed || size > BUILD_ID_FIELD_SIZE)
		return;
	/* The kernel goes by the path of its vmlinux, if perf found one. Modules end in .ko or so. */
	if (mode == PERF_RECORD_MISC_KERNEL && (!strcmp(path, "[kernel.kallsyms]") ||
						(*path != '[' && !strstr(basename(path), ".ko"))))
		file->kernel_build_id = build_id_from(bytes, size);
	if (mode == PERF_RECORD_MISC_USER)
		vec_push(&file->build_ids,
			 (struct perf_file_build_id){ arena_strdup(&file->strings, path),
						      build_id_from(bytes, size) });
}

static char *take_string(struct perf_file *file, struct cursor *cursor)
{
	struct cursor padded = cursor_slice(cursor, cursor_u32(cursor));

	return arena_strdup(&file->strings, cursor_string(&padded));
}

static const char *take_fact(struct perf_file *file, struct cursor *cursor)
{
	const char *text = take_string(file, cursor);

	return *text ? text : NULL;
}

static void take_command(struct perf_file *file, struct cursor *body)
{
	file->machine.command.len = 0;
	for (u32 words = cursor_u32(body); words && body->left; words--)
		vec_push(&file->machine.command, take_string(file, body));
	vec_push(&file->machine.command, NULL);
}

/* They come in the order of the events themselves. */
static void take_event_names(struct perf_file *file, struct cursor *body)
{
	u32 count = cursor_u32(body), attr_size = cursor_u32(body);

	for (size_t i = 0; i < count && i < file->events.len; i++) {
		u64 ids;

		cursor_take(body, attr_size);
		ids = cursor_u32(body);
		file->events.at[i].name = take_fact(file, body);
		cursor_take(body, ids * sizeof(u64));
	}
}

struct error *perf_file_add_feature(struct perf_file *file, u64 feature, struct cursor body)
{
	struct perf_machine *machine = &file->machine;
	struct perf_event_header header;
	struct cursor entry;

	switch (feature) {
	case FEATURE_BUILD_ID:
		while (perf_record_take(&body, &header, &entry))
			perf_file_add_build_id(file, header.misc, entry);
		break;
	case FEATURE_HOSTNAME:
		machine->host = take_fact(file, &body);
		break;
	case FEATURE_OSRELEASE:
		machine->kernel_release = take_fact(file, &body);
		break;
	case FEATURE_VERSION:
		machine->perf_version = take_fact(file, &body);
		break;
	case FEATURE_ARCH:
		machine->arch = take_fact(file, &body);
		break;
	case FEATURE_NRCPUS:
		cursor_u32(&body); /* present ones */
		machine->cpus = cursor_u32(&body);
		break;
	case FEATURE_CPUDESC:
		machine->cpu_model = take_fact(file, &body);
		break;
	case FEATURE_CPUID:
		machine->cpu_id = take_fact(file, &body);
		break;
	case FEATURE_TOTAL_MEM:
		machine->memory_bytes = cursor_u64(&body) << 10;
		break;
	case FEATURE_CMDLINE:
		take_command(file, &body);
		break;
	case FEATURE_EVENT_DESC:
		take_event_names(file, &body);
		break;
	case FEATURE_CLOCK_DATA:
		cursor_take(&body, 2 * sizeof(u32)); /* a version, and which clock */
		machine->clock_unix_ns = cursor_u64(&body);
		machine->clock_ns = cursor_u64(&body);
		break;
	case FEATURE_DIR_FORMAT:
		/* On a pipe, perf sends it empty. */
		if (!body.left || !cursor_u64(&body))
			break;
		return error_new(
			EOPNOTSUPP,
			"%s is directory data, which kprofx cannot read; run perf record without --threads",
			file->name);
	default:
		break;
	}
	return NULL;
}
