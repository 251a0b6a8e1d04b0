// SPDX-License-Identifier: GPL-2.0
/* The record parser in both byte orders, and what samples become for ingest. */
#include "capture/model.h"
#include "ktap.h"
#include "perf_encode.h"
#include "record/perf_input.h"

#define ROUNDS 2000
#define LIST_MAX 12
#define NOISE 0x5a5a5a5a5a5a5a5aULL

struct truth {
	struct perf_event_attr attr;
	u64 id, ip, time_ns, period, abi;
	u32 pid, tid, cpu;
	size_t depth, stack_words;
	u64 chain[LIST_MAX], registers[64], stack[LIST_MAX];
};

static struct truth truth_random(void)
{
	struct truth truth;

	for (size_t i = 0; i < sizeof(truth); i++)
		((u8 *)&truth)[i] = ktap_random(256);
	truth.attr.sample_type &= PERF_SAMPLE_IDENTIFIER * 2 - 1;
	truth.attr.branch_sample_type &= PERF_SAMPLE_BRANCH_HW_INDEX;
	truth.attr.sample_id_all = 1;
	truth.abi %= 3;
	truth.depth %= LIST_MAX;
	truth.stack_words %= LIST_MAX;
	return truth;
}

static void put_words(struct encoder *out, const u64 *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put(out, words ? words[i] : NOISE, 8);
}

static void put_if(struct encoder *out, bool present, u64 value)
{
	put_words(out, &value, present);
}

static void put_counts(struct encoder *out, u64 format)
{
	size_t members = format & PERF_FORMAT_GROUP ? ktap_random(4) : 1;

	put_if(out, format & PERF_FORMAT_GROUP, members);
	put_if(out, format & PERF_FORMAT_TOTAL_TIME_ENABLED, NOISE);
	put_if(out, format & PERF_FORMAT_TOTAL_TIME_RUNNING, NOISE);
	while (members--)
		put_words(out, NULL,
			  1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST));
}

static void put_common(struct encoder *out, const struct truth *truth, u64 fields)
{
	if (fields & PERF_SAMPLE_TID)
		put_pair(out, truth->pid, truth->tid);
	put_if(out, fields & PERF_SAMPLE_TIME, truth->time_ns);
	put_if(out, fields & PERF_SAMPLE_ADDR, NOISE);
	put_if(out, fields & PERF_SAMPLE_ID, truth->id);
	put_if(out, fields & PERF_SAMPLE_STREAM_ID, NOISE);
	if (fields & PERF_SAMPLE_CPU)
		put_pair(out, truth->cpu, 0);
}

static void put_sample(struct encoder *out, const struct truth *truth, u16 misc)
{
	size_t start = record_begin(out, PERF_RECORD_SAMPLE, misc);
	u64 fields = truth->attr.sample_type;

	put_if(out, fields & PERF_SAMPLE_IDENTIFIER, truth->id);
	put_if(out, fields & PERF_SAMPLE_IP, truth->ip);
	put_common(out, truth, fields);
	put_if(out, fields & PERF_SAMPLE_PERIOD, truth->period);
	if (fields & PERF_SAMPLE_READ)
		put_counts(out, truth->attr.read_format);
	if (fields & PERF_SAMPLE_CALLCHAIN) {
		put(out, truth->depth, 8);
		put_words(out, truth->chain, truth->depth);
	}
	if (fields & PERF_SAMPLE_RAW) {
		put_pair(out, 12, 0);
		put(out, NOISE, 8);
	}
	if (fields & PERF_SAMPLE_BRANCH_STACK) {
		put(out, 2, 8);
		put_words(out, NULL, 2 * 3 + !!truth->attr.branch_sample_type);
	}
	if (fields & PERF_SAMPLE_REGS_USER) {
		put(out, truth->abi, 8);
		for (int i = 0; truth->abi && i < 64; i++)
			put_if(out, truth->attr.sample_regs_user >> i & 1, truth->registers[i]);
	}
	if (fields & PERF_SAMPLE_STACK_USER) {
		put(out, truth->stack_words ? sizeof(truth->stack) : 0, 8);
		put_words(out, truth->stack, truth->stack_words ? LIST_MAX : 0);
		put_if(out, truth->stack_words, truth->stack_words * 8);
	}
	record_end(out, start);
}

/* Also checks that the record fails to parse if anything is cut off. */
static bool parse(const struct encoder *out, const struct truth *truth, struct perf_record *record)
{
	struct cursor stream = cursor_over(out->bytes.at, out->bytes.len, out->big_endian), body,
		      cut;
	struct perf_event_header header;
	u64 fields = truth->attr.sample_type;

	if (!CHECK(perf_record_take(&stream, &header, &body) && !stream.left))
		return false;
	if (header.type == PERF_RECORD_SAMPLE && body.left) {
		cut = body;
		cut.left = ktap_random(body.left);
		CHECK(!perf_record_parse(&truth->attr, &header, cut, record));
	}
	if (!CHECK(perf_record_parse(&truth->attr, &header, body, record)))
		return false;
	CHECK_EQ(record->time_ns, fields & PERF_SAMPLE_TIME ? truth->time_ns : 0);
	CHECK_EQ(record->cpu, fields & PERF_SAMPLE_CPU ? truth->cpu : 0);
	CHECK_EQ(record->id, fields & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER) ? truth->id : 0);
	return CHECK_EQ(perf_record_id(&truth->attr, header.type, body), record->id);
}

static void check_words(struct cursor cursor, const u64 *words, size_t count)
{
	CHECK_EQ(cursor.left, count * 8);
	for (size_t i = 0; i < count; i++)
		CHECK_EQ(cursor_u64(&cursor), words[i]);
}

static void samples_round_trip(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		CLEANUP(encoder_free) struct encoder out = { .big_endian = round & 1 };
		struct truth truth = truth_random();
		u64 fields = truth.attr.sample_type;
		struct perf_record record;

		put_sample(&out, &truth, 0);
		REQUIRE(parse(&out, &truth, &record));
		CHECK_EQ(record.sample.ip, fields & PERF_SAMPLE_IP ? truth.ip : 0);
		CHECK_EQ(record.pid, fields & PERF_SAMPLE_TID ? truth.pid : 0);
		CHECK_EQ(record.tid, fields & PERF_SAMPLE_TID ? truth.tid : 0);
		CHECK_EQ(record.sample.period,
			 fields & PERF_SAMPLE_PERIOD ? truth.period : truth.attr.sample_period);
		check_words(record.sample.chain, truth.chain,
			    fields & PERF_SAMPLE_CALLCHAIN ? truth.depth : 0);
		check_words(record.sample.stack, truth.stack,
			    fields & PERF_SAMPLE_STACK_USER ? truth.stack_words : 0);
		for (int i = 0; fields & PERF_SAMPLE_REGS_USER && truth.abi && i < 64; i++)
			if (truth.attr.sample_regs_user >> i & 1)
				CHECK_EQ(cursor_u64(&record.sample.registers), truth.registers[i]);
		CHECK_EQ(record.sample.registers.left, 0);
	}
}

static void put_trailer(struct encoder *out, const struct truth *truth)
{
	put_common(out, truth, truth->attr.sample_type & ~PERF_SAMPLE_ADDR);
	put_if(out, truth->attr.sample_type & PERF_SAMPLE_IDENTIFIER, truth->id);
	record_end(out, 0);
}

static void mappings_round_trip(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		CLEANUP(encoder_free) struct encoder out = { .big_endian = round & 1 };
		const char *path = "/usr/lib/a library.so" + ktap_random(20);
		struct truth truth = truth_random();
		bool with_id = round & 2;
		struct perf_record record;

		record_begin(&out, PERF_RECORD_MMAP2, with_id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0);
		put_pair(&out, 7, 8);
		put_words(&out, truth.chain, 3);
		if (with_id) {
			buffer_put(&out.bytes,
				   "\x10\0\0\0"
				   "0123456789abcdefghij",
				   24);
		} else {
			put_pair(&out, 254, 1);
			put_words(&out, truth.stack, 2);
		}
		put_pair(&out, 5, 2);
		put_string(&out, path);
		put_trailer(&out, &truth);

		REQUIRE(parse(&out, &truth, &record));
		CHECK(record.pid == 7 && record.tid == 8 && record.mmap.executable);
		CHECK(record.mmap.start == truth.chain[0] && record.mmap.size == truth.chain[1] &&
		      record.mmap.file_offset == truth.chain[2]);
		CHECK_STR(record.mmap.path, path);
		CHECK_STR((char *)record.mmap.build_id.bytes, with_id ? "0123456789abcdef" : "");
		CHECK_EQ(record.mmap.device_major, with_id ? 0 : 254);
		CHECK_EQ(record.mmap.inode, with_id ? 0 : truth.stack[0]);
	}
}

static void text_events_round_trip(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		CLEANUP(encoder_free) struct encoder out = { .big_endian = round & 1 };
		struct truth truth = truth_random();
		struct perf_record record;

		record_begin(&out, PERF_RECORD_KSYMBOL, 0);
		put(&out, truth.ip, 8);
		put(&out, 300, 4);
		put(&out, PERF_RECORD_KSYMBOL_TYPE_BPF, 2);
		put(&out, round >> 1 & 1, 2);
		put_string(&out, "bpf_prog");
		put_trailer(&out, &truth);
		/* What other listeners add on some kernels. */
		for (u64 stale = ktap_random(4); stale; stale--)
			put(&out, ktap_random(0), 8);
		record_end(&out, 0);

		REQUIRE(parse(&out, &truth, &record));
		CHECK(record.ksymbol.start == truth.ip && record.ksymbol.size == 300);
		CHECK_EQ(record.ksymbol.removed, round >> 1 & 1);
		CHECK_STR(record.ksymbol.name, "bpf_prog");
	}
}

#define K PERF_CONTEXT_KERNEL
#define U PERF_CONTEXT_USER
#define IN_KERNEL PERF_RECORD_MISC_KERNEL
#define IN_USER PERF_RECORD_MISC_USER

#define IRQ CHAIN_INTERRUPTED

static bool core_symbol(struct kernel_source *source, u64 address, struct kernel_symbol *symbol)
{
	snprintf(symbol->name, sizeof(symbol->name), "%s",
		 address == 19 ? "asm_sysvec_apic_timer_interrupt" : "el1h_64_irq_handler");
	return true;
}

/* The sampled address is 1, the user pc register 9, and a chain has room for four. */
static void chains_become_inputs(void)
{
	static const struct {
		const char *arch;
		u16 mode;
		u64 chain[8];
		u32 flags;
		u16 kernel_depth;
		u64 frames[6];
	} cases[] = {
		{ "x86_64", IN_KERNEL, { K, 1, 2 }, 0, 2, { 1, 2, 9 } },
		{ "riscv64", IN_KERNEL, { K, 1, 2, U, 9 }, 0, 2, { 1, 2, 9 } },
		{ "x86_64", IN_KERNEL, { K, 7, 2 }, 0, 2, { 1, 2, 9 } },
		{ "x86_64", IN_KERNEL, { K, 1, 2, 3, 4 }, SAMPLE_KERNEL_CUT, 4, { 1, 2, 3, 4, 9 } },
		{ "x86_64", IN_KERNEL, { K, 1, 2, U, 9, 8 }, SAMPLE_USER_CUT, 2, { 1, 2, 9, 8 } },
		{ "x86_64", IN_KERNEL, { K, 1, 20, 2 }, 0, 4, { 1, 20, IRQ, 2, 9 } },
		{ "x86_64", IN_KERNEL, { K, 1, 19, 20 }, 0, 3, { 1, 19, 20, 9 } },
		{ "aarch64", IN_KERNEL, { K, 1, 2 }, SAMPLE_MISSING_CALLER, 2, { 1, 2, 9 } },
		{ "s390x", IN_KERNEL, { K, 1, 2 }, SAMPLE_MISSING_CALLER, 2, { 1, 2, 9 } },
		{ "s390x", IN_KERNEL, { K, 1 }, SAMPLE_KERNEL_CUT, 1, { 1, 9 } },
		{ "x86_64", IN_USER, {}, SAMPLE_USER, 0, { 1 } },
		{ "x86_64", IN_USER, { U, 1, 5, -640ULL, 6 }, SAMPLE_USER, 0, { 1, 5 } },
		{ "x86_64", PERF_RECORD_MISC_GUEST_KERNEL, { K, 1, 2 }, SAMPLE_GUEST, 1, { 1 } },
	};
	static const struct kernel_source_ops ops = { .core_symbol = core_symbol };
	CLEANUP(perf_interrupts_free)
	struct perf_interrupts interrupts = { &(struct kernel_source){ &ops } };

	array_for_each(one, cases) {
		CLEANUP(encoder_free) struct encoder out = { .big_endian = ktap_random(2) };
		const struct abi *abi = abi_of_task(arch_by_name(one->arch), false);
		struct truth truth = { .ip = 1, .pid = 3, .abi = PERF_SAMPLE_REGS_ABI_64 };
		struct perf_sample_source source = { &truth.attr, abi, 1, &interrupts };
		CLEANUP(vec_free) struct batch batch = {};
		const struct sample_input *sample;
		struct perf_record record;
		size_t depth;

		truth.attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN |
					 PERF_SAMPLE_REGS_USER;
		truth.attr.sample_regs_user = 1ULL << abi->sampled_pc | 0x6;
		truth.attr.sample_max_stack = 4;
		truth.registers[abi->sampled_pc] = 9;
		for (; one->chain[truth.depth]; truth.depth++)
			truth.chain[truth.depth] = one->chain[truth.depth];
		put_sample(&out, &truth, one->mode);
		REQUIRE(parse(&out, &truth, &record));
		perf_input_sample(&batch, &source, &record);

		sample = (const void *)((struct input *)batch.at)->body;
		depth = sample->kernel_depth + sample->user_depth;
		CHECK_EQ(sample->flags, one->flags);
		CHECK_EQ(sample->kernel_depth, one->kernel_depth);
		CHECK(sample->pid == 3 && sample->cpu == CPU_NONE);
		CHECK_THAT(!one->frames[depth] && !memcmp(sample->words, one->frames, depth * 8),
			   "case %td has other frames", one - cases);
	}
}

int main(void)
{
	return KTAP_RUN(KTAP_TEST(samples_round_trip), KTAP_TEST(mappings_round_trip),
			KTAP_TEST(text_events_round_trip), KTAP_TEST(chains_become_inputs));
}
