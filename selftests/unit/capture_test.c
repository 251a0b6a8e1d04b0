// SPDX-License-Identifier: GPL-2.0
/* Seeded captures are written, then read back whole, cut and damaged. */
#include <sys/mman.h>

#include "base/file.h"
#include "capture/chunk.h"
#include "capture/reader.h"
#include "capture/writer.h"
#include "lib/ktap.h"

#define DEPTH_MAX 6
#define FUNCTION_SIZE 0x100
#define MODULE_BASE 0xffffffffc0000000ULL

struct truth {
	struct sample sample;
	size_t depth;
	u64 addresses[DEPTH_MAX];
};

struct script {
	VEC(struct truth) truths;
	struct buffer file;
};

static void script_free(struct script *script)
{
	vec_free(&script->truths);
	vec_free(&script->file);
}

/* Names follow from addresses, so that any name can be checked. */
static char *name_at(u64 address)
{
	return xasprintf("function_%llx", address / FUNCTION_SIZE);
}

static u32 location_write(struct writer *writer, u64 address)
{
	AUTO_FREE char *name = name_at(address);
	struct section text = { ".text", address / FUNCTION_SIZE * FUNCTION_SIZE, FUNCTION_SIZE };
	struct object module = { .kind = OBJECT_MODULE, .name = name, .sections = { &text, 1 } };
	struct symbol symbol = { .address = text.address, .size = text.size, .name = name };
	struct location location = { address, writer_define(writer, RECORD_OBJECT, &module) };

	symbol.object = location.object;
	location.symbol = writer_define(writer, RECORD_SYMBOL, &symbol);
	return writer_location(writer, &location, symbol.address);
}

static void script_write(struct script *script, size_t samples, size_t flush_every)
{
	AUTO_CLOSE int fd = memfd_create("capture", 0);
	CLEANUP(writer_destroy_p) struct writer *writer = writer_create(fd);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	CLEANUP(map_free) struct map locations = {};
	u64 time_ns = ktap_random(0) / 2;

	writer_define(writer, RECORD_EVENT, &(struct event){ "cycles", .frequency = 999 });
	writer_define(writer, RECORD_EVENT, &(struct event){ "misses", .period = 7 });
	for (size_t i = 0; i < samples; i++) {
		struct truth *truth = vec_extend(&script->truths, 1);
		u32 stack[DEPTH_MAX];

		truth->depth = 1 + ktap_random(DEPTH_MAX);
		for (size_t frame = 0; frame < truth->depth; frame++) {
			u64 address = MODULE_BASE + 37 * ktap_random(1 + i / 4);

			stack[frame] =
				map_get(&locations, address) ?: location_write(writer, address);
			map_insert(&locations, address)->value = stack[frame];
			truth->addresses[frame] = address;
		}
		time_ns += ktap_random(1ULL << ktap_random(40));
		truth->sample = (struct sample){
			.time_ns = time_ns,
			.period = ktap_random(0) >> ktap_random(64),
			.stack = writer_stack(writer, stack, truth->depth),
			.thread =
				writer_define(writer, RECORD_THREAD, &(struct thread){ .tid = i }),
			.cpu = ktap_random(300),
			.event = 1 + ktap_random(2),
		};
		writer_sample(writer, &truth->sample);
		if (i % flush_every == flush_every - 1)
			CHECK_OK(writer_flush(writer));
	}
	CHECK_OK(writer_finish(writer, time_ns));
	CHECK_OK(file_read(path, SIZE_MAX, &script->file));
	CHECK_EQ(script->file.len, writer_bytes(writer));
}

static struct error *bytes_read(const struct buffer *file, bool piped, struct capture **capture)
{
	int fds[2];

	if (!piped)
		fds[0] = fds[1] = memfd_create("capture", 0);
	else if (pipe(fds))
		return error_errno("pipe");
	TRY(file_write_all(fds[1], file->at, file->len));
	if (piped)
		close(fds[1]);
	else
		lseek(fds[0], 0, SEEK_SET);
	TRY(capture_open(fds[0], "input", capture));
	return capture_read_all(*capture);
}

/* Says whether all is known. What is known must be right. */
static bool sample_check(const struct capture *capture, const struct sample *sample,
			 const struct truth *truth)
{
	const struct thread *thread = &capture->threads.at[sample->thread];
	size_t depth = 0, named = 0;

	CHECK_EQ(sample->period, truth->sample.period);
	CHECK(!sample->event || sample->event == truth->sample.event);
	CHECK(!thread->tid || thread->tid == truth->sample.thread - 1);
	for (u32 id = sample->stack; id && CHECK(depth < truth->depth);
	     id = capture->stacks.at[id].callers, depth++) {
		const struct location *location =
			&capture->locations.at[capture->stacks.at[id].location];
		AUTO_FREE char *name = name_at(truth->addresses[depth]);
		u64 ip;

		if (!capture_location_ip(capture, location, thread, &ip))
			continue;
		named += CHECK_EQ(ip, truth->addresses[depth]) &&
			 CHECK_STR(capture->symbols.at[location->symbol].name, name) &&
			 CHECK_STR(capture->objects.at[location->object].name, name) &&
			 CHECK(object_section_at(&capture->objects.at[location->object], ip));
	}
	return named == truth->depth && sample->event && sample->thread;
}

/* Returns how many samples came back with all that they had. */
static size_t capture_check(const struct capture *capture, const struct script *script)
{
	CLEANUP(vec_free) struct sample_list samples = {};
	const struct truth *truth = script->truths.at, *end = truth + script->truths.len;
	size_t whole = 0;

	for (size_t chunk = 0; chunk < capture->sample_chunks; chunk++) {
		CHECK_OK(capture_decode_samples(capture, chunk, &samples));
		vec_for_each(sample, &samples) {
			while (truth < end && (truth->sample.time_ns != sample->time_ns ||
					       truth->sample.cpu != sample->cpu))
				truth++;
			if (!CHECK(truth < end))
				return whole;
			whole += sample_check(capture, sample, truth++);
		}
	}
	return whole;
}

static void round_trip(size_t samples, size_t flush_every, bool piped)
{
	CLEANUP(capture_close_p) struct capture *capture = NULL;
	CLEANUP(script_free) struct script script = {};

	script_write(&script, samples, flush_every);
	REQUIRE(CHECK_OK(bytes_read(&script.file, piped, &capture)));
	CHECK(!capture->cut_short && !capture->damaged_chunks);
	CHECK_EQ(capture->samples, samples);
	CHECK_EQ(capture_check(capture, &script), samples);
}

static void everything_comes_back(void)
{
	round_trip(0, 1, false);
	round_trip(300, 40, true);
	round_trip(CHUNK_ENTRIES_MAX + 1000, SIZE_MAX, false);
}

static void a_cut_capture_keeps_its_whole_chunks(void)
{
	CLEANUP(script_free) struct script script = {};
	u64 longer = 60;

	script_write(&script, longer, 10);
	while (--script.file.len >= CAPTURE_HEADER_SIZE) {
		CLEANUP(capture_close_p) struct capture *capture = NULL;

		REQUIRE(CHECK_OK(bytes_read(&script.file, false, &capture)));
		REQUIRE(CHECK(capture->cut_short && !capture->damaged_chunks));
		REQUIRE(CHECK(capture->samples == longer || capture->samples == longer - 10));
		REQUIRE(CHECK_EQ(capture_check(capture, &script), capture->samples));
		longer = capture->samples;
	}
	CHECK_EQ(longer, 0);
}

static void damage_is_counted_and_gives_no_wrong_name(void)
{
	CLEANUP(script_free) struct script script = {};

	script_write(&script, 200, 20);
	for (int round = 0; round < 600; round++) {
		size_t at = CAPTURE_HEADER_SIZE + ktap_random(script.file.len - 300);
		CLEANUP(capture_close_p) struct capture *capture = NULL;
		AUTO_BUFFER damaged = {};

		buffer_put(&damaged, script.file.at, script.file.len);
		if (round % 2)
			damaged.at[at] ^= BIT(ktap_random(8));
		else
			vec_splice(&damaged, at, 1 + ktap_random(20), 0);
		REQUIRE(CHECK_OK(bytes_read(&damaged, false, &capture)));
		REQUIRE(CHECK(capture->damaged_chunks));
		REQUIRE(CHECK(capture->samples >= 180));
		REQUIRE(CHECK_EQ(capture->samples + capture_lost_samples(capture), 200));
		capture_check(capture, &script);
	}
}

static void refused(const struct buffer *file, const char *words)
{
	CLEANUP(capture_close_p) struct capture *capture = NULL;

	CHECK_FAILS(bytes_read(file, false, &capture), words);
}

static void foreign_files_are_refused(void)
{
	CLEANUP(script_free) struct script script = {};
	AUTO_BUFFER file = {};

	refused(&file, "is empty");
	buffer_put(&file, "root:x:0:0:root:/root:/bin/bash\n", 32);
	refused(&file, "not a kprofx capture");

	script_write(&script, 5, 5);
	file.len = 0;
	buffer_put(&file, script.file.at, script.file.len - 9);
	buffer_put(&file, script.file.at, script.file.len);
	refused(&file, "more than one capture");
	script.file.at[CAPTURE_MAGIC_SIZE]++;
	refused(&script.file, "format 2");
}

static void an_id_far_ahead_is_refused_without_allocating(void)
{
	CLEANUP(chunk_builder_free)
	struct chunk_builder stacks = { CHUNK_STACKS, CAPTURE_ID_MAX, 1 };
	CLEANUP(script_free) struct script script = {};
	ZSTD_CCtx *zstd = ZSTD_createCCtx();

	script_write(&script, 0, 1);
	chunk_pack(&stacks, zstd, &script.file);
	ZSTD_freeCCtx(zstd);
	refused(&script.file, "far more than a file of its size");
}

int main(void)
{
	return KTAP_RUN(KTAP_TEST(everything_comes_back),
			KTAP_TEST(a_cut_capture_keeps_its_whole_chunks),
			KTAP_TEST(damage_is_counted_and_gives_no_wrong_name),
			KTAP_TEST(foreign_files_are_refused),
			KTAP_TEST(an_id_far_ahead_is_refused_without_allocating));
}
