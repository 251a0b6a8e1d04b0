// SPDX-License-Identifier: GPL-2.0
#include "perf/record.h"

#define KSYMBOL_FIELDS_SIZE 16
#define MMAP_BUILD_ID_SIZE 20
#define BRANCH_WORDS 3
#define BRANCH_COUNTERS BIT(19) /* PERF_SAMPLE_BRANCH_COUNTERS, since Linux 6.8 */

/* With sample_id_all, these end every record but a sample, a word each. */
#define TRAILER_FIELDS                                                                 \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

static unsigned int count_bits(u64 bits)
{
	return __builtin_popcountll(bits);
}

static struct cursor take_words(struct cursor *cursor, u64 count)
{
	return cursor_slice(cursor, min(count, (u64)UINT32_MAX) * sizeof(u64));
}

/* A sample and a trailer have these in the same order; only a sample has the address. */
static void parse_common(u64 fields, struct cursor *body, struct perf_record *record)
{
	if (fields & PERF_SAMPLE_TID) {
		record->pid = cursor_u32(body);
		record->tid = cursor_u32(body);
	}
	if (fields & PERF_SAMPLE_TIME)
		record->time_ns = cursor_u64(body);
	if (fields & PERF_SAMPLE_ADDR)
		cursor_u64(body);
	if (fields & PERF_SAMPLE_ID)
		record->id = cursor_u64(body);
	if (fields & PERF_SAMPLE_STREAM_ID)
		cursor_u64(body);
	if (fields & PERF_SAMPLE_CPU) {
		record->has_cpu = true;
		record->cpu = cursor_u32(body);
		cursor_u32(body);
	}
}

static void skip_counts(u64 format, struct cursor *body)
{
	u64 times = format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
	u64 words_each = 1 + count_bits(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
	u64 counters = format & PERF_FORMAT_GROUP ? cursor_u64(body) : 1;

	take_words(body, count_bits(times) + min(counters, (u64)UINT32_MAX) * words_each);
}

static void skip_branches(u64 format, struct cursor *body)
{
	u64 branches = min(cursor_u64(body), (u64)UINT32_MAX);

	if (format & PERF_SAMPLE_BRANCH_HW_INDEX)
		cursor_u64(body);
	take_words(body, branches * (BRANCH_WORDS + !!(format & BRANCH_COUNTERS)));
}

static struct cursor take_stack(struct cursor *body)
{
	struct cursor stack = cursor_slice(body, cursor_u64(body));

	if (stack.left)
		stack.left = min(cursor_u64(body), (u64)stack.left);
	return stack;
}

/* Whatever follows the user stack is of no use here. */
static void parse_sample(const struct perf_event_attr *attr, struct cursor *body,
			 struct perf_record *record)
{
	struct perf_sample *sample = &record->sample;
	u64 fields = attr->sample_type;

	if (fields & PERF_SAMPLE_IDENTIFIER)
		record->id = cursor_u64(body);
	if (fields & PERF_SAMPLE_IP)
		sample->ip = cursor_u64(body);
	parse_common(fields, body, record);
	sample->period = fields & PERF_SAMPLE_PERIOD ? cursor_u64(body) : attr->sample_period;
	if (fields & PERF_SAMPLE_READ)
		skip_counts(attr->read_format, body);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		sample->chain = take_words(body, cursor_u64(body));
	if (fields & PERF_SAMPLE_RAW)
		cursor_take(body, cursor_u32(body));
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(attr->branch_sample_type, body);
	if (fields & PERF_SAMPLE_REGS_USER)
		sample->register_abi = cursor_u64(body);
	if (sample->register_abi != PERF_SAMPLE_REGS_ABI_NONE)
		sample->registers = take_words(body, count_bits(attr->sample_regs_user));
	if (fields & PERF_SAMPLE_STACK_USER)
		sample->stack = take_stack(body);
}

/* Shortens @body by the trailer. */
/*
 * When several events listen, kernels such as 6.1.176 add each one's trailer to the size that the
 * next is told. The record then ends in stale bytes, and its own trailer follows the name.
 */
static size_t ksymbol_size(struct cursor body)
{
	cursor_take(&body, KSYMBOL_FIELDS_SIZE);
	return KSYMBOL_FIELDS_SIZE + ALIGN_UP(strlen(cursor_string(&body)) + 1, sizeof(u64));
}

static void parse_trailer(const struct perf_event_attr *attr, struct cursor *body,
			  struct perf_record *record)
{
	u64 fields = attr->sample_id_all ? attr->sample_type & TRAILER_FIELDS : 0;
	size_t size = count_bits(fields) * sizeof(u64);
	struct cursor trailer = *body;

	body->failed |= body->left < size;
	body->left -= min(body->left, size);
	if (record->type == PERF_RECORD_KSYMBOL)
		body->left = min(body->left, ksymbol_size(*body));
	cursor_take(&trailer, body->left);
	parse_common(fields, &trailer, record);
	if (fields & PERF_SAMPLE_IDENTIFIER)
		record->id = cursor_u64(&trailer);
}

static void parse_file_identity(struct cursor *body, u16 misc, struct perf_mmap *mmap)
{
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		u8 size = cursor_u8(body);
		const void *bytes;

		cursor_take(body, 3);
		bytes = cursor_take(body, MMAP_BUILD_ID_SIZE);
		if (bytes && size <= MMAP_BUILD_ID_SIZE)
			mmap->build_id = build_id_from(bytes, size);
	} else {
		mmap->device_major = cursor_u32(body);
		mmap->device_minor = cursor_u32(body);
		mmap->inode = cursor_u64(body);
		mmap->generation = cursor_u64(body);
	}
}

static void parse_mmap(struct cursor *body, struct perf_record *record)
{
	struct perf_mmap *mmap = &record->mmap;

	record->pid = cursor_u32(body);
	record->tid = cursor_u32(body);
	mmap->start = cursor_u64(body);
	mmap->size = cursor_u64(body);
	mmap->file_offset = cursor_u64(body);
	mmap->executable = !(record->misc & PERF_RECORD_MISC_MMAP_DATA);
	if (record->type == PERF_RECORD_MMAP2) {
		parse_file_identity(body, record->misc, mmap);
		cursor_take(body, 2 * sizeof(u32)); /* protection and flags */
	}
	mmap->path = cursor_string(body);
}

static void parse_other(struct cursor *body, struct perf_record *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		parse_mmap(body, record);
		break;
	case PERF_RECORD_COMM:
		record->pid = cursor_u32(body);
		record->tid = cursor_u32(body);
		record->comm = cursor_string(body);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		record->pid = cursor_u32(body);
		record->parent.pid = cursor_u32(body);
		record->tid = cursor_u32(body);
		record->parent.tid = cursor_u32(body);
		break;
	case PERF_RECORD_KSYMBOL:
		record->ksymbol.start = cursor_u64(body);
		record->ksymbol.size = cursor_u32(body);
		cursor_u16(body); /* BPF or not, which the name tells as well */
		record->ksymbol.removed = cursor_u16(body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
		record->ksymbol.name = cursor_string(body);
		break;
	case PERF_RECORD_LOST:
		cursor_take(body, sizeof(u64)); /* the event's ID, which the trailer has too */
		record->lost = cursor_u64(body);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		record->lost = cursor_u64(body);
		break;
	default:
		break;
	}
}

u64 perf_record_id(const struct perf_event_attr *attr, u32 type, struct cursor body)
{
	struct perf_record record = { .type = type };

	if (type != PERF_RECORD_SAMPLE) {
		parse_trailer(attr, &body, &record);
		return record.id;
	}
	if (attr->sample_type & PERF_SAMPLE_IDENTIFIER)
		return cursor_u64(&body);
	if (attr->sample_type & PERF_SAMPLE_IP)
		cursor_u64(&body);
	parse_common(attr->sample_type, &body, &record);
	return record.id;
}

bool perf_record_parse(const struct perf_event_attr *attr, const struct perf_event_header *header,
		       struct cursor body, struct perf_record *record)
{
	memset(record, 0, sizeof(*record));
	record->type = header->type;
	record->misc = header->misc;
	if (header->type == PERF_RECORD_SAMPLE) {
		parse_sample(attr, &body, record);
	} else {
		parse_trailer(attr, &body, record);
		parse_other(&body, record);
	}
	return !body.failed;
}
