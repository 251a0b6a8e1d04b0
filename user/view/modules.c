// SPDX-License-Identifier: GPL-2.0
#include "profile/loads.h"
#include "profile/names.h"
#include "view/cells.h"

#define HOTTEST 10

static const struct table_column load_columns[] = {
	WEIGHT_COLUMNS("samples", "Self"),
	{ NULL, "Samples", COLUMN_RIGHT | COLUMN_SPARE },
	{ "name", "Module", COLUMN_SHRINKS },
	{ "base", "Base" },
	{ "text", ".text" },
	{ "build_id" },
	{ "path" },
	{ "loaded_ns" },
	{ "unloaded_ns" },
	{ "input" },
	{ "event" },
	{ "sections" },
	{ "functions" },
	{},
};

static const struct table_column section_columns[] = {
	{ "name", "Section", COLUMN_SHRINKS },
	{ "address", "Address" },
	{ "size", "Size", COLUMN_RIGHT },
	{ "size_exact" },
	{ "samples", "Samples", COLUMN_RIGHT },
	{ "code" },
	{ "init" },
	{},
};

static const struct table_column function_columns[] = {
	WEIGHT_COLUMNS("samples", "Self"),
	{ NULL, "Samples", COLUMN_RIGHT },
	{ "section", "Section", COLUMN_SHRINKS },
	{ "symbol", "Function", COLUMN_SHRINKS },
	{ "vma" },
	{},
};

static void put_sections(struct table *table, const struct load *load)
{
	for (size_t i = 0; i < load->object->sections.len; i++) {
		const struct section *section = &load->object->sections.at[i];
		u64 samples = load->by_section ? load->by_section[i].samples : 0;
		bool exact = section->flags & SECTION_SIZE_EXACT;

		if (table_is_text(table) && !samples && !(section->flags & SECTION_CODE))
			continue;
		table_row_style(table, samples ? STYLE_PLAIN : STYLE_FAINT);
		cell_text(table, section->name);
		cell_hex(table, section->address);
		if (table_is_text(table))
			cell_printf(table, "%s%s",
				    exact ? "" : "<= ", figure_count(section->size).text);
		else
			cell_number(table, section->size);
		cell_bool(table, exact);
		cell_count(table, samples);
		cell_bool(table, section->flags & SECTION_CODE);
		cell_bool(table, section->flags & SECTION_INIT);
	}
}

static void put_functions(struct table *table, const struct profile *profile,
			  const struct profile_event *event, const struct load *load)
{
	for (size_t i = 0; i < load->code.functions.len && i < HOTTEST; i++) {
		const struct function_weight *spot = &load->code.functions.at[i];
		const struct function *function = &profile->functions.at[spot->function];

		cells_weight(table, event, spot->weight);
		cell_count(table, spot->weight.samples);
		cell_name(table, function->section);
		cell_symbol(table, function);
		cell_function_vma(table, profile, function);
	}
}

static void put_load(struct table *table, const struct profile *profile,
		     const struct profile_event *event, const struct load *load)
{
	const struct object *object = load->object;
	const struct section *text = object_section_named(object, ".text");

	cells_weight(table, event, load->code.weight);
	cell_count(table, load->code.weight.samples);
	cell_object(table, load->binary);
	cell_address(table, object->base);
	if (text)
		cell_address(table, text->address);
	else
		cell_blank(table);
	cell_name(table, load->binary->build_id);
	cell_text(table, object->path);
	cell_fact(table, object->flags & OBJECT_FOUND_LOADED ? 0 : object->since_ns);
	cell_fact(table, load_unloaded_ns(load));
	cell_number(table, load->input - profile->inputs.at);
	cell_name(table, event->name);
	cell_list_begin(table, section_columns);
	put_sections(table, load);
	cell_list_end(table);
	cell_list_begin(table, function_columns);
	put_functions(table, profile, event, load);
	cell_list_end(table);
}

static const char *how_it_left(const struct object *object)
{
	if (object->flags & OBJECT_LOST_SIGHT)
		return "last seen";
	return object->flags & OBJECT_INIT_FAILED ? "init failed" : "unloaded";
}

static void describe_lifetime(struct output *output, const struct load *load, bool by_input)
{
	const struct object *object = load->object;
	AUTO_FREE char *came = NULL;
	AUTO_FREE char *went = NULL;

	if (object->flags & OBJECT_FOUND_LOADED)
		came = xstrdup("found already loaded");
	else
		came = xasprintf("loaded at %s s",
				 figure_moment(load->input, object->since_ns).text);
	if (object->until_ns)
		went = xasprintf(", %s at %s s", how_it_left(object),
				 figure_moment(load->input, object->until_ns).text);
	output_line(output, STYLE_PLAIN, "  %s%s%s%s", came, went ?: "", by_input ? " in " : "",
		    by_input ? load->input->capture->name : "");
}

static void describe_load(struct report *report, const struct profile_event *event,
			  const struct load *load)
{
	const struct section *text = object_section_named(load->object, ".text");
	struct output *output = report->output;
	u64 base = load->object->base;
	AUTO_TABLE sections = table_create(output, section_columns, 0);
	AUTO_TABLE functions = table_create(output, function_columns, 0);

	output_gap(output);
	output_line(output, STYLE_STRONG, "%s: %s", load->binary->label,
		    figure_things(load->code.weight.samples, "sample").text);
	describe_lifetime(output, load, report->profile->inputs.len > 1);
	output_line(output, STYLE_PLAIN, "  build ID %s", load->binary->build_id ?: "unknown");
	if (text && base && text->address > base)
		output_line(output, STYLE_PLAIN, "  .text starts 0x%llx bytes after the base",
			    text->address - base);
	table_indent(sections, 2);
	put_sections(sections, load);
	table_flush_apart(sections);
	table_indent(functions, 2);
	put_functions(functions, report->profile, event, load);
	table_flush_apart(functions);
	if (load->code.functions.len > HOTTEST)
		output_line(output, STYLE_FAINT, "  and %zu more; see --object %s",
			    load->code.functions.len - HOTTEST, load->binary->label);
}

static bool has_upper_bounds(const struct load *load)
{
	vec_for_each(section, &load->object->sections)
		if (section->flags & SECTION_CODE && !(section->flags & SECTION_SIZE_EXACT))
			return true;
	return false;
}

static int compare_loads(const void *left, const void *right)
{
	const struct load *a = left, *b = right;

	return weight_compare(a->code.weight, b->code.weight)	      ?:
		       text_compare(a->binary->name, b->binary->name) ?:
		       COMPARE(a->input, b->input)		      ?:
									COMPARE(a->object, b->object);
}

static bool load_shown(const struct report *report, const struct profile_event *event,
		       const struct load *load)
{
	return (load->code.weight.samples || report->filter.objects.len ||
		report_option(report, "all")) &&
	       report_shows(report, event, load->code.weight);
}

static void describe_loads(struct report *report, const struct profile_event *event,
			   const struct load_list *loads)
{
	size_t shown = 0;
	bool upper_bounds = false;

	vec_for_each(load, loads)
		if (load_shown(report, event, load)) {
			describe_load(report, event, load);
			upper_bounds |= has_upper_bounds(load);
			shown++;
		}
	if (!shown || upper_bounds)
		output_gap(report->output);
	if (upper_bounds)
		output_line(
			report->output, STYLE_FAINT, "%s %s",
			"<= marks an upper bound: the kernel keeps no section sizes, and no .ko",
			"with that build ID was found while recording.");
	if (!shown && !report->filter.limited)
		output_line(report->output, STYLE_PLAIN, "No module has samples%s.",
			    loads->len ? "; --all lists those that were loaded" : "");
}

static struct error *run_modules(struct report *report, const struct arguments *arguments)
{
	const struct profile *profile = report->profile;
	AUTO_TABLE table = table_create(report->output, load_columns, 0);

	vec_for_each(event, &profile->events) {
		CLEANUP(loads_free) struct load_list loads;
		size_t hidden = 0;

		loads_list(profile, &loads);
		loads_count_code(profile, event, &loads);
		vec_sort(&loads, compare_loads);
		heading_event(report, table, event);
		vec_for_each(load, &loads)
			if (load_shown(report, event, load))
				put_load(table, profile, event, load);
			else
				hidden += load->code.weight.samples != 0;
		footing_hidden(report, table, hidden);
		if (table_is_text(table))
			describe_loads(report, event, &loads);
	}
	return NULL;
}

VIEW(modules, .help = "each module load: base, true .text start, sections, hottest functions",
     .rank = 20, .options = VIEW_OPTIONS({ "all", 0, NULL, "also modules without samples" }),
     .run = run_modules);
