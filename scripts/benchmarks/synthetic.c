// SPDX-License-Identifier: GPL-2.0
/*
 * synthetic CPUS SECONDS: writes the capture of a made-up machine that samples at 1 kHz, through
 * the recorder's own pipeline. The set of stacks is the same however long it runs.
 */
#include <stdio.h>
#include <unistd.h>

#include "record/pipeline.h"

#define TEXT_START 0xffffffff81000000ULL
#define FUNCTION_SIZE 0x200
#define FUNCTIONS 20000
#define STACKS 200000
#define DEPTH 12
#define PERIOD_NS NSEC_PER_MSEC
#define DRAIN_NS (200 * NSEC_PER_MSEC)

static bool core_symbol(struct kernel_source *source, u64 address, struct kernel_symbol *symbol)
{
	symbol->address = address / FUNCTION_SIZE * FUNCTION_SIZE;
	symbol->size = FUNCTION_SIZE;
	snprintf(symbol->name, sizeof(symbol->name), "function_%llx", symbol->address - TEXT_START);
	return true;
}

static void sample_add(struct batch *batch, u32 cpu, u64 time_ns)
{
	struct sample_input *sample = batch_add(batch, INPUT_SAMPLE, time_ns + lrand48() % 2000,
						sizeof(*sample) + DEPTH * sizeof(u64));
	/* A few stacks are hot and most are rare; those with close numbers share their callers. */
	u64 stack = lrand48() % (1 + lrand48() % STACKS);

	*sample = (struct sample_input){ PERIOD_NS, cpu,       1,
					 100 + cpu, 100 + cpu, .kernel_depth = DEPTH };
	for (u64 depth = 0; depth < DEPTH; depth++, stack /= 3)
		sample->words[depth] =
			TEXT_START + 1 +
			(stack * 7919 + depth * 104729) % (FUNCTIONS * FUNCTION_SIZE - 1);
}

static struct error *record(u32 cpus, u64 end_ns)
{
	static const struct kernel_source_ops ops = { core_symbol };
	static char *const none[] = { NULL };
	struct kernel_source source = { &ops, .text_start = TEXT_START,
					.text_size = (u64)FUNCTIONS * FUNCTION_SIZE };
	struct ingest_options options = {
		.arch = arch_host(), .kernel = &source, .debug_dirs = none, .command = none
	};
	CLEANUP(writer_destroy_p) struct writer *writer = writer_create(STDOUT_FILENO);
	CLEANUP(ingest_destroy_p) struct ingest *ingest = NULL;
	CLEANUP(vec_free) struct batch batch = {};
	struct pipeline *pipeline;

	writer_define(writer, RECORD_EVENT,
		      &(struct event){ "cpu-clock", EVENT_IS_TIME, .period = PERIOD_NS });
	TRY(ingest_create(&options, writer, &ingest));
	TRY(pipeline_start(ingest, writer, 2 * DRAIN_NS, &pipeline));
	for (u64 from_ns = 0; from_ns < end_ns; from_ns += DRAIN_NS) {
		for (u32 cpu = 0; cpu < cpus; cpu++)
			for (u64 time_ns = from_ns; time_ns < from_ns + DRAIN_NS;
			     time_ns += PERIOD_NS)
				sample_add(&batch, cpu, time_ns + cpu * (PERIOD_NS / 2 / cpus));
		pipeline_push(pipeline, &batch, from_ns + DRAIN_NS);
	}
	pipeline_finish(pipeline);
	return writer_finish(writer, end_ns);
}

int main(int argc, char **argv)
{
	CLEANUP(error_free_p)
	struct error *error = argc == 3 ? record(strtoul(argv[1], NULL, 10),
						 strtoull(argv[2], NULL, 10) * NSEC_PER_SEC) :
					  error_new(0, "usage: synthetic CPUS SECONDS >FILE");

	if (error)
		fprintf(stderr, "%s\n", error->message);
	return error != NULL;
}
