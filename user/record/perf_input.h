/* SPDX-License-Identifier: GPL-2.0 */
/* Turns perf records into ingest's inputs. */
#ifndef RECORD_PERF_INPUT_H
#define RECORD_PERF_INPUT_H

#include "arch/abi.h"
#include "ingest/input.h"
#include "perf/record.h"
#include "record/perf_interrupts.h"

/* Task, user mapping and generated text records. Others add nothing. */
void perf_input_sideband(struct batch *batch, const struct perf_record *record);

/* Such records may be missing between the two times. */
void perf_input_gap(struct batch *batch, u64 start_ns, u64 end_ns);

/* What all the samples of one event have in common. */
struct perf_sample_source {
	const struct perf_event_attr *attr;
	const struct abi *abi; /* NULL if the architecture is unknown */
	u32 event; /* its ID in the capture */
	struct perf_interrupts *interrupts;
	bool hides_tasks; /* in a PID namespace, where 0 stands for every task outside */
};

/* Samples, and the records that say that some are missing, LOST aside. Others add nothing. */
void perf_input_sample(struct batch *batch, const struct perf_sample_source *source,
		       const struct perf_record *record);

#endif
