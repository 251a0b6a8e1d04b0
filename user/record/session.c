// SPDX-License-Identifier: GPL-2.0
#include "record/session.h"

#include <errno.h>
#include <sys/resource.h>

#include "base/intern.h"
#include "record/events.h"
#include "record/sideband.h"
#include "record/sink.h"
#include "record/target.h"
#include "record/waiter.h"

/* With the sink's flushes, this keeps what a killed recorder loses under a second. */
#define DRAIN_NS (200 * NSEC_PER_MSEC)

#define RING_SIZE_SMALL (512 << 10)
#define RING_SIZE_LARGE (8 << 20)
#define USUAL_SAMPLE_SIZE 200

const char *const call_graph_names[] = {
	[CALL_GRAPH_NONE] = "none",
	[CALL_GRAPH_KERNEL] = "kernel",
	[CALL_GRAPH_FP] = "fp",
	[CALL_GRAPH_DWARF] = "dwarf",
};

struct session {
	struct session_options *options;
	struct workload workload;
	struct waiter waiter;
	struct sideband *sideband;
	struct sampler *sampler;
	struct batch batch;
	struct intern warnings; /* that the user has seen */
	struct sink sink;
};

static struct error *sampler_open(struct session *session)
{
	CLEANUP(error_free_p) struct error *no_module = NULL;
	struct error *no_perf;

	if (session->options->sampler == SAMPLER_PERF)
		return perf_sampler_open(session->sideband, &session->sampler);
	no_module = module_sampler_open(session->sideband, &session->sampler);
	/* A module of another version is there to be used, and only the user can put that right. */
	if (!no_module || session->options->sampler == SAMPLER_MODULE ||
	    no_module->code == EPROTONOSUPPORT)
		return steal(no_module);

	no_perf = perf_sampler_open(session->sideband, &session->sampler);
	if (error_discard(no_perf))
		return steal(no_module);
	batch_warn(&session->batch,
		   "using the perf sampler, which cannot name a module's init code: %s",
		   no_module->message);
	return NULL;
}

/* Half a second's worth, as far as the rate is known beforehand. */
static u64 ring_size_for(const struct sampling *sampling)
{
	u64 sample_size = USUAL_SAMPLE_SIZE, size = RING_SIZE_SMALL, hz = 0;

	if (sampling->call_graph == CALL_GRAPH_DWARF)
		sample_size += sampling->stack_copy_size;
	vec_for_each(event, &sampling->events)
		hz = max(hz, event->frequency		  ?:
				     event_is_time(event) ? NSEC_PER_SEC / event->period :
							    10000);
	while (size < RING_SIZE_LARGE && size / sample_size < hz / 2)
		size *= 2;
	return size;
}

static struct error *sampler_start_as_asked(struct session *session)
{
	struct session_options *options = session->options;
	struct sampling *sampling = &options->sampling;

	vec_for_each(event, &sampling->events) {
		if (!event->frequency && !event->period) {
			event->frequency = options->frequency;
			event->period = options->period;
		}
	}
	sampling->ring_size = sampling->ring_size ?: ring_size_for(sampling);
	return session->sampler->ops->start(session->sampler, sampling);
}

static struct error *sampler_start(struct session *session)
{
	struct event_specs *events = &session->options->sampling.events;
	struct error *error;

	if (events->len)
		return sampler_start_as_asked(session);
	TRY(events_parse("cycles", events));
	error = sampler_start_as_asked(session);
	if (!error || error->code != EOPNOTSUPP)
		return error;
	error_free(error);
	events_free(events);
	TRY(events_parse("cpu-clock", events));
	return sampler_start_as_asked(session);
}

static void warnings_show(struct session *session)
{
	batch_for_each(input, &session->batch) {
		size_t seen = session->warnings.items.len;
		const char *text = (const char *)input->body;

		if (input->kind == INPUT_WARNING && intern_string(&session->warnings, text) > seen)
			session->options->warn(text);
	}
}

static struct error *session_drain(struct session *session, bool last)
{
	u64 watermark_ns;

	/* The watermark comes first, so the task events of all samples before it are in their rings. */
	TRY(session->sampler->ops->drain(session->sampler, &session->batch, &watermark_ns));
	TRY(sideband_drain(session->sideband, &session->batch));
	if (session->options->warn)
		warnings_show(session);
	sink_push(&session->sink, &session->batch, last ? ~0ULL : watermark_ns);
	return NULL;
}

/* Each sampled thread may need a descriptor on each CPU, and each sampled program another. */
static void open_files_allow_many(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

/* Nothing here runs the command or touches an earlier capture. */
static struct error *session_prepare(struct session *session)
{
	struct session_options *options = session->options;
	struct target *target = &options->sampling.target;
	u64 start_ns;

	TRY(target_resolve(target));
	if (options->command[0])
		TRY(workload_prepare(&session->workload, options->command,
				     output_is_stdout(options->output)));
	TRY(waiter_open(&session->waiter, &session->workload, &target->pids));
	if (options->command[0] && !options->all_cpus && !target->cpus.len && !target->pids.len)
		target_set_command(target, session->workload.pid);
	open_files_allow_many();

	session->sideband = sideband_create();
	TRY(sampler_open(session));
	TRY(sink_open(&session->sink, options));
	TRY(sideband_start(session->sideband, target, session->sampler, &session->batch));
	start_ns = session->sampler->ops->now(session->sampler);
	TRY(sampler_start(session));
	waiter_add_doorbell(&session->waiter, session->sampler->doorbell);
	waiter_add_doorbell(&session->waiter, sideband_doorbell(session->sideband));
	return sink_begin(&session->sink, session->sampler, start_ns);
}

static struct error *session_record(struct session *session, struct totals *totals)
{
	const struct session_options *options = session->options;
	u64 end_ns;

	if (session->workload.pid)
		TRY(workload_start(&session->workload));
	TRY(sink_publish(&session->sink));
	waiter_start(&session->waiter, options->duration_ns);
	do {
		TRY(sink_rotate_if_due(&session->sink));
		TRY(session_drain(session, false));
		if (!pipeline_progress(session->sink.pipeline, totals))
			break;
		if (options->progress)
			options->progress(totals, waiter_elapsed_ns(&session->waiter));
	} while (waiter_wait(&session->waiter, DRAIN_NS));

	TRY(session->sampler->ops->stop(session->sampler));
	end_ns = session->sampler->ops->now(session->sampler);
	TRY(session_drain(session, true));
	return sink_end(&session->sink, end_ns, totals);
}

/* Returns the command's status. */
static int session_close(struct session *session)
{
	sink_close(&session->sink);
	if (session->sampler)
		session->sampler->ops->close(session->sampler);
	if (session->sideband)
		sideband_destroy(session->sideband);
	vec_free(&session->batch);
	intern_free(&session->warnings);
	workload_cancel(&session->workload);
	return waiter_close(&session->waiter);
}

struct error *session_run(struct session_options *options, struct session_result *result)
{
	struct session session = { .options = options };
	struct error *error =
		session_prepare(&session) ?: session_record(&session, &result->totals);

	result->status = session_close(&session);
	return error;
}
