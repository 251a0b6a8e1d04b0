/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the user part of a sample into frames. */
#ifndef INGEST_USER_CHAIN_H
#define INGEST_USER_CHAIN_H

#include "ingest/user_space.h"

/* @sample must have a user chain. Without @follow, its callers are marked as cut off. */
void user_chain_append(struct user_space *space, u64 time_ns, const struct sample_input *sample,
		       bool follow, struct frames *frames);

#endif
