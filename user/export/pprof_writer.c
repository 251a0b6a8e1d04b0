// SPDX-License-Identifier: GPL-2.0
#include "export/pprof_writer.h"

#include <zlib.h>

#include "base/text.h"

#define BATCH_SIZE (256 << 10)
#define WINDOW_WITH_GZIP_HEADER (MAX_WBITS + 16)

struct pprof_writer {
	struct intern texts;
	struct buffer batch; /* packed, and not yet compressed */
	z_stream zlib;
	struct buffer file;
};

struct pprof_writer *pprof_writer_create(void)
{
	struct pprof_writer *writer = xcalloc(1, sizeof(*writer));

	if (deflateInit2(&writer->zlib, Z_BEST_SPEED, Z_DEFLATED, WINDOW_WITH_GZIP_HEADER,
			 MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		out_of_memory();
	pprof_put(writer, texts, (char *)"");
	return writer;
}

void pprof_writer_destroy(struct pprof_writer *writer)
{
	deflateEnd(&writer->zlib);
	intern_free(&writer->texts);
	vec_free(&writer->batch);
	vec_free(&writer->file);
	free(writer);
}

s64 pprof_text(struct pprof_writer *writer, const char *text)
{
	size_t known = writer->texts.items.len;
	AUTO_BUFFER plain = {};
	u32 index;

	if (!text || !*text)
		return 0;
	index = intern_string(&writer->texts, text);
	if (index > known) {
		text_escape(&plain, text);
		pprof_put(writer, texts, (char *)plain.at);
	}
	return index;
}

static void compress_batch(struct pprof_writer *writer, int flush)
{
	struct buffer *file = &writer->file;
	z_stream *zlib = &writer->zlib;

	zlib->next_in = writer->batch.at;
	zlib->avail_in = writer->batch.len;
	do {
		vec_reserve(file, file->len + BATCH_SIZE);
		zlib->next_out = file->at + file->len;
		zlib->avail_out = BATCH_SIZE;
		deflate(zlib, flush);
		file->len += BATCH_SIZE - zlib->avail_out;
	} while (!zlib->avail_out);
	writer->batch.len = 0;
}

void pprof_put_part(struct pprof_writer *writer, const Pprof__Profile *part)
{
	size_t size = pprof__profile__get_packed_size(part);

	pprof__profile__pack(part, vec_extend(&writer->batch, size));
	if (writer->batch.len >= BATCH_SIZE)
		compress_batch(writer, Z_NO_FLUSH);
}

const struct buffer *pprof_finish(struct pprof_writer *writer)
{
	compress_batch(writer, Z_FINISH);
	return &writer->file;
}
