// SPDX-License-Identifier: GPL-2.0
/* perf.data files made here, in both byte orders, on their way to a capture. */
#include <sys/mman.h>
#include <zstd.h>

#include "base/file.h"
#include "capture/reader.h"
#include "ktap.h"
#include "perf_encode.h"
#include "record/perf_import.h"

#define AUTO_CAPTURE CLEANUP(capture_close_p) struct capture *
#define AUTO_ENCODER CLEANUP(encoder_free) struct encoder

#define HEADER_SIZE 104
#define SAMPLE_TYPE (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)
#define SAMPLE_ID_ALL_BIT 18
#define MMAP_BIT 8
#define PID 77
#define PROGRAM 0x400000
#define KERNEL 0xffffffff81000000
#define MODULE 0xffffffffc0000000

enum form {
	FORM_BIG_ENDIAN = BIT(0),
	FORM_COMPRESSED = BIT(1),
	FORM_PIPE = BIT(2),
	FORMS = BIT(3)
};

static void put_trailer(struct encoder *out, size_t start, u64 time_ns)
{
	put_pair(out, PID, PID);
	put(out, time_ns, 8);
	put_pair(out, 1, 0);
	record_end(out, start);
}

static void put_sample(struct encoder *out, u64 time_ns, u64 ip)
{
	size_t start = record_begin(out, PERF_RECORD_SAMPLE,
				    ip < KERNEL ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL);

	put(out, ip, 8);
	put_trailer(out, start, time_ns);
}

static void put_mapping(struct encoder *out, u64 time_ns, u64 address, const char *path, u64 inode)
{
	size_t start =
		record_begin(out, PERF_RECORD_MMAP2,
			     address < KERNEL ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL);

	put_pair(out, address < KERNEL ? PID : -1, PID);
	put(out, address, 8);
	put(out, 0x10000, 8);
	put(out, address == KERNEL ? KERNEL : 0, 8);
	put_pair(out, 8, 1);
	put(out, inode, 8);
	put(out, 1, 8);
	put_pair(out, 5, 2);
	put_string(out, path);
	put_trailer(out, start, time_ns);
}

static void put_attr(struct encoder *out)
{
	u8 flags[8] = {};
	const int bits[] = { SAMPLE_ID_ALL_BIT, MMAP_BIT };

	array_for_each(bit, bits)
		flags[*bit / 8] |= out->big_endian ? 0x80 >> *bit % 8 : 1 << *bit % 8;
	put_pair(out, PERF_TYPE_SOFTWARE, PERF_ATTR_SIZE_VER0);
	put(out, PERF_COUNT_SW_CPU_CLOCK, 8);
	put(out, 250000, 8);
	put(out, SAMPLE_TYPE, 8);
	put(out, 0, 8);
	buffer_put(&out->bytes, flags, sizeof(flags));
	vec_extend(&out->bytes, 16);
}

static void put_build_id(struct encoder *out, u32 type)
{
	size_t start = record_begin(out, type, PERF_RECORD_MISC_USER);

	put(out, -1, 4);
	buffer_put(&out->bytes, "the twenty bytes ID.\0\0\0", 24);
	put_string(out, "/nonexistent/program");
	record_end(out, start);
}

static void put_arch(struct encoder *out)
{
	put(out, 8, 4);
	put_string(out, out->big_endian ? "s390x" : "x86_64");
}

/* One stream, cut anywhere, in both kinds of compressed record. */
static void put_compressed(struct encoder *out, const struct buffer *records)
{
	size_t room = ZSTD_compressBound(records->len);
	AUTO_FREE u8 *packed = xcalloc(1, room);
	size_t size = ZSTD_compress(packed, room, records->at, records->len, 1);

	for (size_t at = 0, part; at < size; at += part) {
		bool padded = ktap_random(2);
		size_t start = record_begin(out, padded ? 83 : 81, 0);

		part = min(size - at, 1 + (size_t)ktap_random(60000));
		if (padded)
			put(out, part, 8);
		buffer_put(&out->bytes, packed + at, part);
		vec_extend(&out->bytes, padded ? -part % 8 : 0);
		record_end(out, start);
	}
}

static void put_pipe_header(struct encoder *out)
{
	size_t start;

	put(out, 16, 8);
	start = record_begin(out, 64, 0);
	put_attr(out);
	record_end(out, start);
	start = record_begin(out, 80, 0);
	put(out, 6, 8);
	put_arch(out);
	record_end(out, start);
	put_build_id(out, 67);
}

static void put_file_header(struct encoder *out)
{
	const u64 entry = PERF_ATTR_SIZE_VER0 + 16;
	const u64 words[] = { HEADER_SIZE,	   entry, HEADER_SIZE, entry,
			      HEADER_SIZE + entry, 0,	  0,	       0,
			      BIT(2) | BIT(6),	   0,	  0,	       0 };

	array_for_each(word, words)
		put(out, *word, 8);
	put_attr(out);
	vec_extend(&out->bytes, 16);
}

static void put_features(struct encoder *out, size_t records_start)
{
	size_t table = out->bytes.len;

	patch(out, 48, table - records_start, 8);
	vec_extend(&out->bytes, 32);
	for (int i = 0; i < 2; i++, table += 16) {
		size_t start = out->bytes.len;

		if (i)
			put_arch(out);
		else
			put_build_id(out, 0);
		patch(out, table, start, 8);
		patch(out, table + 8, out->bytes.len - start, 8);
	}
}

static struct encoder file_around(const struct encoder *records, enum form form)
{
	struct encoder out = { .big_endian = records->big_endian };
	size_t start;

	put(&out, 0x32454c4946524550, 8);
	(form & FORM_PIPE ? put_pipe_header : put_file_header)(&out);
	start = out.bytes.len;
	if (form & FORM_COMPRESSED)
		put_compressed(&out, &records->bytes);
	else
		buffer_put(&out.bytes, records->bytes.at, records->bytes.len);
	if (!(form & FORM_PIPE))
		put_features(&out, start);
	return out;
}

static struct error *import(const struct encoder *file, struct capture **capture)
{
	AUTO_CLOSE int fd = memfd_create("perf.data", MFD_CLOEXEC);

	TRY(file_write_all(fd, file->bytes.at, file->bytes.len));
	TRY(perf_import(fd, "perf.data", NULL, NULL));
	TRY(capture_open(dup(fd), "perf.data", capture));
	return capture_read_all(*capture);
}

static struct sample_list samples_of(const struct capture *capture)
{
	CLEANUP(vec_free) struct sample_list chunk = {};
	struct sample_list all = {};

	for (size_t i = 0; i < capture->sample_chunks; i++) {
		CHECK_OK(capture_decode_samples(capture, i, &chunk));
		vec_for_each(sample, &chunk)
			vec_push(&all, *sample);
	}
	return all;
}

static const struct object *object_of(const struct capture *capture, const struct sample *sample)
{
	u32 location = capture->stacks.at[sample->stack].location;

	return &capture->objects.at[capture->locations.at[location].object];
}

static bool warns(const struct capture *capture, const char *words)
{
	vec_for_each(warning, &capture->warnings)
		if (warning->text && strstr(warning->text, words))
			return true;
	return false;
}

/* One ring has the odd times. The other comes later, with the even ones and the mapping. */
static struct encoder two_rings(enum form form, u64 samples)
{
	AUTO_ENCODER records = { .big_endian = form & FORM_BIG_ENDIAN };

	put_mapping(&records, 0, KERNEL, "[kernel.kallsyms]_text", 0);
	put_mapping(&records, 0, MODULE, "/lib/modules/xfs.ko", 0);
	for (u64 i = 1; i < samples; i += 2)
		put_sample(&records, 1000 + i, PROGRAM + i % 100);
	put_mapping(&records, 999, PROGRAM, "/nonexistent/program", 5);
	for (u64 i = 0; i < samples; i += 2)
		put_sample(&records, 1000 + i, i % 4 ? MODULE + 8 : KERNEL + 8);
	return file_around(&records, form);
}

static void every_form_gives_the_same_samples(void)
{
	static const char *const objects[] = { "vmlinux", "program", NULL, "program" };

	for (enum form form = 0; form < FORMS; form++) {
		CLEANUP(vec_free) struct sample_list samples = {};
		AUTO_ENCODER file = two_rings(form, 30000);
		AUTO_CAPTURE capture = NULL;

		REQUIRE(CHECK_OK(import(&file, &capture)));
		CHECK_STR(capture->recording.arch, form & FORM_BIG_ENDIAN ? "s390x" : "x86_64");
		CHECK(warns(capture, "addresses in modules are unknown"));
		CHECK(warns(capture, "left out its build ID") && !warns(capture, "cut short"));
		samples = samples_of(capture);
		REQUIRE(CHECK_EQ(samples.len, 30000));
		vec_for_each(sample, &samples) {
			size_t i = sample - samples.at;

			CHECK(sample->time_ns == 1000 + i && sample->period == 250000);
			CHECK(sample->cpu == 1 && capture->threads.at[sample->thread].pid == PID);
			CHECK_STR(object_of(capture, sample)->name, objects[i % 4]);
		}
		CHECK_STR((char *)object_of(capture, &samples.at[1])->build_id.bytes,
			  "the twenty bytes ID.");
	}
}

static void only_the_last_file_of_a_path_has_its_build_id(void)
{
	CLEANUP(vec_free) struct sample_list samples = {};
	AUTO_ENCODER records = {}, file = {};
	AUTO_CAPTURE capture = NULL;

	for (u64 inode = 1; inode <= 2; inode++) {
		put_mapping(&records, 10 * inode, PROGRAM, "/nonexistent/program", inode);
		put_sample(&records, 10 * inode + 1, PROGRAM);
	}
	file = file_around(&records, 0);
	REQUIRE(CHECK_OK(import(&file, &capture)));
	samples = samples_of(capture);
	REQUIRE(CHECK_EQ(samples.len, 2));
	CHECK_EQ(object_of(capture, &samples.at[0])->build_id.size, 0);
	CHECK_EQ(object_of(capture, &samples.at[1])->build_id.size, 20);
}

static void lost_records_end_the_mappings(void)
{
	CLEANUP(vec_free) struct sample_list samples = {};
	AUTO_ENCODER records = {}, file = {};
	AUTO_CAPTURE capture = NULL;
	size_t start;

	put_mapping(&records, 1, PROGRAM, "/nonexistent/program", 1);
	put_sample(&records, 10, PROGRAM);
	start = record_begin(&records, PERF_RECORD_LOST, 0);
	put(&records, 0, 8);
	put(&records, 40, 8);
	put_trailer(&records, start, 20);
	put_sample(&records, 21, PROGRAM);
	put_mapping(&records, 30, PROGRAM, "/nonexistent/program", 1);
	put_sample(&records, 31, PROGRAM);
	/* The closing total repeats the 40. */
	start = record_begin(&records, PERF_RECORD_LOST_SAMPLES, 0);
	put(&records, 40, 8);
	put_trailer(&records, start, 0);

	file = file_around(&records, 0);
	REQUIRE(CHECK_OK(import(&file, &capture)));
	samples = samples_of(capture);
	REQUIRE(CHECK_EQ(samples.len, 3));
	CHECK_STR(object_of(capture, &samples.at[0])->name, "program");
	CHECK_STR(object_of(capture, &samples.at[1])->name, NULL);
	CHECK_STR(object_of(capture, &samples.at[2])->name, "program");
	CHECK_EQ(capture_lost_samples(capture), 40);
	CHECK(warns(capture, "perf lost records"));
}

static void a_loss_that_was_never_announced_ends_them_too(void)
{
	CLEANUP(vec_free) struct sample_list samples = {};
	AUTO_ENCODER records = {}, file = {};
	AUTO_CAPTURE capture = NULL;
	size_t start;

	put_mapping(&records, 1, PROGRAM, "/nonexistent/program", 1);
	for (u64 round = 0; round < 10; round++) {
		put_sample(&records, 10 + round, PROGRAM);
		record_end(&records, record_begin(&records, 68, 0));
	}
	start = record_begin(&records, PERF_RECORD_LOST_SAMPLES, 0);
	put(&records, 2, 8);
	put_trailer(&records, start, 0);

	file = file_around(&records, 0);
	REQUIRE(CHECK_OK(import(&file, &capture)));
	samples = samples_of(capture);
	REQUIRE(CHECK_EQ(samples.len, 10));
	CHECK_STR(object_of(capture, &samples.at[7])->name, "program");
	CHECK_STR(object_of(capture, &samples.at[8])->name, NULL);
	CHECK_EQ(capture_lost_samples(capture), 2);
}

static void a_hardware_trace_is_named(void)
{
	AUTO_ENCODER records = {}, file = {};
	AUTO_CAPTURE capture = NULL;

	record_end(&records, record_begin(&records, 70, 0));
	file = file_around(&records, 0);
	CHECK_FAILS(import(&file, &capture), "hardware trace");
}

static void damage_gives_an_error_or_a_capture(void)
{
	size_t refused = 0, rounds = 600;

	for (size_t round = 0; round < rounds; round++) {
		AUTO_ENCODER file = two_rings(round % FORMS, 8);
		CLEANUP(error_free_p) struct error *error = NULL;
		AUTO_CAPTURE capture = NULL;

		for (u64 flips = ktap_random(4); flips; flips--)
			file.bytes.at[8 + ktap_random(file.bytes.len - 8)] = ktap_random(256);
		if (!ktap_random(3))
			file.bytes.len = 8 + ktap_random(file.bytes.len - 8);
		error = import(&file, &capture);
		refused += !!error;
		if (error)
			CHECK_THAT(strstr(error->message, "perf.data") &&
					   strstr(error->message, "; "),
				   "no cause and remedy in \"%s\"", error->message);
		else
			CHECK(!capture->cut_short && !capture->damaged_chunks);
	}
	CHECK(refused > 0 && refused < rounds / 2);
}

int main(void)
{
	return KTAP_RUN(KTAP_TEST(every_form_gives_the_same_samples),
			KTAP_TEST(only_the_last_file_of_a_path_has_its_build_id),
			KTAP_TEST(lost_records_end_the_mappings),
			KTAP_TEST(a_loss_that_was_never_announced_ends_them_too),
			KTAP_TEST(a_hardware_trace_is_named),
			KTAP_TEST(damage_gives_an_error_or_a_capture));
}
