// SPDX-License-Identifier: GPL-2.0
#include "cli/report_call.h"

#define HELP_COLUMN 26

static void print_option(const struct view_option *option, int indent)
{
	int used = printf("%*s", indent, "");

	if (option->letter)
		used += printf("-%c, ", option->letter);
	used += printf("--%s", option->name);
	if (option->argument)
		used += printf(" %s", option->argument);
	printf("%*s%s\n", max(HELP_COLUMN - used, 2), "", option->help);
}

static void print_common(const char *heading, bool filters)
{
	printf("\n%s\n", heading);
	for (const struct common_option *common = common_options; common->take; common++)
		if (common->is_filter == filters)
			print_option(&common->option, 2);
}

void help_print(void)
{
	struct view_list views = views_all();

	puts("Usage: kprofx-report [-i FILE|-]... [VIEW]... [FILTER]... [--format=text|json|csv]\n"
	     "Shows where the time went in captures from kprofx-rec.\n"
	     "\n"
	     "Views (name as many as you like):");
	vec_for_each(each, &views) {
		const struct view *view = *each;

		print_option(&(struct view_option){ view->name, 0, view->argument, view->help }, 2);
		for (const struct view_option *own = view->options; own && own->name; own++)
			print_option(own, 4);
	}
	print_common("Filters (lists have commas; names may have * and ?):", true);
	print_common("Options:", false);
	puts("\n"
	     "Examples:\n"
	     "  kprofx-report                         the hottest functions in " DEFAULT_INPUT "\n"
	     "  kprofx-report --modules --loads       time per module, and what each init did\n"
	     "  kprofx-report --under xfs             xfs with the kernel code that it calls\n"
	     "  kprofx-report --callers xfs:xfs_log_force\n"
	     "  kprofx-report -s comm,object --time 1.5,3\n"
	     "  kprofx-report --samples --format=json | jq -r .symbol\n"
	     "  kprofx-rec -o - -- make | kprofx-report -i -");
}
