// SPDX-License-Identifier: GPL-2.0
#include "symbols/compressed.h"

#include <errno.h>
#include <lzma.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#define EXPANDED_MAX (1U << 30) /* amdgpu.ko with DWARF has about 600 MiB */
#define STEP (256U << 10)
#define GZIP_WINDOW (MAX_WBITS + 16)

/* Makes room for STEP more bytes, unless there are too many already. */
static bool grow(struct buffer *out)
{
	if (out->len + STEP > EXPANDED_MAX)
		return false;
	vec_reserve(out, out->len + STEP);
	return true;
}

static bool expand_gzip(const void *data, size_t size, struct buffer *out)
{
	z_stream stream = { .next_in = data, .avail_in = size };
	int status = inflateInit2(&stream, GZIP_WINDOW);

	while (status == Z_OK && grow(out)) {
		stream.next_out = out->at + out->len;
		stream.avail_out = STEP;
		status = inflate(&stream, Z_NO_FLUSH);
		out->len += STEP - stream.avail_out;
	}
	inflateEnd(&stream);
	return status == Z_STREAM_END;
}

static bool expand_xz(const void *data, size_t size, struct buffer *out)
{
	lzma_stream stream = { .next_in = data, .avail_in = size };
	lzma_ret status = lzma_stream_decoder(&stream, EXPANDED_MAX, 0);

	while (status == LZMA_OK && grow(out)) {
		stream.next_out = out->at + out->len;
		stream.avail_out = STEP;
		status = lzma_code(&stream, LZMA_FINISH);
		out->len += STEP - stream.avail_out;
	}
	lzma_end(&stream);
	return status == LZMA_STREAM_END;
}

static bool expand_zstd(const void *data, size_t size, struct buffer *out)
{
	ZSTD_DStream *stream = ZSTD_createDStream();
	ZSTD_inBuffer input = { data, size };
	size_t pending = 1;

	while (stream && pending && !ZSTD_isError(pending) && grow(out)) {
		ZSTD_outBuffer output = { out->at + out->len, STEP };

		pending = ZSTD_decompressStream(stream, &output, &input);
		out->len += output.pos;
		if (!output.pos && input.pos == input.size)
			break;
	}
	ZSTD_freeDStream(stream);
	return !pending;
}

static const struct format {
	const char *name;
	const char *magic;
	bool (*expand)(const void *data, size_t size, struct buffer *out);
} formats[] = {
	{ "gzip", "\x1f\x8b\x08", expand_gzip },
	{ "xz", "\xfd\x37\x7a\x58", expand_xz },
	{ "zstd", "\x28\xb5\x2f\xfd", expand_zstd },
};

static const struct format *format_of(const void *data, size_t size)
{
	array_for_each(format, formats)
		if (size >= COMPRESSED_MAGIC_SIZE &&
		    !memcmp(data, format->magic, strlen(format->magic)))
			return format;
	return NULL;
}

bool compressed_has_magic(const void *data, size_t size)
{
	return format_of(data, size);
}

struct error *compressed_expand(const void *data, size_t size, struct buffer *out)
{
	const struct format *format = format_of(data, size);

	if (!format)
		return error_new(EINVAL, "not compressed with gzip, xz or zstd");
	if (size > EXPANDED_MAX || !format->expand(data, size, out))
		return error_new(EINVAL, "its %s data is damaged, or expands to over %u MiB",
				 format->name, EXPANDED_MAX >> 20);
	return NULL;
}
