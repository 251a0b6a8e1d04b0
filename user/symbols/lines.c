// SPDX-License-Identifier: GPL-2.0
/*
 * Three levels, each read when an address first falls into it: the ranges of all compilation units,
 * the functions of one unit, and the inlined calls of one function.
 */
#include "symbols/lines.h"

#include <dwarf.h>

#include "base/text.h"
#include "symbols/dwarf.h"

#define NESTING_MAX 256

struct code_range {
	u64 start, end;
	void *owner;
};

struct code_ranges {
	struct code_range *at;
	size_t len, room;
};

struct function {
	Dwarf_Die die;
	/* Outer ones first. Each owner is a source_frame with no file and line yet. */
	struct code_ranges scopes;
};

struct unit {
	Dwarf_Die die;
	bool read;
	const char *directory;
	Dwarf_Files *files;
	Dwarf_Lines *rows;
	size_t row_count;
	u64 trusted_from; /* rows below it may belong to code that the linker discarded */
	struct code_ranges functions;
};

struct lines {
	const struct elf_file *file;
	struct code_ranges units;
	struct map paths; /* libdw's string to the complete path */
	struct intern pool;
	struct arena arena;
};

static const char *intern_text(struct intern *pool, const char *text)
{
	return text ? intern_data(pool, intern_string(pool, text)) : NULL;
}

const struct source_frame *source_frame_intern(struct intern *pool,
					       const struct source_frame *frame)
{
	struct source_frame copy;

	memset(&copy, 0, sizeof(copy)); /* the padding is compared too */
	copy.function = intern_text(pool, frame->function);
	copy.file = intern_text(pool, frame->file);
	copy.line = frame->line;
	copy.caller = frame->caller;
	return (const void *)intern_data(pool, intern_bytes(pool, &copy, sizeof(copy)));
}

/* Discarded code keeps its DWARF, with addresses at or near 0 or -1, which are in no section. */
static bool is_code(const struct lines *lines, u64 address)
{
	const struct elf_section *section = elf_file_section_at(lines->file, address);

	return section && section->code;
}

static void add_ranges(const struct lines *lines, Dwarf_Die *die, void *owner,
		       struct code_ranges *ranges)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (start < end && is_code(lines, start))
			vec_push(ranges, (struct code_range){ start, end, owner });
}

static int compare_ranges(const void *left, const void *right)
{
	const struct code_range *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->end, b->end);
}

/* Of sorted ranges. Lowers @end to where the answer may change. */
static void *owner_at(const struct code_ranges *ranges, u64 address, u64 *end)
{
	size_t after = vec_upper_bound(ranges, start, address);

	if (after < ranges->len)
		*end = min(*end, ranges->at[after].start);
	if (!after || address >= ranges->at[after - 1].end)
		return NULL;
	*end = min(*end, ranges->at[after - 1].end);
	return ranges->at[after - 1].owner;
}

struct lines *lines_create(struct elf_file *file, struct elf_file *shared)
{
	Dwarf *dwarf = elf_file_dwarf(file);
	struct lines *lines;
	Dwarf_CU *cu = NULL;
	Dwarf_Die die;

	if (!dwarf)
		return NULL;
	if (elf_file_dwarf(shared))
		dwarf_setalt(dwarf, elf_file_dwarf(shared));
	lines = xcalloc(1, sizeof(*lines));
	lines->file = file;
	/* .debug_aranges would be quicker, but clang leaves its units out of it. */
	while (!dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL)) {
		struct unit *unit = arena_alloc(&lines->arena, sizeof(*unit));

		unit->die = die;
		/* For a skeleton without ranges, libdw would go and open the file that it names. */
		if (dwarf_hasattr(&die, DW_AT_ranges) || dwarf_hasattr(&die, DW_AT_high_pc))
			add_ranges(lines, &unit->die, unit, &lines->units);
	}
	vec_sort(&lines->units, compare_ranges);
	return lines;
}

void lines_destroy(struct lines *lines)
{
	if (!lines)
		return;
	vec_for_each(range, &lines->units) {
		struct unit *unit = range->owner;

		vec_for_each(function, &unit->functions)
			vec_free(&((struct function *)function->owner)->scopes);
		vec_free(&unit->functions);
	}
	vec_free(&lines->units);
	map_free(&lines->paths);
	intern_free(&lines->pool);
	arena_free(&lines->arena);
	free(lines);
}

#define die_for_each_child(child, parent) \
	for (int done_ = dwarf_child(parent, child); !done_; done_ = dwarf_siblingof(child, child))

/* C has its functions at the top; other languages also in namespaces, classes and functions. */
static void find_functions(struct lines *lines, struct unit *unit, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	die_for_each_child(&die, parent) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram &&
		    (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges))) {
			struct function *function = arena_alloc(&lines->arena, sizeof(*function));

			function->die = die;
			add_ranges(lines, &die, function, &unit->functions);
		}
		if (depth > 1 && tag != DW_TAG_enumeration_type && tag != DW_TAG_inlined_subroutine)
			find_functions(lines, unit, &die, depth - 1);
	}
}

static u64 row_address(const struct unit *unit, size_t index)
{
	Dwarf_Addr address = 0;

	dwarf_lineaddr(dwarf_onesrcline(unit->rows, index), &address);
	return address;
}

static bool row_ends_sequence(const struct unit *unit, size_t index)
{
	bool ends = true;

	dwarf_lineendsequence(dwarf_onesrcline(unit->rows, index), &ends);
	return ends;
}

/*
 * libdw sorts all rows into one list, where those of a large discarded function mingle with those
 * of the first real code. They reach as far as the last sequence that ends with no function.
 */
static u64 discarded_rows_end(const struct unit *unit)
{
	if (!unit->row_count || row_address(unit, 0))
		return 0;
	for (size_t i = unit->row_count; i--;) {
		u64 address = row_address(unit, i), end = ~0ULL;

		if (row_ends_sequence(unit, i) &&
		    (!owner_at(&unit->functions, address - 1, &end) || end != address))
			return address;
	}
	return 0;
}

static void unit_read(struct lines *lines, struct unit *unit)
{
	int language = dwarf_srclang(&unit->die);
	bool flat = language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
	Dwarf_Attribute attribute;

	unit->read = true;
	unit->directory = dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &attribute));
	find_functions(lines, unit, &unit->die, flat ? 1 : NESTING_MAX);
	vec_sort(&unit->functions, compare_ranges);
	if (dwarf_getsrclines(&unit->die, &unit->rows, &unit->row_count) ||
	    dwarf_getsrcfiles(&unit->die, &unit->files, NULL))
		unit->row_count = 0;
	unit->trusted_from = discarded_rows_end(unit);
}

static const char *complete_path(struct lines *lines, const struct unit *unit, const char *name)
{
	const char *known = map_get_pointer(&lines->paths, (uintptr_t)name);
	AUTO_FREE char *path = NULL;

	if (!name || known)
		return known;
	/* libdw has put the directory in front of some, and it may be relative itself. */
	if (*name == '/' || !unit->directory ||
	    (text_has_prefix(name, unit->directory) && name[strlen(unit->directory)] == '/'))
		path = xstrdup(name);
	else
		path = xasprintf("%s/%s", unit->directory, name);
	for (char *dot = path; (dot = strstr(dot, "/./"));)
		memmove(dot, dot + 2, strlen(dot + 2) + 1);
	known = intern_text(&lines->pool, path);
	map_insert(&lines->paths, (uintptr_t)name)->pointer = (void *)known;
	return known;
}

static const char *function_name(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	const char *name = dwarf_formstring(
		dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute) ?:
			dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute));

	/* A linkage name in C is an alias, such as the C library's __GI_ ones. */
	if (name && (text_has_prefix(name, "_Z") || text_has_prefix(name, "_R")))
		return name;
	return dwarf_diename(die);
}

static u64 number_attribute(Dwarf_Die *die, unsigned int name, u64 otherwise)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? otherwise : value;
}

static struct source_frame *add_scope(struct lines *lines, struct function *function,
				      Dwarf_Die *die, const struct source_frame *caller)
{
	struct source_frame *scope = arena_alloc(&lines->arena, sizeof(*scope));

	*scope = (struct source_frame){ .function = function_name(die), .caller = caller };
	add_ranges(lines, die, scope, &function->scopes);
	return scope;
}

static void find_inlined(struct lines *lines, const struct unit *unit, struct function *function,
			 Dwarf_Die *parent, const struct source_frame *scope, int depth)
{
	Dwarf_Die die;

	if (depth == NESTING_MAX)
		return;
	die_for_each_child(&die, parent) {
		const struct source_frame *inner = scope;
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_inlined_subroutine) {
			u64 file = number_attribute(&die, DW_AT_call_file, ~0ULL);
			struct source_frame call = *scope;

			call.file = complete_path(lines, unit,
						  dwarf_filesrc(unit->files, file, NULL, NULL));
			call.line = number_attribute(&die, DW_AT_call_line, 0);
			inner = add_scope(lines, function, &die,
					  source_frame_intern(&lines->pool, &call));
		} else if (tag != DW_TAG_lexical_block && tag != DW_TAG_try_block &&
			   tag != DW_TAG_catch_block) {
			continue;
		}
		find_inlined(lines, unit, function, &die, inner, depth + 1);
	}
}

static struct source_frame scope_at(struct lines *lines, const struct unit *unit, u64 address,
				    u64 *end)
{
	struct function *function = owner_at(&unit->functions, address, end);
	const struct source_frame *innermost = &(struct source_frame){};

	if (!function)
		return *innermost;
	if (!function->scopes.len)
		find_inlined(lines, unit, function, &function->die,
			     add_scope(lines, function, &function->die, NULL), 0);
	vec_for_each(scope, &function->scopes) {
		if (scope->start > address) {
			*end = min(*end, scope->start);
		} else if (scope->end > address) {
			*end = min(*end, scope->end);
			innermost = scope->owner;
		}
	}
	return *innermost;
}

/* Of several rows at one address, the last describes the instruction. */
static Dwarf_Line *row_at(const struct unit *unit, u64 address, u64 *end)
{
	size_t low = 0, high = unit->row_count;

	if (address < unit->trusted_from) {
		*end = min(*end, unit->trusted_from);
		return NULL;
	}
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (row_address(unit, middle) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < unit->row_count)
		*end = min(*end, row_address(unit, low));
	if (!low || low == unit->row_count || row_ends_sequence(unit, low - 1))
		return NULL;
	return dwarf_onesrcline(unit->rows, low - 1);
}

/* The last row of a function also seems to cover whatever lies between it and the next. */
static bool row_is_of_function(const struct unit *unit, Dwarf_Line *row)
{
	Dwarf_Addr start;
	u64 end = ~0ULL;

	return !dwarf_lineaddr(row, &start) && owner_at(&unit->functions, start, &end);
}

static const struct source_frame *frame_at(struct lines *lines, u64 address, u64 *end)
{
	struct unit *unit = owner_at(&lines->units, address, end);
	struct source_frame frame;
	Dwarf_Line *row;
	int line = 0;

	if (!unit)
		return NULL;
	if (!unit->read)
		unit_read(lines, unit);
	frame = scope_at(lines, unit, address, end);
	row = row_at(unit, address, end);
	if (!frame.function && row_is_of_function(unit, row))
		row = NULL;
	if (!row && !frame.function)
		return NULL;
	if (row && !dwarf_lineno(row, &line)) {
		frame.file = complete_path(lines, unit, dwarf_linesrc(row, NULL, NULL));
		frame.line = line;
	}
	return source_frame_intern(&lines->pool, &frame);
}

const struct source_frame *lines_at(struct lines *lines, u64 address)
{
	u64 end = ~0ULL;

	return frame_at(lines, address, &end);
}

void lines_of_function(struct lines *lines, u64 address, u64 size, struct line_runs *runs)
{
	size_t first = runs->len;

	for (u64 at = address, end; at < address + size; at = end) {
		const struct source_frame *frame;

		end = address + size;
		frame = frame_at(lines, at, &end);
		if (runs->len > first && vec_last(runs)->frame == frame)
			vec_last(runs)->size += end - at;
		else
			vec_push(runs, (struct line_run){ end - at, frame });
	}
	if (runs->len > first + 1 && !runs->at[first].frame &&
	    runs->at[first].size <= LINES_ENTRY_MAX) {
		const struct source_frame *frame = runs->at[first + 1].frame;

		while (frame->caller)
			frame = frame->caller;
		runs->at[first].frame = frame;
	}
}
