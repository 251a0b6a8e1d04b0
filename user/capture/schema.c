// SPDX-License-Identifier: GPL-2.0
/* The order of fields is the file format: new ones go at the end. */
#include "capture/schema.h"

/* clang-format off */
#define FIELD(type, member) {								\
	_Generic(((struct type *)0)->member, u32: FIELD_U32, u64: FIELD_U64,		\
		 const char *: FIELD_STRING, struct build_id: FIELD_BUILD_ID),		\
	offsetof(struct type, member) }
#define ID(type, member, target) { FIELD_ID, offsetof(struct type, member), target }
#define BYTES(type, member) { FIELD_BYTES, offsetof(struct type, member) }
#define ITEMS(type, member, item) { FIELD_LIST, offsetof(struct type, member), 0,	\
	&(const struct schema){ sizeof(struct item), item##_fields } }
#define TABLE(type, table) { sizeof(struct type), type##_fields, offsetof(struct capture, table) }
#define SINGLE(type) { sizeof(struct type), type##_fields, offsetof(struct capture, type), true }

static const struct field recording_fields[] = {
	FIELD(recording, arch),
	FIELD(recording, kernel),
	FIELD(recording, kernel_version),
	FIELD(recording, host),
	FIELD(recording, command),
	FIELD(recording, directory),
	FIELD(recording, sampler),
	FIELD(recording, call_graph),
	FIELD(recording, recorder_version),
	FIELD(recording, module_version),
	FIELD(recording, cpu_model),
	FIELD(recording, cpu_vendor),
	FIELD(recording, cpu_khz),
	FIELD(recording, cpus),
	FIELD(recording, memory_bytes),
	FIELD(recording, start_ns),
	FIELD(recording, start_unix_ns),
	{}
};

static const struct field ending_fields[] = {
	FIELD(ending, end_ns),
	FIELD(ending, samples),
	{}
};

static const struct field event_fields[] = {
	FIELD(event, name),
	FIELD(event, flags),
	FIELD(event, frequency),
	FIELD(event, period),
	FIELD(event, count),
	FIELD(event, enabled_ns),
	FIELD(event, running_ns),
	{}
};

static const struct field loss_fields[] = {
	FIELD(loss, reason),
	FIELD(loss, cpu),
	ID(loss, event, RECORD_EVENT),
	FIELD(loss, count),
	{}
};

static const struct field warning_fields[] = {
	FIELD(warning, text),
	{}
};

static const struct field section_fields[] = {
	FIELD(section, name),
	FIELD(section, flags),
	FIELD(section, size),
	FIELD(section, address),
	{}
};

static const struct field region_fields[] = {
	FIELD(region, flags),
	FIELD(region, size),
	FIELD(region, address),
	{}
};

static const struct field object_fields[] = {
	FIELD(object, kind),
	FIELD(object, flags),
	FIELD(object, name),
	FIELD(object, path),
	FIELD(object, build_id),
	FIELD(object, base),
	ITEMS(object, sections, section),
	ITEMS(object, regions, region),
	FIELD(object, loader_pid),
	FIELD(object, since_ns),
	FIELD(object, live_ns),
	FIELD(object, init_until_ns),
	FIELD(object, until_ns),
	{}
};

static const struct field symbol_fields[] = {
	ID(symbol, object, RECORD_OBJECT),
	FIELD(symbol, flags),
	FIELD(symbol, file),
	FIELD(symbol, name),
	FIELD(symbol, size),
	FIELD(symbol, address),
	{}
};

static const struct field code_fields[] = {
	ID(code, symbol, RECORD_SYMBOL),
	BYTES(code, bytes),
	{}
};

static const struct field mapping_fields[] = {
	FIELD(mapping, process),
	ID(mapping, object, RECORD_OBJECT),
	FIELD(mapping, bias),
	FIELD(mapping, start),
	FIELD(mapping, size),
	FIELD(mapping, since_ns),
	{}
};

static const struct field thread_fields[] = {
	FIELD(thread, pid),
	FIELD(thread, tid),
	FIELD(thread, process),
	FIELD(thread, comm),
	{}
};

static const struct field line_fields[] = {
	FIELD(line, file),
	FIELD(line, function),
	FIELD(line, number),
	ID(line, caller, RECORD_LINE),
	FIELD(line, text),
	{}
};

static const struct field line_row_fields[] = {
	FIELD(line_row, size),
	ID(line_row, line, RECORD_LINE),
	{}
};

static const struct field line_table_fields[] = {
	ID(line_table, symbol, RECORD_SYMBOL),
	ITEMS(line_table, rows, line_row),
	{}
};

const struct schema record_schemas[RECORD_TYPES] = {
	[RECORD_RECORDING] = SINGLE(recording),
	[RECORD_ENDING] = SINGLE(ending),
	[RECORD_EVENT] = TABLE(event, events),
	[RECORD_LOSS] = TABLE(loss, losses),
	[RECORD_WARNING] = TABLE(warning, warnings),
	[RECORD_OBJECT] = TABLE(object, objects),
	[RECORD_SYMBOL] = TABLE(symbol, symbols),
	[RECORD_CODE] = TABLE(code, code),
	[RECORD_MAPPING] = TABLE(mapping, mappings),
	[RECORD_THREAD] = TABLE(thread, threads),
	[RECORD_LINE] = TABLE(line, lines),
	[RECORD_LINE_TABLE] = TABLE(line_table, line_tables),
};
/* clang-format on */
