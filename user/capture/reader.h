/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a capture from a file or a pipe. Definitions go into tables indexed by ID; samples stay
 * compressed until somebody asks for a chunk of them.
 *
 * Whatever the input, every ID that the reader hands out is inside its table, and entry 0 of each
 * table is all zeroes, so "unknown" needs no special case. Any string may be NULL.
 */
#ifndef CAPTURE_READER_H
#define CAPTURE_READER_H

#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"
#include "capture/model.h"

struct sample_list {
	struct sample *at;
	size_t len, room;
};

struct capture {
	const char *name; /* for messages */
	u32 version;
	struct recording recording;
	struct ending ending;

	VEC(struct event) events;
	VEC(struct loss) losses;
	VEC(struct warning) warnings;
	VEC(struct object) objects;
	VEC(struct symbol) symbols;
	VEC(struct code) code;
	VEC(struct line) lines;
	VEC(struct line_table) line_tables;
	VEC(struct mapping) mappings;
	VEC(struct thread) threads;
	VEC(struct location) locations;
	VEC(struct stack) stacks;

	size_t sample_chunks; /* in time order, as are the samples in each */
	u64 samples; /* in those chunks */
	u32 damaged_chunks;
	u64 damaged_samples; /* known to have been in them */
	bool cut_short; /* no ending has been read */

	struct capture_reader *reader;
};

/* Checks the file's header. Takes over @fd, even when it fails. */
struct error *capture_open(int fd, const char *name, struct capture **result);
void capture_close(struct capture *capture);
DEFINE_CLEANUP(struct capture *, capture_close)

/* Reads one more chunk, waiting for it on a pipe. Tables may move. */
struct error *capture_read_chunk(struct capture *capture, bool *at_end);
struct error *capture_read_all(struct capture *capture);

/* Replaces @samples by those of one chunk. Threads may call this at once while nobody reads on. */
struct error *capture_decode_samples(const struct capture *capture, size_t index,
				     struct sample_list *samples);

/* The address at which @thread ran @location. False if that is not known. */
bool capture_location_ip(const struct capture *capture, const struct location *location,
			 const struct thread *thread, u64 *ip);

/* Samples that were taken and are not in the capture. */
u64 capture_lost_samples(const struct capture *capture);

#endif
