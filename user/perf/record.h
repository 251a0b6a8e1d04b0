/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's perf records, from a live ring or from a file of either byte order. */
#ifndef PERF_RECORD_H
#define PERF_RECORD_H

#include <linux/perf_event.h>

#include "base/build_id.h"
#include "base/cursor.h"

/* Strings and cursors point into the bytes that were parsed. What a record lacks is zero. */
struct perf_record {
	u32 type;
	u16 misc;
	u32 pid, tid;
	u32 cpu;
	bool has_cpu;
	u64 time_ns;
	u64 id; /* of the event that wrote it */
	union {
		struct perf_sample {
			u64 ip;
			u64 period;
			struct cursor chain; /* u64 addresses and PERF_CONTEXT_* markers */
			u64 register_abi;
			struct cursor registers; /* a u64 for each bit of sample_regs_user */
			struct cursor stack; /* as much as could be copied */
		} sample;
		struct {
			u32 pid, tid;
		} parent; /* FORK, EXIT */
		const char *comm;
		struct perf_mmap {
			u64 start, size, file_offset;
			struct build_id build_id;
			u32 device_major, device_minor;
			u64 inode, generation;
			bool executable;
			const char *path;
		} mmap; /* MMAP, MMAP2 */
		struct perf_ksymbol {
			u64 start;
			u32 size;
			bool removed;
			const char *name;
		} ksymbol;
		u64 lost; /* LOST, LOST_SAMPLES */
	};
};

/* Takes a header, and leaves @body over the rest of that record. False if it is not all there. */
static inline bool perf_record_take(struct cursor *stream, struct perf_event_header *header,
				    struct cursor *body)
{
	header->type = cursor_u32(stream);
	header->misc = cursor_u16(stream);
	header->size = cursor_u16(stream);
	if (header->size < sizeof(*header))
		return false;
	*body = cursor_slice(stream, header->size - sizeof(*header));
	return !stream->failed;
}

/*
 * The ID alone, which tells whose @attr the rest is to be parsed with. All events of one stream
 * keep it in the same place, so any of their attrs will do here. 0 if there is none.
 */
u64 perf_record_id(const struct perf_event_attr *attr, u32 type, struct cursor body);

/* False if the record is shorter than @attr says. Of other types only the common fields are set. */
bool perf_record_parse(const struct perf_event_attr *attr, const struct perf_event_header *header,
		       struct cursor body, struct perf_record *record);

#endif
