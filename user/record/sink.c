// SPDX-License-Identifier: GPL-2.0
#include "record/sink.h"

#include <time.h>

#include "base/text.h"
#include "record/events.h"
#include "record/machine.h"
#include "record/series.h"

#define FLUSH_NS (500 * NSEC_PER_MSEC)
/* How long a rotation waits for ingest to be idle, so as not to hold up the drain. */
#define ROTATE_PATIENCE_NS NSEC_PER_SEC

static struct error *next_file_open(struct sink *sink)
{
	const struct session_options *options = sink->options;

	free(sink->path);
	sink->path = options->rotate_ns ? series_path(options->output, ++sink->number) :
					  xstrdup(options->output);
	return output_open(&sink->output, sink->path);
}

struct error *sink_open(struct sink *sink, const struct session_options *options)
{
	sink->options = options;
	sink->number = options->rotate_ns ? series_highest(options->output) : 0;
	machine_describe(&sink->recording, &sink->strings);
	return next_file_open(sink);
}

static void header_write(struct sink *sink, u64 start_ns)
{
	u64 since_start_ns = sink->sampler->ops->now(sink->sampler) - start_ns;
	struct timespec wall;

	clock_gettime(CLOCK_REALTIME, &wall);
	sink->recording.start_ns = start_ns;
	sink->recording.start_unix_ns = wall.tv_sec * NSEC_PER_SEC + wall.tv_nsec - since_start_ns;
	writer_define(sink->writer, RECORD_RECORDING, &sink->recording);
	vec_for_each(event, &sink->counted)
		writer_define(sink->writer, RECORD_EVENT,
			      &(struct event){ event->name, event->flags, event->frequency,
					       event->period });
}

static struct error *pipeline_resume(struct sink *sink)
{
	/* Somebody may be watching the other end of a pipe. */
	u64 flush_ns = output_is_stdout(sink->path) ? 0 : FLUSH_NS;

	/* A full disk shows now, while an earlier capture still has its name. */
	TRY(output_explain(&sink->output, writer_flush(sink->writer)));
	return pipeline_start(sink->ingest, sink->writer, flush_ns, &sink->pipeline);
}

struct error *sink_begin(struct sink *sink, struct sampler *sampler, u64 start_ns)
{
	const struct session_options *options = sink->options;
	struct recording *recording = &sink->recording;
	AUTO_FREE char *command_line = text_quote_command(options->argv);
	struct ingest_options ingest = {
		.arch = arch_host(),
		.kernel_release = recording->kernel,
		.kernel = sampler->kernel,
		.live = true,
		.user_callers = options->sampling.call_graph >= CALL_GRAPH_FP,
		.debug_dirs = options->debug_dirs,
		.command = options->command,
	};

	recording->command = arena_strdup(&sink->strings, command_line);
	recording->sampler = sampler->name;
	recording->call_graph = call_graph_names[options->sampling.call_graph];
	recording->recorder_version = KPROFX_VERSION;
	recording->module_version = sampler->module_version;
	vec_for_each(spec, &options->sampling.events)
		vec_push(&sink->counted,
			 (struct event){ spec->name, event_is_time(spec) ? EVENT_IS_TIME : 0,
					 spec->frequency, spec->period });

	sink->sampler = sampler;
	sink->rotate_at_ns = start_ns + options->rotate_ns;
	sink->writer = writer_create(sink->output.fd);
	header_write(sink, start_ns);
	TRY(ingest_create(&ingest, sink->writer, &sink->ingest));
	return pipeline_resume(sink);
}

struct error *sink_publish(struct sink *sink)
{
	u64 keep = sink->options->keep;

	TRY(output_publish(&sink->output));
	if (keep && sink->number > keep)
		series_remove_until(sink->options->output, sink->number - keep);
	return NULL;
}

void sink_push(struct sink *sink, struct batch *batch, u64 watermark_ns)
{
	sink->watermark_ns = watermark_ns;
	pipeline_push(sink->pipeline, batch, watermark_ns);
}

/* Each capture gets its own share of the counter. */
static void count_write(struct sink *sink, size_t index)
{
	struct event *before = &sink->counted.at[index], share = *before, now = {};

	if (error_discard(sink->sampler->ops->count(sink->sampler, index, &now)))
		return;
	share.flags |= EVENT_COUNTED;
	share.count = now.count - before->count;
	share.enabled_ns = now.enabled_ns - before->enabled_ns;
	share.running_ns = now.running_ns - before->running_ns;
	writer_redefine(sink->writer, RECORD_EVENT, index + 1, &share);
	before->count = now.count;
	before->enabled_ns = now.enabled_ns;
	before->running_ns = now.running_ns;
}

static struct error *capture_finish(struct sink *sink, u64 end_ns)
{
	pipeline_finish(steal(sink->pipeline));
	for (size_t i = 0; i < sink->counted.len; i++)
		count_write(sink, i);
	TRY(output_explain(&sink->output, writer_finish(sink->writer, end_ns)));
	return output_close(&sink->output);
}

struct error *sink_rotate_if_due(struct sink *sink)
{
	u64 now_ns = sink->watermark_ns, every_ns = sink->options->rotate_ns;

	if (!every_ns || now_ns < sink->rotate_at_ns)
		return NULL;
	if (!pipeline_is_idle(sink->pipeline) && now_ns - sink->rotate_at_ns < ROTATE_PATIENCE_NS)
		return NULL;
	sink->rotate_at_ns += ALIGN_UP(now_ns + 1 - sink->rotate_at_ns, every_ns);

	/* Samples from the watermark on wait in ingest, and so go to the next capture. */
	TRY(capture_finish(sink, now_ns));
	TRY(next_file_open(sink));
	writer_restart(sink->writer, sink->output.fd);
	header_write(sink, now_ns);
	ingest_restart(sink->ingest, now_ns);
	TRY(pipeline_resume(sink));
	return sink_publish(sink);
}

struct error *sink_end(struct sink *sink, u64 end_ns, struct totals *totals)
{
	TRY(capture_finish(sink, end_ns));
	*totals = totals_of(sink->ingest, sink->writer);
	return NULL;
}

void sink_close(struct sink *sink)
{
	if (sink->pipeline) {
		pipeline_finish(sink->pipeline);
		error_discard(writer_flush(sink->writer));
	}
	if (sink->ingest)
		ingest_destroy(sink->ingest);
	if (sink->writer)
		writer_destroy(sink->writer);
	if (sink->path)
		error_discard(output_close(&sink->output));
	free(sink->path);
	vec_free(&sink->counted);
	arena_free(&sink->strings);
}
