// SPDX-License-Identifier: GPL-2.0
#include "capture/writer.h"

#include <errno.h>

#include "base/file.h"
#include "base/intern.h"
#include "capture/record_codec.h"
#include "capture/sample_codec.h"

/* The columns leave little for harder levels to find. */
#define COMPRESSION_LEVEL 1
#define RECORDS_FLUSH_SIZE (1 << 20)
/* Bounds the recorder's memory. A stack that was forgotten is defined again. */
#define KNOWN_STACKS_MAX (1 << 21)
#define WARNINGS_MAX 100

struct chain_link {
	u32 location, stack;
};

struct writer {
	int fd;
	struct error *error;
	u64 bytes, samples_written; /* in all its captures */
	u64 samples_before; /* in those before this one */
	ZSTD_CCtx *zstd;
	struct buffer out;

	struct chunk_builder records, locations, stacks, samples;
	struct sample_encoder sample_encoder;
	u32 last_id[RECORD_TYPES];
	u32 previous_id[RECORD_TYPES]; /* in the pending chunk of records */
	VEC(u64) intervals_ns; /* by event ID */
	struct map known_stacks;
	VEC(struct chain_link) last_chain; /* outermost first */
	struct intern warnings;
};

static void capture_begin(struct writer *writer, int fd)
{
	u32 version = htole32(CAPTURE_VERSION);

	writer->fd = fd;
	writer->locations.first_id = 1;
	writer->stacks.first_id = 1;
	buffer_put(&writer->out, CAPTURE_MAGIC, CAPTURE_MAGIC_SIZE);
	buffer_put(&writer->out, &version, sizeof(version));
}

struct writer *writer_create(int fd)
{
	struct writer *writer = xcalloc(1, sizeof(*writer));

	writer->zstd = ZSTD_createCCtx();
	if (!writer->zstd)
		out_of_memory();
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	writer->records.kind = CHUNK_RECORDS;
	writer->locations.kind = CHUNK_LOCATIONS;
	writer->stacks.kind = CHUNK_STACKS;
	writer->samples.kind = CHUNK_SAMPLES;
	capture_begin(writer, fd);
	return writer;
}

void writer_restart(struct writer *writer, int fd)
{
	CLEANUP(intern_free) struct intern warnings = writer->warnings;

	writer->warnings = (struct intern){};
	writer->samples_before = writer->samples_written;
	memset(writer->last_id, 0, sizeof(writer->last_id));
	map_free(&writer->known_stacks);
	writer->last_chain.len = 0;
	capture_begin(writer, fd);
	/* Their causes are announced once, and last. */
	vec_for_each(warning, &warnings.items)
		writer_warn(writer, "%s", warning->data);
}

void writer_destroy(struct writer *writer)
{
	error_free(writer->error);
	ZSTD_freeCCtx(writer->zstd);
	vec_free(&writer->out);
	chunk_builder_free(&writer->records);
	chunk_builder_free(&writer->locations);
	chunk_builder_free(&writer->stacks);
	chunk_builder_free(&writer->samples);
	sample_encoder_reset(&writer->sample_encoder);
	vec_free(&writer->intervals_ns);
	map_free(&writer->known_stacks);
	vec_free(&writer->last_chain);
	intern_free(&writer->warnings);
	free(writer);
}

/* Writes the pending chunk of kind @last, after those that it may depend on. */
static void write_chunks(struct writer *writer, enum chunk_kind last)
{
	struct chunk_builder *in_order[] = { &writer->records, &writer->locations, &writer->stacks,
					     &writer->samples };

	array_for_each(builder, in_order)
		if ((*builder)->count && (*builder)->kind <= last)
			chunk_pack(*builder, writer->zstd, &writer->out);
	memset(writer->previous_id, 0, sizeof(writer->previous_id));
	if (last == CHUNK_SAMPLES)
		sample_encoder_reset(&writer->sample_encoder);

	if (!writer->error &&
	    max(writer->locations.first_id, writer->stacks.first_id) > CAPTURE_ID_MAX)
		writer->error = error_new(EFBIG, "a capture holds at most %d distinct frames",
					  CAPTURE_ID_MAX);
	if (!writer->error)
		writer->error = file_write_all(writer->fd, writer->out.at, writer->out.len);
	if (!writer->error)
		writer->bytes += writer->out.len;
	writer->out.len = 0;
}

/* Counts the entry that was just put into the columns, and returns its ID. */
static u32 entry_added(struct writer *writer, struct chunk_builder *builder)
{
	u32 id = builder->first_id + builder->count;

	if (++builder->count == CHUNK_ENTRIES_MAX)
		write_chunks(writer, builder->kind);
	return id;
}

static void note_interval(struct writer *writer, u32 id, const struct event *event)
{
	u64 interval_ns = event->flags & EVENT_IS_TIME ? event->period : 0;

	if (id >= writer->intervals_ns.len)
		vec_extend(&writer->intervals_ns, id + 1 - writer->intervals_ns.len);
	writer->intervals_ns.at[id] =
		event->frequency ? NSEC_PER_SEC / event->frequency : interval_ns;
}

void writer_redefine(struct writer *writer, enum record_type type, u32 id, const void *record)
{
	struct column *column = writer->records.columns;

	column_put(&column[RECORD_TAG], type);
	column_put_difference(&column[RECORD_ID], (u64)id - writer->previous_id[type]);
	writer->previous_id[type] = id;
	record_encode(&record_schemas[type], record, &column[RECORD_BODY].low);
	if (type == RECORD_EVENT)
		note_interval(writer, id, record);
	entry_added(writer, &writer->records);
	if (column[RECORD_BODY].low.len >= RECORDS_FLUSH_SIZE)
		write_chunks(writer, CHUNK_RECORDS);
}

u32 writer_define(struct writer *writer, enum record_type type, const void *record)
{
	u32 id = record_schemas[type].single ? 1 : ++writer->last_id[type];

	writer_redefine(writer, type, id, record);
	return id;
}

void writer_warn(struct writer *writer, const char *format, ...)
{
	size_t known = writer->warnings.items.len;
	AUTO_FREE char *text = formatted(format);

	if (known <= WARNINGS_MAX && intern_string(&writer->warnings, text) > known)
		writer_define(writer, RECORD_WARNING,
			      &(struct warning){ known < WARNINGS_MAX ?
							 text :
							 "further warnings were left out" });
}

u32 writer_location(struct writer *writer, const struct location *location, u64 symbol_address)
{
	struct column *columns = writer->locations.columns;

	column_put_id(&columns[LOCATION_SYMBOL], location->symbol);
	if (!location->symbol)
		column_put(&columns[LOCATION_OBJECT], location->object);
	column_put(&columns[LOCATION_OFFSET], location->address - symbol_address);
	column_put(&columns[LOCATION_FLAGS], location->flags);
	return entry_added(writer, &writer->locations);
}

static u32 stack_define(struct writer *writer, u32 callers, u32 location)
{
	struct chunk_builder *stacks = &writer->stacks;
	u32 previous = stacks->first_id + stacks->count - 1;

	column_put(&stacks->columns[STACK_CALLERS], callers == previous ? 0 : callers + 1);
	column_put_id(&stacks->columns[STACK_LOCATION], location);
	return entry_added(writer, stacks);
}

u32 writer_stack(struct writer *writer, const u32 *locations, size_t depth)
{
	size_t left = min(depth, (size_t)CAPTURE_DEPTH_MAX), shared = 0;
	typeof(writer->last_chain) *last = &writer->last_chain;
	u32 stack;

	if (writer->known_stacks.len >= KNOWN_STACKS_MAX)
		map_free(&writer->known_stacks);
	/* Outer frames seldom change from one sample to the next, and a look-up misses the cache. */
	while (left && shared < last->len && last->at[shared].location == locations[left - 1]) {
		shared++;
		left--;
	}
	last->len = shared;
	stack = shared ? vec_last(last)->stack : 0;
	while (left--) {
		struct map_entry *known =
			map_insert(&writer->known_stacks, map_key_pair(stack, locations[left]));

		if (!known->value)
			known->value = stack_define(writer, stack, locations[left]);
		stack = known->value;
		vec_push(last, (struct chain_link){ locations[left], stack });
	}
	return stack;
}

void writer_sample(struct writer *writer, const struct sample *sample)
{
	u64 interval_ns = sample->event < writer->intervals_ns.len ?
				  writer->intervals_ns.at[sample->event] :
				  0;

	sample_encode(&writer->sample_encoder, writer->samples.columns, sample, interval_ns);
	writer->samples_written++;
	entry_added(writer, &writer->samples);
}

struct error *writer_flush(struct writer *writer)
{
	write_chunks(writer, CHUNK_SAMPLES);
	return writer->error ? error_new(writer->error->code, "%s", writer->error->message) : NULL;
}

struct error *writer_finish(struct writer *writer, u64 end_ns)
{
	/* The ending vouches for all before it, so it gets the last chunk to itself. */
	write_chunks(writer, CHUNK_SAMPLES);
	writer_define(writer, RECORD_ENDING,
		      &(struct ending){ end_ns, writer->samples_written - writer->samples_before });
	return writer_flush(writer);
}

u64 writer_bytes(const struct writer *writer)
{
	return writer->bytes;
}

u64 writer_samples(const struct writer *writer)
{
	return writer->samples_written;
}
