// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "base/text.h"
#include "profile/owners.h"
#include "symbols/demangle.h"
#include "unwind/cfi_files.h"
#include "view/source_cells.h"

static const struct table_column columns[] = {
	{ "query" },	    { "address" }, { "object" },   { "build_id" }, { "section" },
	{ "symbol" },	    { "offset" },  { "vma" },	   SOURCE_COLUMNS, { "rule" },
	{ "rule_section" }, { "pid" },	   { "since_ns" }, { "until_ns" }, {},
};

struct resolver {
	struct report *report;
	struct table *table;
	struct map rules; /* struct cfi_files, by struct build */
};

/* All that is shown of one owner. */
struct answer {
	const struct owner *owner;
	const struct binary *binary;
	const struct section *section;
	struct owner_symbol symbol;
	const char *name; /* the symbol's, demangled */
	bool has_vma;
	u64 vma;
	const struct source_frame *frame;
	const char *rule, *rule_section;
	u32 pid;
};

static void resolver_end(struct resolver *resolver)
{
	map_for_each(entry, &resolver->rules) {
		cfi_source_end(&((struct cfi_files *)entry->pointer)->source);
		free(entry->pointer);
	}
	map_free(&resolver->rules);
	table_destroy_p(&resolver->table);
}

/* To be freed, or NULL. */
static struct rule *rule_at(struct resolver *resolver, const struct code_place *place)
{
	struct build *build = source_build(resolver->report->sources, place);
	struct elf_file *file =
		build && build_any_file(build) ? build_binary(build) ?: build_debug(build) : NULL;
	struct map_entry *entry;
	u64 address;

	if (!file || !source_file_address(build, file, place, &address))
		return NULL;
	entry = map_insert(&resolver->rules, (uintptr_t)build);
	if (!entry->pointer) {
		entry->pointer = xcalloc(1, sizeof(struct cfi_files));
		cfi_files_begin(entry->pointer, file,
				build_debug(build) == file ? NULL : build_debug(build));
	}
	return cfi_rule_at(&((struct cfi_files *)entry->pointer)->source, address);
}

static u32 owner_pid(const struct owner *owner)
{
	if (owner->processes == 1)
		vec_for_each(thread, &owner->place.capture->threads)
			if (thread->process == owner->mapping->process)
				return thread->pid;
	return PID_NONE;
}

static struct answer answer_for(struct resolver *resolver, const struct owner *owner)
{
	struct profile *profile = resolver->report->profile;
	struct sources *sources = resolver->report->sources;
	AUTO_FREE struct rule *rule = rule_at(resolver, &owner->place);
	AUTO_FREE char *rule_text = rule ? rule_format(rule) : NULL;
	struct answer answer = {
		.owner = owner,
		.binary = &profile->binaries.at[owner->input->binary_of[owner->place.object]],
		.section = object_section_at(owner_object(owner), owner->place.address),
		.symbol = owner_symbol(sources, owner),
		.frame = source_at(sources, &owner->place),
		.rule = profile_string(profile, rule_text),
		.rule_section = rule ? rule_section_name(rule) : NULL,
		.pid = owner_pid(owner),
	};
	AUTO_FREE char *readable =
		answer.symbol.name ? symbol_demangle(answer.symbol.name, false) : NULL;

	answer.name = profile_string(profile, readable ?: answer.symbol.name);
	answer.has_vma = owner_vma(sources, owner, &answer.vma);
	return answer;
}

static void cell_hex_if(struct table *table, bool known, u64 value)
{
	if (known)
		cell_hex(table, value);
	else
		cell_null(table);
}

static void put_row(struct resolver *resolver, const struct address_query *query,
		    const struct answer *answer)
{
	struct table *table = resolver->table;

	cell_text(table, query->text);
	cell_address(table, answer->owner->ip);
	cell_name(table, answer->binary->name);
	cell_name(table, answer->binary->build_id);
	cell_name(table, answer->section ? answer->section->name : NULL);
	cell_name(table, answer->name);
	cell_hex_if(table, answer->name, answer->symbol.offset);
	cell_hex_if(table, answer->has_vma, answer->vma);
	cells_source(table, resolver->report->profile, answer->frame);
	cell_name(table, answer->rule);
	cell_name(table, answer->rule_section);
	cell_id(table, answer->pid);
	cell_fact(table, answer->owner->since_ns);
	cell_fact(table, answer->owner->until_ns);
}

static void print_when(struct output *output, const struct answer *answer)
{
	const struct owner *owner = answer->owner;
	struct figure since = figure_moment(owner->input, owner->since_ns);

	if (owner->processes > 1)
		output_line(output, STYLE_PLAIN, "    mapped   in %u processes", owner->processes);
	else if (answer->pid != PID_NONE)
		output_line(output, STYLE_PLAIN, "    mapped   in process %u", answer->pid);
	else if (owner->since_ns && owner->until_ns)
		output_line(output, STYLE_PLAIN, "    present  from %s s to %s s", since.text,
			    figure_moment(owner->input, owner->until_ns).text);
	else if (owner->until_ns)
		output_line(output, STYLE_PLAIN, "    present  until %s s",
			    figure_moment(owner->input, owner->until_ns).text);
	else if (owner->since_ns && !owner->mapping)
		output_line(output, STYLE_PLAIN, "    present  from %s s on", since.text);
}

static void print_answer(struct resolver *resolver, const struct answer *answer)
{
	struct output *output = resolver->report->output;
	const char *object = answer->binary->label ?: "[unknown]";
	const char *section = answer->section ? answer->section->name : NULL;

	if (answer->name)
		output_line(output, binary_style(answer->binary), "  %s  %s+0x%llx/0x%llx", object,
			    answer->name, answer->symbol.offset, answer->symbol.size);
	else
		output_line(output, binary_style(answer->binary), "  %s  (no known function)",
			    object);
	if (answer->owner->ip)
		output_line(output, STYLE_PLAIN, "    address  0x%llx", answer->owner->ip);
	if (answer->has_vma)
		output_line(output, STYLE_PLAIN, "    vma      0x%llx%s%s", answer->vma,
			    section ? " in " : "", section ?: "");
	else if (section)
		output_line(output, STYLE_PLAIN, "    section  %s+0x%llx", section,
			    answer->owner->place.address - answer->section->address);
	print_when(output, answer);
	for (const struct source_frame *frame = answer->frame; frame; frame = frame->caller)
		output_line(output, STYLE_PLAIN, "    %-7s  %s:%u in %s",
			    frame == answer->frame ? "line" : "inlined", frame->file ?: "?",
			    frame->line,
			    source_frame_function(resolver->report->profile, frame) ?:
				    answer->name				    ?:
										      "?");
	if (answer->rule)
		output_line(output, STYLE_PLAIN, "    frame    %s (from %s)", answer->rule,
			    answer->rule_section);
}

static void put_owner(struct resolver *resolver, const struct address_query *query,
		      const struct owner *owner)
{
	struct report *report = resolver->report;
	struct answer answer = answer_for(resolver, owner);
	const char *complaint = source_complaint(report->sources, &owner->place);

	if (table_is_text(resolver->table))
		print_answer(resolver, &answer);
	else
		put_row(resolver, query, &answer);
	if (complaint)
		report_note(report, "%s", complaint);
	/* The kernel's figure includes padding, so it may be larger, but hardly smaller. */
	if (query->size && answer.symbol.size_exact && query->size < answer.symbol.size &&
	    query->number == answer.symbol.offset)
		report_note(report, "%s is 0x%llx bytes long here, so '%s' may be of another build",
			    answer.name, answer.symbol.size, query->text);
}

static void put_no_owner(struct resolver *resolver, const struct address_query *query)
{
	struct report *report = resolver->report;
	const struct owner nobody = { .ip = query->name || query->object ? 0 : query->number };

	if (table_is_text(resolver->table))
		output_line(report->output, STYLE_FAINT,
			    "  unknown: nothing in the capture was there%s",
			    report->filter.timed ? " at that time" : "");
	else
		put_row(resolver, query,
			&(struct answer){ &nobody, report->profile->binaries.at, .pid = PID_NONE });
}

static struct error *resolve(struct resolver *resolver, const struct address_query *query)
{
	struct report *report = resolver->report;
	CLEANUP(vec_free) struct owners owners = {};

	TRY(owners_find(report->profile, report->sources, query, &owners));
	if (table_is_text(resolver->table)) {
		output_gap(report->output);
		output_line(report->output, STYLE_STRONG, "%s%s%s", query->text,
			    owners.len > 1 ? ": " : "",
			    owners.len > 1 ? figure_things(owners.len, "owner").text : "");
	}
	vec_for_each(owner, &owners)
		put_owner(resolver, query, owner);
	if (!owners.len)
		put_no_owner(resolver, query);
	return NULL;
}

static void read_lines(FILE *input, struct address_queries *queries)
{
	AUTO_FREE char *line = NULL;
	size_t room;

	while (getline(&line, &room, input) > 0)
		address_queries_add(queries, line);
}

static bool wants_standard_input(const struct arguments *arguments)
{
	vec_for_each(argument, arguments)
		if (!strcmp(*argument, "-"))
			return true;
	return !arguments->len;
}

static void read_queries(const struct arguments *arguments, struct address_queries *queries)
{
	for (size_t i = 0; i < arguments->len; i++) {
		const char *next = i + 1 < arguments->len ? arguments->at[i + 1] : "";
		/* Without quotes, "probe+0x1c/0x80 [xfs]" comes as two words. */
		bool has_module = text_has_prefix(next, "[") && !strpbrk(next, "< ");
		AUTO_FREE char *text = xasprintf("%s %s", arguments->at[i], has_module ? next : "");

		if (strcmp(arguments->at[i], "-") != 0)
			address_queries_add(queries, text);
		i += has_module;
	}
	if (wants_standard_input(arguments))
		read_lines(stdin, queries);
}

static struct error *check_resolve(const struct report *report, const struct arguments *arguments)
{
	vec_for_each(path, &report->inputs)
		if (!strcmp(*path, "-") && wants_standard_input(arguments))
			return error_new(
				EINVAL,
				"standard input cannot hold both the capture and the addresses; give the addresses as arguments");
	return NULL;
}

static struct error *run_resolve(struct report *report, const struct arguments *arguments)
{
	CLEANUP(address_queries_free) struct address_queries queries = {};
	CLEANUP(resolver_end) struct resolver resolver = { report };

	read_queries(arguments, &queries);
	if (!queries.list.len)
		return error_new(
			EINVAL,
			"no address to resolve; give one such as 0xffffffffc0a01234 or 'probe+0x1c/0x80 [xfs]'");
	resolver.table = table_create(report->output, columns, 0);
	vec_for_each(query, &queries.list) {
		struct error *error = resolve(&resolver, query);

		if (error && queries.list.len == 1)
			return error;
		/* One stray line in a pasted trace must not cost the others. */
		if (error) {
			report_note(report, "%s", error->message);
			report->status = EXIT_FAILURE;
			error_free(error);
		}
	}
	return NULL;
}

VIEW(resolve, .help = "what each ADDR that follows, or each line of standard input, is",
     .rank = 120, .flags = VIEW_TAKES_WORDS, .check = check_resolve, .run = run_resolve);
