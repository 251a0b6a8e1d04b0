// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/report_call.h"
#include "profile/source.h"
#include "view/diff.h"

/* The flags that every one of the views has, and those that any has. */
static u32 flags_of_all(const struct call *call)
{
	u32 flags = UINT32_MAX;

	vec_for_each(named, &call->views)
		flags &= named->view->flags;
	return flags;
}

static u32 flags_of_any(const struct call *call)
{
	u32 flags = 0;

	vec_for_each(named, &call->views)
		flags |= named->view->flags;
	return flags;
}

static struct error *load_inputs(struct call *call)
{
	struct report *report = &call->report;

	TRY(report_load(report, &report->inputs, &report->profile));
	if (report->bases.len) {
		TRY(comparison_open(report));
		if (!(flags_of_all(call) & VIEW_COMPARES))
			report_note_merging(report, report->profile);
		comparison_note_caveats(report);
		return NULL;
	}
	if (!(flags_of_all(call) & VIEW_CHECKS_FILTER))
		TRY(filter_check(report->profile));
	report_note_caveats(report, report->profile);
	return NULL;
}

static struct error *run_views(struct call *call)
{
	struct report *report = &call->report;
	struct output *output = &call->output;

	TRY(sources_create(report->debug_dirs.at, report->debug_dirs.len, &report->sources));
	if (!(flags_of_any(call) & VIEW_LIVE))
		TRY(load_inputs(call));
	vec_for_each(named, &call->views) {
		output->view = call->views.len > 1 ? named->view->name : NULL;
		if (output->view && !(named->view->flags & VIEW_EXPORTS) &&
		    output->format == FORMAT_TEXT) {
			output_gap(output);
			output_line(output, STYLE_STRONG, "== %s ==", output->view);
		}
		TRY(named->view->run(report, &named->arguments));
	}
	return NULL;
}

static struct error *run(struct call *call)
{
	struct output *output = &call->output;
	struct error *error;

	terminal_prepare(output, !call->no_pager && !(flags_of_any(call) & VIEW_LIVE));
	call->report.shows_progress = !(flags_of_any(call) & VIEW_LIVE);
	call->report.notes_inline =
		output->format == FORMAT_TEXT && !(flags_of_any(call) & (VIEW_EXPORTS | VIEW_LIVE));
	error = run_views(call);
	if (!error)
		return output_close(output);
	/* The error should be all there is to read, unless part of the report is out already. */
	if (!output->flushed)
		output->pending.len = 0;
	error_free(output_close(output));
	return error;
}

int main(int argc, char **argv)
{
	CLEANUP(call_free)
	struct call call = {
		.report = { .output = &call.output, .open = input_open },
		.output = { .fd = STDOUT_FILENO },
	};
	struct error *error = call_parse(&call, argc, argv);

	if (error)
		return message_fail(error, EXIT_USAGE);
	if (call.help) {
		help_print();
		return EXIT_SUCCESS;
	}
	if (call.version) {
		puts("kprofx-report " KPROFX_VERSION);
		return EXIT_SUCCESS;
	}
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* Even gmtime() heeds a zone that counts leap seconds. */
	setenv("TZ", "UTC0", true);
	error = run(&call);
	if (error)
		return message_fail(error, EXIT_FAILURE);
	vec_for_each(note, &call.report.notes)
		message_print("%s", *note);
	return call.report.status;
}
