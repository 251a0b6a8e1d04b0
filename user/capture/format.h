/* SPDX-License-Identifier: GPL-2.0 */
/* The numbers of the file format, which docs/capture-format.md specifies. */
#ifndef CAPTURE_FORMAT_H
#define CAPTURE_FORMAT_H

#define CAPTURE_MAGIC "\x89KPROFX\n"
#define CAPTURE_MAGIC_SIZE 8
#define CAPTURE_HEADER_SIZE 12
#define CAPTURE_VERSION 1

#define CHUNK_SYNC 0x63587089
#define CHUNK_HEADER_SIZE 32

enum chunk_kind {
	CHUNK_RECORDS = 1,
	CHUNK_LOCATIONS = 2,
	CHUNK_STACKS = 3,
	CHUNK_SAMPLES = 4,
};

/* The columns of each kind of chunk. */
enum {
	RECORD_TAG,
	RECORD_ID,
	RECORD_BODY
};
enum {
	LOCATION_SYMBOL,
	LOCATION_OBJECT,
	LOCATION_OFFSET,
	LOCATION_FLAGS
};
enum {
	STACK_CALLERS,
	STACK_LOCATION
};
enum {
	SAMPLE_LANE,
	SAMPLE_NEW_LANES,
	SAMPLE_TIME,
	SAMPLE_PERIOD,
	SAMPLE_THREAD,
	SAMPLE_STACK
};

#define CHUNK_COLUMNS_MAX 8
#define CHUNK_ENTRIES_MAX 65536
#define CHUNK_SIZE_MAX (32 << 20) /* before and after compression */
#define CAPTURE_ID_MAX (1 << 30)
#define CAPTURE_STRING_MAX 65535
#define CAPTURE_DEPTH_MAX 16384

#endif
