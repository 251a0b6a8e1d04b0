// SPDX-License-Identifier: GPL-2.0
#include "record/perf_convert.h"

#include "base/text.h"
#include "record/events.h"
#include "record/perf_input.h"
#include "record/perf_kernel.h"
#include "record/perf_losses.h"

struct conversion {
	struct perf_file *file;
	struct perf_survey survey;
	struct writer *writer;
	struct ingest *ingest;
	const struct abi *abi;
	VEC(u32) event_ids; /* in the capture; 0 for events that take no samples */
	struct perf_interrupts interrupts;
	bool sees_all_text;

	struct batch batch;
	size_t slab, slab_bytes;
	u64 watermark_ns;
};

static void conversion_free(struct conversion *conversion)
{
	perf_survey_free(&conversion->survey);
	vec_free(&conversion->event_ids);
	vec_free(&conversion->batch);
	perf_interrupts_free(&conversion->interrupts);
}

static const char *call_graph_of(const struct perf_file *file)
{
	const char *name = "none";

	vec_for_each(event, &file->events) {
		if (event->attr.sample_type & PERF_SAMPLE_STACK_USER)
			return "dwarf";
		if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
			name = event->attr.exclude_callchain_user ? "kernel" : "fp";
	}
	return name;
}

static void define_recording(struct conversion *conversion)
{
	const struct perf_machine *machine = &conversion->file->machine;
	AUTO_FREE char *command =
		machine->command.len ? text_quote_command(machine->command.at) : NULL;
	AUTO_FREE char *version =
		machine->perf_version ? xasprintf("perf %s", machine->perf_version) : NULL;
	/* On x86 and s390 the ID begins "VENDOR,". */
	const char *comma = machine->cpu_id ? strchr(machine->cpu_id, ',') : NULL;
	AUTO_FREE char *vendor = comma ? xstrndup(machine->cpu_id, comma - machine->cpu_id) : NULL;
	struct recording recording = {
		.arch = machine->arch,
		.kernel = machine->kernel_release,
		.host = machine->host,
		.command = command,
		.sampler = "perf.data",
		.call_graph = call_graph_of(conversion->file),
		.recorder_version = version,
		.cpu_model = machine->cpu_model,
		.cpu_vendor = vendor,
		.cpus = machine->cpus,
		.memory_bytes = machine->memory_bytes,
		.start_ns = conversion->survey.first_sample_ns,
	};

	if (machine->clock_unix_ns)
		recording.start_unix_ns =
			machine->clock_unix_ns + (recording.start_ns - machine->clock_ns);
	writer_define(conversion->writer, RECORD_RECORDING, &recording);
}

static u32 define_event(struct conversion *conversion, const struct perf_file_event *from)
{
	const struct perf_event_attr *attr = &from->attr;
	struct event_spec spec = { .type = attr->type, .config = attr->config };
	AUTO_FREE char *numbered = xasprintf("event %u:%#llx", attr->type, spec.config);
	struct event event = {
		.name = from->name ?: numbered,
		.flags = event_is_time(&spec) ? EVENT_IS_TIME : 0,
		.frequency = attr->freq ? attr->sample_freq : 0,
		.period = attr->freq ? 0 : attr->sample_period,
	};

	/* Events of tasks, or of some CPUs, miss the code that is generated elsewhere. */
	if (attr->ksymbol && conversion->file->all_tasks &&
	    from->counters >= conversion->file->machine.cpus)
		conversion->sees_all_text = true;
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY)
		return 0;
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		writer_warn(conversion->writer,
			    "branch stacks (-b, --call-graph=lbr) are left out");
	if (!attr->sample_period)
		writer_warn(conversion->writer,
			    "%s was only read with its group's samples (:S), and is left out",
			    event.name);
	return writer_define(conversion->writer, RECORD_EVENT, &event);
}

static void warn_of_file(struct conversion *conversion)
{
	const struct perf_file *file = conversion->file;
	struct writer *writer = conversion->writer;

	if (file->cut_short)
		writer_warn(writer,
			    "the perf.data is cut short: perf did not end, or the copy did not");
	if (file->unreadable_records)
		writer_warn(writer, "%llu damaged records of the perf.data are left out",
			    file->unreadable_records);
	if (!conversion->survey.has_build_ids && conversion->survey.last_sample_ns)
		writer_warn(
			writer,
			"the perf.data has no build IDs, as with -z or a pipe, so no file can be trusted for names; record with --buildid-mmap, or run 'perf inject -b'");
	if (conversion->survey.has_deferred_chains)
		writer_warn(writer,
			    "deferred user call chains are left out; record without 'defer'");
}

static void convert_mapping(struct conversion *conversion, const struct perf_record *record)
{
	struct perf_record identified = *record;

	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
		return;
	identified.mmap.build_id = perf_survey_build_id(&conversion->survey, &record->mmap);
	perf_input_sideband(&conversion->batch, &identified);
}

static void convert_record(struct conversion *conversion, const struct perf_record *record,
			   size_t event)
{
	const struct perf_sample_source source = { &conversion->file->events.at[event].attr,
						   conversion->abi, conversion->event_ids.at[event],
						   &conversion->interrupts };

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_LOST_SAMPLES:
		if (source.event && !perf_record_is_loss_total(record))
			perf_input_sample(&conversion->batch, &source, record);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		convert_mapping(conversion, record);
		break;
	case PERF_RECORD_KSYMBOL:
		if (conversion->sees_all_text)
			perf_input_sideband(&conversion->batch, record);
		break;
	case PERF_RECORD_FORK:
		/* With this flag it is perf's word for a task that existed, and inherits nothing. */
		if (!(record->misc & PERF_RECORD_MISC_FORK_EXEC))
			perf_input_sideband(&conversion->batch, record);
		break;
	default:
		perf_input_sideband(&conversion->batch, record);
	}
}

static struct error *convert_visit(void *context, const struct perf_record *record, size_t event,
				   size_t size)
{
	struct conversion *conversion = context;
	u64 earliest_ns;

	convert_record(conversion, record, event);
	conversion->slab_bytes += size;
	if (conversion->slab_bytes < PERF_SLAB_SIZE ||
	    conversion->slab + 1 == conversion->survey.slabs.len)
		return NULL;
	conversion->slab_bytes = 0;
	earliest_ns = conversion->survey.slabs.at[++conversion->slab].earliest_ns;
	/* Inputs of equal times keep their order, so those of that very time need not wait. */
	if (earliest_ns + 1 > conversion->watermark_ns) {
		conversion->watermark_ns = earliest_ns + 1;
		ingest_batch(conversion->ingest, &conversion->batch, conversion->watermark_ns);
	}
	return NULL;
}

static char *perf_cache_directory(void)
{
	const char *chosen = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");

	if (chosen)
		return xstrdup(chosen);
	return home ? xasprintf("%s/.debug", home) : NULL;
}

struct error *perf_convert(struct perf_file *file, char *const *debug_dirs, int fd)
{
	static char *const nothing[] = { NULL };
	CLEANUP(writer_destroy_p) struct writer *writer = writer_create(fd);
	CLEANUP(conversion_free) struct conversion conversion = { .file = file, .writer = writer };
	CLEANUP(perf_kernel_free) struct perf_kernel kernel = {};
	AUTO_FREE char *cache = perf_cache_directory();
	struct ingest_options options = { .kernel = &kernel.source,
					  .debug_dirs = debug_dirs ?: nothing,
					  .command = nothing,
					  .perf_cache = cache };
	CLEANUP(ingest_destroy_p) struct ingest *ingest = NULL;

	TRY(perf_survey_take(&conversion.survey, file));
	options.arch = file->machine.arch ? arch_by_name(file->machine.arch) : NULL;
	vec_for_each(event, &file->events)
		options.user_callers |= event->attr.sample_type & PERF_SAMPLE_CALLCHAIN &&
					!event->attr.exclude_callchain_user;
	options.kernel_release = file->machine.kernel_release;
	conversion.abi = options.arch ? abi_of_task(options.arch, false) : NULL;

	define_recording(&conversion);
	vec_for_each(event, &file->events)
		vec_push(&conversion.event_ids, define_event(&conversion, event));
	warn_of_file(&conversion);
	perf_kernel_init(&kernel, &conversion.survey.kernel, &options, writer);
	TRY(ingest_create(&options, writer, &ingest));
	conversion.ingest = ingest;
	conversion.interrupts.kernel = &kernel.source;

	perf_losses_report(conversion.survey.losses, conversion.event_ids.at, &conversion.batch);
	TRY(perf_file_walk(file, convert_visit, &conversion));
	ingest_batch(ingest, &conversion.batch, ~0ULL);
	return error_context(writer_finish(writer, conversion.survey.last_sample_ns),
			     "cannot hold %s in memory", file->name);
}
