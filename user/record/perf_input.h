/* SPDX-License-Identifier: GPL-2.0 */
/* Turns perf records into ingest's inputs. */
#ifndef RECORD_PERF_INPUT_H
#define RECORD_PERF_INPUT_H

#include "ingest/input.h"
#include "perf/record.h"

/* Task, user mapping and generated text records. Others add nothing. */
void perf_input_sideband(struct batch *batch, const struct perf_record *record);

void perf_input_loss(struct batch *batch, u64 time_ns, struct loss_input loss);

#endif
