/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes a capture as a stream. The writer hands out the IDs, and sees to it that a definition is
 * in the file before anything that refers to it. Arguments are copied.
 */
#ifndef CAPTURE_WRITER_H
#define CAPTURE_WRITER_H

#include "base/error.h"
#include "capture/model.h"

/* The numbers are the tags in the file. Each goes with the struct of the same name. */
enum record_type {
	RECORD_RECORDING = 1,
	RECORD_ENDING = 2,
	RECORD_EVENT = 3,
	RECORD_LOSS = 4,
	RECORD_WARNING = 5,
	RECORD_OBJECT = 6,
	RECORD_SYMBOL = 7,
	RECORD_CODE = 8,
	RECORD_MAPPING = 9,
	RECORD_THREAD = 10,
	RECORD_LINE = 11,
	RECORD_LINE_TABLE = 12,
	RECORD_TYPES
};

struct writer;

/* @fd stays the caller's. */
struct writer *writer_create(int fd);
void writer_destroy(struct writer *writer);
DEFINE_CLEANUP(struct writer *, writer_destroy)

/* Returns the new record's ID. */
u32 writer_define(struct writer *writer, enum record_type type, const void *record);
void writer_redefine(struct writer *writer, enum record_type type, u32 id, const void *record);

/* A warning for the capture's header. A repeated one is written once. */
PRINTF(2, 3) void writer_warn(struct writer *writer, const char *format, ...);

/*
 * Always makes a new location: callers remember theirs by address. @symbol_address is where its
 * symbol starts, or 0 without one.
 */
u32 writer_location(struct writer *writer, const struct location *location, u64 symbol_address);

/* The ID of a chain of locations, innermost first. Equal chains usually share one. */
u32 writer_stack(struct writer *writer, const u32 *locations, size_t depth);

/* Samples must come in time order. */
void writer_sample(struct writer *writer, const struct sample *sample);

/*
 * Puts out all that was added. Full chunks go out by themselves; if that failed, this says so, with
 * the bare cause. Nothing is written after a failure.
 */
struct error *writer_flush(struct writer *writer);

/* Flushes, and marks the capture as whole. */
struct error *writer_finish(struct writer *writer, u64 end_ns);

/* After writer_finish(), begins another capture, in which no earlier ID means anything. */
void writer_restart(struct writer *writer, int fd);

/* Of all its captures. */
u64 writer_bytes(const struct writer *writer);
u64 writer_samples(const struct writer *writer);

#endif
