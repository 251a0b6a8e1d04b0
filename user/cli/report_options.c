// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <getopt.h>
#include <strings.h>

#include "base/text.h"
#include "cli/message.h"
#include "cli/report_call.h"
#include "profile/suggest.h"

#define PID_HIGHEST (1 << 22)
#define CPU_HIGHEST 65535
#define FIRST_LONG_CODE 256

#define DEFINE_TAKE(name, ...)                                                 \
	static struct error *take_##name(struct call *call, const char *value) \
	{                                                                      \
		struct filter *filter = &call->report.filter;                  \
                                                                               \
		return __VA_ARGS__;                                            \
	}

DEFINE_TAKE(object, word_list_add(&filter->objects, value))
DEFINE_TAKE(symbol, word_list_add(&filter->symbols, value))
DEFINE_TAKE(under, word_list_add(&filter->under, value))
DEFINE_TAKE(comm, word_list_add(&filter->comms, value))
DEFINE_TAKE(event, word_list_add(&filter->events, value))
DEFINE_TAKE(pid, parse_number_list(value, PID_HIGHEST, &filter->pids))
DEFINE_TAKE(tid, parse_number_list(value, PID_HIGHEST, &filter->tids))
DEFINE_TAKE(cpu, parse_number_list(value, CPU_HIGHEST, &filter->cpus))
DEFINE_TAKE(time, filter_set_time(filter, value))
DEFINE_TAKE(limit, filter_set_limit(filter, value))

static struct error *add_path(struct call *call, struct arguments *paths, const char *path)
{
	bool piped = !strcmp(path, "-");

	if (piped && call->piped)
		return error_new(EINVAL, "standard input can be read only once; name a file");
	call->piped |= piped;
	vec_push(paths, path);
	return NULL;
}

static struct error *take_input(struct call *call, const char *path)
{
	return add_path(call, &call->report.inputs, path);
}

static struct error *take_format(struct call *call, const char *value)
{
	static const struct {
		const char *name;
		enum format format;
	} formats[] = {
		{ "text", FORMAT_TEXT },
		{ "json", FORMAT_JSON },
		{ "jsonl", FORMAT_JSON },
		{ "csv", FORMAT_CSV },
	};

	array_for_each(known, formats)
		if (!strcasecmp(value, known->name)) {
			call->output.format = known->format;
			return NULL;
		}
	return error_new(EINVAL, "'%s' is not a format; choose text, json or csv", value);
}

static struct error *take_debug_dir(struct call *call, const char *path)
{
	vec_push(&call->report.debug_dirs, path);
	return NULL;
}

static struct error *take_no_pager(struct call *call, const char *value)
{
	call->no_pager = true;
	return NULL;
}

static struct error *take_help(struct call *call, const char *value)
{
	call->help = true;
	return NULL;
}

static struct error *take_version(struct call *call, const char *value)
{
	call->version = true;
	return NULL;
}

/* clang-format off */
const struct common_option common_options[] = {
	{ { "object", 0, "NAMES", "samples in these modules, programs or libraries" },
	  true, take_object, { "dso", "dsos" } },
	{ { "symbol", 0, "NAMES", "samples in these functions: probe, xfs:probe, probe@pci.c" },
	  true, take_symbol, { "symbols" } },
	{ { "under", 0, "NAMES", "samples with such an object or function anywhere on the stack" },
	  true, take_under },
	{ { "comm", 0, "NAMES", "tasks by name" }, true, take_comm, { "comms" } },
	{ { "pid", 0, "LIST", "processes" }, true, take_pid },
	{ { "tid", 0, "LIST", "threads" }, true, take_tid },
	{ { "cpu", 'C', "LIST", "CPUs, like 0,2-3" }, true, take_cpu },
	{ { "event", 'e', "NAMES", "events" }, true, take_event },
	{ { "time", 0, "A,B", "seconds since the start; either end may be left out" },
	  true, take_time },
	{ { "percent-limit", 0, "N", "leave out rows below N percent" }, true, take_limit },
	{ { "input", 'i', "FILE", "a capture (" DEFAULT_INPUT "), or - for a pipe; several are merged" },
	  false, take_input },
	{ { "format", 0, "FORMAT", "text, json (one row a line) or csv" }, false, take_format },
	{ { "debug-dir", 0, "DIR", "also look here for debug files, by build ID" },
	  false, take_debug_dir },
	{ { "no-pager", 0, NULL, "write straight to the terminal" },
	  false, take_no_pager, { "stdio" } },
	{ { "help", 'h', NULL, "show this and exit" }, false, take_help },
	{ { "version", 'V', NULL, "show the version and exit" }, false, take_version },
	{},
};
/* clang-format on */

/* One of the three is set. */
struct meaning {
	const struct common_option *common;
	const struct view *view;
	const struct view_option *own;
};

struct syntax {
	VEC(struct option) options; /* for getopt_long() */
	VEC(struct meaning) meanings; /* beside them */
	VEC(char) letters;
};

static void syntax_add(struct syntax *syntax, const struct view_option *option,
		       struct meaning meaning)
{
	int code = option->letter ?: FIRST_LONG_CODE + (int)syntax->options.len;

	vec_for_each(known, &syntax->options)
		if (!strcmp(known->name, option->name))
			return;
	vec_push(&syntax->options,
		 (struct option){ option->name, option->argument ? required_argument : no_argument,
				  NULL, code });
	vec_push(&syntax->meanings, meaning);
	if (option->letter)
		vec_push(&syntax->letters, option->letter);
	if (option->letter && option->argument)
		vec_push(&syntax->letters, ':');
}

static void syntax_build(struct syntax *syntax)
{
	struct view_list views = views_all();

	vec_push(&syntax->letters, ':');
	for (const struct common_option *common = common_options; common->take; common++) {
		struct view_option alias = { .argument = common->option.argument };

		syntax_add(syntax, &common->option, (struct meaning){ .common = common });
		for (size_t i = 0; (alias.name = common->aliases[i]); i++)
			syntax_add(syntax, &alias, (struct meaning){ .common = common });
	}
	vec_for_each(each, &views) {
		const struct view *view = *each;

		syntax_add(syntax, &(struct view_option){ view->name, 0, view->argument },
			   (struct meaning){ .view = view });
		for (const struct view_option *own = view->options; own && own->name; own++)
			syntax_add(syntax, own, (struct meaning){ .own = own });
	}
	vec_extend(&syntax->options, 1);
	vec_extend(&syntax->letters, 1);
}

static void syntax_free(struct syntax *syntax)
{
	vec_free(&syntax->options);
	vec_free(&syntax->meanings);
	vec_free(&syntax->letters);
}

static void take_view(struct call *call, const struct view *view, const char *argument)
{
	size_t index = 0;

	while (index < call->views.len && call->views.at[index].view != view)
		index++;
	if (index == call->views.len)
		vec_push(&call->views, (struct view_call){ view });
	if (argument)
		vec_push(&call->views.at[index].arguments, argument);
}

static struct error *take_option(struct call *call, const struct syntax *syntax, int code)
{
	const struct meaning *meaning = syntax->meanings.at;

	for (const struct option *option = syntax->options.at; option->val != code; option++)
		meaning++;
	if (meaning->common)
		return error_context(meaning->common->take(call, optarg), "--%s",
				     meaning->common->option.name);
	if (meaning->view)
		take_view(call, meaning->view, optarg);
	else
		vec_push(&call->report.options,
			 (struct option_value){ meaning->own->name, optarg ?: "" });
	return NULL;
}

/* What to do in place of an option of perf report, or NULL. */
static const char *remedy_for_perf_option(const char *name)
{
	static const struct {
		const char *names[3];
		const char *remedy;
	} habits[] = {
		{ { "--no-children", "--children" },
		  "leave it out: Self and Total are both shown" },
		{ { "-n", "--show-nr-samples" }, "leave it out: samples are shown" },
		{ { "-g", "--call-graph" }, "use --tree, --tree --bottom-up or --callers SYM" },
		{ { "-k", "--vmlinux", "--symfs" }, "use --debug-dir DIR" },
		{ { "-S" }, "use --symbol" },
		{ { "-d" }, "use --object" },
		{ { "-c" }, "use --comm" },
	};

	array_for_each(habit, habits)
		array_for_each(known, habit->names)
			if (*known && !strcmp(*known, name))
				return habit->remedy;
	return NULL;
}

static struct error *refuse_option(const struct syntax *syntax, int code, char **argv)
{
	const char *word = argv[optind - 1];
	AUTO_FREE char *name = xstrndup(word, strcspn(word, "="));
	CLEANUP(word_list_free) struct word_list spellings = {};
	struct suggestions near = { .word = name };
	const char letter[] = { '-', (char)optopt, '\0' };
	const char *typed = optopt > 0 && optopt < FIRST_LONG_CODE ? letter : name;
	const char *remedy = remedy_for_perf_option(typed);

	if (remedy)
		return error_new(EINVAL, "option '%s' is perf's; %s", typed, remedy);
	if (code == ':' || optopt || !text_has_prefix(word, "--"))
		return message_bad_option(code, argv);
	for (const struct option *option = syntax->options.at; option->name; option++) {
		vec_push(&spellings, xasprintf("--%s", option->name));
		suggestions_offer(&near, *vec_last(&spellings));
	}
	return suggestions_remedy(&near, error_new(EINVAL, "option '%s' is not known", name),
				  "see kprofx-report --help");
}

static struct error *take_word(struct call *call, const char *word)
{
	vec_for_each(named, &call->views)
		if (named->view->flags & VIEW_TAKES_WORDS) {
			vec_push(&named->arguments, word);
			return NULL;
		}
	return take_input(call, word);
}

static bool view_has_option(const struct view *view, const char *name)
{
	for (const struct view_option *own = view->options; own && own->name; own++)
		if (!strcmp(own->name, name))
			return true;
	return false;
}

static const struct view *first_view_with(const char *option)
{
	struct view_list views = views_all();
	size_t index = 0;

	while (!view_has_option(views.at[index], option))
		index++;
	return views.at[index];
}

static struct error *check_own_option(const struct call *call, const char *name)
{
	vec_for_each(named, &call->views)
		if (view_has_option(named->view, name))
			return NULL;
	return error_new(EINVAL, "--%s does not go with --%s; use it with --%s", name,
			 call->views.at[0].view->name, first_view_with(name)->name);
}

static struct error *check_format(const struct call *call)
{
	vec_for_each(named, &call->views)
		if (call->output.format == FORMAT_TEXT || !(named->view->flags & VIEW_EXPORTS))
			return NULL;
	return error_new(EINVAL, "--%s has a format of its own; leave out --format, or use --tree",
			 call->views.at[0].view->name);
}

static struct error *check_call(const struct call *call)
{
	TRY(check_format(call));
	vec_for_each(option, &call->report.options)
		TRY(check_own_option(call, option->name));
	vec_for_each(named, &call->views) {
		const struct view *view = named->view;

		if (view->flags & VIEW_LIVE && call->views.len > 1)
			return error_new(EINVAL,
					 "--%s takes the whole terminal; name no other view",
					 view->name);
		if (view->check)
			TRY(view->check(&call->report, &named->arguments));
	}
	return NULL;
}

static struct view_call *find_diff(const struct call *call)
{
	vec_for_each(named, &call->views)
		if (!strcmp(named->view->name, "diff"))
			return named;
	return NULL;
}

/* A shell pattern after --diff names several runs, but "--diff OLD NEW" names both sides. */
static struct error *take_words_after_base(struct call *call, const struct arguments *words)
{
	if (!call->report.inputs.len && words->len == 1)
		return take_input(call, words->at[0]);
	if (!call->report.inputs.len && words->len)
		return error_new(EINVAL, "it is not clear which side %s is on; %s", words->at[0],
				 "put -i before the first of the new captures");
	vec_for_each(word, words)
		vec_push(&find_diff(call)->arguments, *word);
	return NULL;
}

/* Another view that compares takes the place of --diff's own table, unless that is asked for. */
static struct error *take_bases(struct call *call)
{
	struct view_call *diff = find_diff(call);
	bool replaced = false;

	if (!diff)
		return NULL;
	vec_for_each(path, &diff->arguments)
		TRY(add_path(call, &call->report.bases, *path));
	vec_for_each(named, &call->views)
		replaced |= named != diff && named->view->flags & VIEW_COMPARES;
	vec_for_each(option, &call->report.options)
		replaced &= !view_has_option(diff->view, option->name);
	if (replaced) {
		vec_free(&diff->arguments);
		vec_splice(&call->views, diff - call->views.at, 1, 0);
	}
	return NULL;
}

struct error *call_parse(struct call *call, int argc, char **argv)
{
	CLEANUP(syntax_free) struct syntax syntax = {};
	CLEANUP(vec_free) struct arguments after_base = {};
	int code;

	syntax_build(&syntax);
	while ((code = getopt_long(argc, argv, syntax.letters.at, syntax.options.at, NULL)) != -1) {
		if (code == '?' || code == ':')
			return refuse_option(&syntax, code, argv);
		TRY(take_option(call, &syntax, code));
		if (find_diff(call) && *vec_last(&find_diff(call)->arguments) == optarg)
			while (optind < argc && argv[optind][0] != '-')
				vec_push(&after_base, argv[optind++]);
	}
	if (call->help || call->version)
		return NULL;
	while (optind < argc)
		TRY(take_word(call, argv[optind++]));
	TRY(take_words_after_base(call, &after_base));
	TRY(take_bases(call));
	if (!call->report.inputs.len)
		vec_push(&call->report.inputs, DEFAULT_INPUT);
	if (!call->views.len)
		take_view(call, views_all().at[0], NULL);
	return check_call(call);
}

void call_free(struct call *call)
{
	vec_for_each(named, &call->views)
		vec_free(&named->arguments);
	vec_free(&call->views);
	report_free(&call->report);
}
