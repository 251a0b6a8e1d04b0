// SPDX-License-Identifier: GPL-2.0
/* Listings of hand-made code. cross/annotate_test.sh holds real code against binutils. */
/* targets: host */
#include <elf.h>

#include "listed.h"

#define MODULE 0xffffffffc0123000ULL
#define CORE (MODULE - 0x1000000)
#define NEIGHBOUR (MODULE + 0x200000)
#define CONTESTED (MODULE + 0x300000)

#define CODE(text) .bytes = (text), .size = sizeof(text) - 1

/* @expected has the rows with "; " between them. */
static void check_texts(const struct listing *listing, bool shared, const char *expected)
{
	AUTO_BUFFER all = {};

	vec_for_each(row, &listing->rows) {
		const char *text = shared ? row->shared_text : row->text;

		buffer_put(&all, "; ", all.len ? 2 : 0);
		buffer_put(&all, text, strlen(text));
	}
	buffer_put(&all, "", 1);
	CHECK_STR((char *)all.at, expected);
}

#define CHECK_LISTS(shared, expected, architecture, ...)                                 \
	do {                                                                             \
		AUTO_LISTED listed = {};                                                 \
		const struct listed_input input = { architecture, MODULE, __VA_ARGS__ }; \
                                                                                         \
		if (CHECK_OK(listed_create(&input, &listed)))                            \
			check_texts(listed.listing, shared, expected);                   \
	} while (0)

static void data_does_not_derail(void)
{
	/* Read straight through, the lone e8 would swallow what is jumped to. */
	CHECK_LISTS(false, "jmp 0x3; .byte 0xe8; xorl %eax, %eax; incl %eax; retq", "x86_64",
		    CODE("\xeb\x01\xe8\x31\xc0\xff\xc0\xc3"));
	/* Only a sample says where the code after an indirect jump starts. */
	CHECK_LISTS(false, "jmpq *%rax; .byte 0xe8; xorl %eax, %eax; incl %eax; retq", "x86_64",
		    CODE("\xff\xe0\xe8\x31\xc0\xff\xc0\xc3"), .sampled = 3);
	/* The literal looks like an instruction. */
	CHECK_LISTS(false, "ldr w0, 0x8; ret; .byte 0xc0, 0x03, 0x5f, 0xd6", "aarch64",
		    CODE("\x40\x00\x00\x18\xc0\x03\x5f\xd6\xc0\x03\x5f\xd6"));
	CHECK_LISTS(false, "j 0x6; .byte 0xff, 0xff; br %r14", "s390x",
		    CODE("\xa7\xf4\x00\x03\xff\xff\x07\xfe"));
	CHECK_LISTS(false, "j 0x4; .byte 0x13, 0x05; ret", "riscv64",
		    CODE("\x11\xa0\x13\x05\x82\x80"));
}

static void extensions_are_on(void)
{
	CHECK_LISTS(false, "lock incl (%rdi); vpxorq %zmm0, %zmm1, %zmm2", "x86_64",
		    CODE("\xf0\xff\x07\x62\xf1\xf5\x48\xef\xd0"));
	CHECK_LISTS(false, "paciasp; ldadd w0, w1, [x2]; ptrue p0.b; aese v0.16b, v1.16b",
		    "aarch64",
		    CODE("\x3f\x23\x03\xd5\x41\x00\x20\xb8\xe0\xe3\x18\x25\x20\x48\x28\x4e"));
	CHECK_LISTS(false, "ldtr x3, [x3, #0x8]", "aarch64", CODE("\x63\x88\x40\xf8"));
	CHECK_LISTS(false, "vx %v0, %v1, %v2; selgre %r1, %r2, %r3", "s390x",
		    CODE("\xe7\x01\x20\x00\x00\x6d\xb9\xe3\x38\x12"));
	CHECK_LISTS(false, "andn a0, a1, a2; vxor.vv v1, v2, v3", "riscv64",
		    CODE("\x33\xf5\xc5\x40\xd7\x80\x21\x2e"));
}

static void define_module(struct writer *writer, u64 address, const char *name, u64 since_ns,
			  u64 until_ns)
{
	const struct section text = { ".text", address, 0x1000, SECTION_CODE };
	u32 object = writer_define(writer, RECORD_OBJECT,
				   &(struct object){ OBJECT_MODULE, .name = name,
						     .sections = { &text, 1 }, .since_ns = since_ns,
						     .until_ns = until_ns });

	writer_define(writer, RECORD_SYMBOL, &(struct symbol){ object, 0, address, 16, name });
}

static void define_targets(struct writer *writer)
{
	static const char *const names[] = { "kfree", "__x86_return_thunk",
					     "__x86_indirect_thunk_array" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		writer_define(writer, RECORD_SYMBOL,
			      &(struct symbol){ LISTED_KERNEL, 0, CORE + 16 * i, 16, names[i] });
	define_module(writer, NEIGHBOUR, "earlier", 10, 50);
	define_module(writer, NEIGHBOUR, "present", 60, 300);
	define_module(writer, NEIGHBOUR, "later", 400, 0);
	define_module(writer, CONTESTED, "one", 10, 150);
	define_module(writer, CONTESTED, "other", 160, 0);
}

static void put_branch(struct buffer *code, const char *opcode, u64 target)
{
	u32 distance;

	buffer_put(code, opcode, strlen(opcode));
	distance = htole32(target - (MODULE + code->len + sizeof(distance)));
	buffer_put(code, &distance, sizeof(distance));
}

static void targets_are_those_of_the_time(void)
{
	AUTO_BUFFER code = {};

	put_branch(&code, "\xe8", CORE);
	put_branch(&code, "\xe8", NEIGHBOUR);
	put_branch(&code, "\xe8", CONTESTED);
	put_branch(&code, "\xe8", CORE + 48);
	put_branch(&code, "\xe8", MODULE + 0x500);
	put_branch(&code, "\xe8", MODULE);
	put_branch(&code, "\xe8", CORE + 32);
	CHECK_LISTS(
		false,
		"callq kfree; callq present; callq 0xffffffffc0423000; "
		"callq 0xffffffffbf123030; callq .text+0x500; callq f; callq __x86_indirect_thunk_rax",
		"x86_64", code.at, code.len, .define_more = define_targets);
}

static void blocks_end_as_the_code_does(void)
{
	static const struct block expected[] = {
		{ 0, 2, 1, BLOCK_NONE },
		{ 2, 2, 2, 1, .loop_head = true, .loop_depth = 1 },
		{ 4, 1, 3, BLOCK_NONE, EXIT_LEAVE },
		{ 5, 2, BLOCK_NONE, BLOCK_NONE, EXIT_RETURN },
		{ 7, 1, BLOCK_NONE, BLOCK_NONE, EXIT_INDIRECT },
		{ 8, 1, BLOCK_NONE, BLOCK_NONE, EXIT_TRAP },
	};
	AUTO_LISTED listed = {};
	AUTO_BUFFER code = {};

	put_branch(&code, "\xe8", CORE);
	buffer_put(&code, "\x90\xff\xc8\x75\xfc", 5); /* nop; 1: dec; jne 1b */
	put_branch(&code, "\x0f\x84", CORE);
	put_branch(&code, "\xe9", CORE + 16);
	buffer_put(&code, "\xcc", 1);
	put_branch(&code, "\xe9", CORE + 32);
	buffer_put(&code, "\x0f\x0b", 2);
	REQUIRE(CHECK_OK(listed_create(
		&(struct listed_input){ "x86_64", MODULE, code.at, code.len, 8, define_targets },
		&listed)));
	REQUIRE(CHECK_EQ(listed.listing->blocks.len, ARRAY_SIZE(expected)));
	listing_weigh(listed.listing, listed.profile->events.at);
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		const struct block *got = &listed.listing->blocks.at[i], *want = &expected[i];

		CHECK_THAT(got->first == want->first && got->count == want->count &&
				   got->next == want->next && got->taken == want->taken &&
				   got->exit == want->exit && got->loop_head == want->loop_head &&
				   got->loop_depth == want->loop_depth,
			   "block %zu differs", i);
		CHECK_EQ(listed.listing->block_figures[i].self.samples, i == 1);
	}
}

static void define_sample_in_kernel(struct writer *writer)
{
	const u32 chain[] = {
		writer_location(writer, &(struct location){ CORE, LISTED_KERNEL }, 0),
		writer_location(writer, &(struct location){ MODULE + 2, LISTED_MODULE, 1 }, MODULE),
	};

	writer_sample(writer,
		      &(struct sample){ 140, 1, writer_stack(writer, chain, 2), .event = 1 });
}

static void a_system_call_has_its_time(void)
{
	AUTO_LISTED listed = {};

	REQUIRE(CHECK_OK(
		listed_create(&(struct listed_input){ "x86_64", MODULE, CODE("\x0f\x05\xc3"), 2,
						      define_sample_in_kernel },
			      &listed)));
	listing_weigh(listed.listing, listed.profile->events.at);
	vec_for_each(row, &listed.listing->rows) {
		CHECK_EQ(row->figures.total.samples, 1);
		CHECK_EQ(row->figures.self.samples, row->insn->offset == 2);
	}
}

static void shared_text_has_no_address(void)
{
	CHECK_LISTS(true,
		    "movq $?, %rdi; movq $.text+0x800, %rsi; movq ?(,%rax,8), %rax; "
		    "incl %gs:?(%rip); movabsq $?, %rax; callq ?; addl $0x1000, %eax",
		    "x86_64",
		    CODE("\x48\xc7\xc7\x00\x10\x20\x81\x48\xc7\xc6\x00\x38\x12\xc0"
			 "\x48\x8b\x04\xc5\x00\x10\x20\x82\x65\xff\x05\x00\xd0\xef\x3f"
			 "\x48\xb8\x00\x00\x00\x00\x80\x88\xff\xff\xe8\x00\x00\xf0\xff"
			 "\x05\x00\x10\x00\x00"));
	CHECK_LISTS(true, "adrp x0, ?; mov x1, #?; movk x1, #?, lsl #?; bl ?; .byte ?, ?, ?, ?",
		    "aarch64",
		    CODE("\x00\x00\xf0\x90\x01\x68\x84\xd2\x41\x02\xa0\xf2\x00\x00\x00\x97"
			 "\xff\xff\xff\xff"));
	CHECK_LISTS(
		true, "larl %r1, ?; brasl %r14, ?; lgrl %r2, ?", "s390x",
		CODE("\xc0\x10\xff\xf0\x00\x00\xc0\xe5\xff\xf0\x00\x00\xc4\x28\xff\xf0\x00\x00"));
	CHECK_LISTS(true, "auipc ra, ?; jalr ?; auipc a0, ?", "riscv64",
		    CODE("\x97\x00\x00\xf0\xe7\x80\x00\x01\x17\x05\x00\xf0"));
}

static void stubs_give_their_targets(void)
{
	static const struct {
		u16 machine;
		const char *bytes;
		size_t size;
		struct stub stub; /* without a size if it is none */
	} cases[] = {
		{ EM_AARCH64,
		  CODE("\x10\x80\xff\x90\x10\x42\x00\x91\x00\x02\x1f\xd6"),
		  { 12, CORE + 16 } },
		/* The veneer of an adrp, which jumps back. */
		{ EM_AARCH64, CODE("\x10\x80\xff\x90\x10\x42\x00\x91\x00\x01\x00\x14") },
		{ EM_S390,
		  CODE("\x0d\x10\xe3\x10\x10\x0c\x00\x04\x07\xf1\0\0\0\0\0\0\0\0\1\2\3\4"),
		  { 10, 0x01020304 } },
		{ EM_S390,
		  CODE("\x0d\x10\xe3\x10\x10\x0c\x00\x04\xc0\xf4\0\0\0\7\0\0\0\0\1\2\3\4"),
		  { 14, 0x01020304 } },
		{ EM_S390, CODE("\x0d\x10\xe3\x10\x10\x0c\x00\x04\x07\xf1\0\0\0\0\0\0\0\0\1\2\3") },
	};

	array_for_each(test, cases) {
		const struct machine_code code = { (const u8 *)test->bytes, test->size, MODULE };
		struct stub stub;

		if (CHECK_EQ(instruction_set_of(test->machine)->stub(&code, &stub),
			     !!test->stub.size) &&
		    test->stub.size) {
			CHECK_EQ(stub.size, test->stub.size);
			CHECK_EQ(stub.target, test->stub.target);
		}
	}
}

static void check_covers(const struct listing *listing, size_t size)
{
	u64 offset = 0, rows = 0;

	vec_for_each(row, &listing->rows) {
		CHECK_EQ(row->insn->offset, offset);
		CHECK_THAT(*row->text && !strstr(row->shared_text, "0xffffffff"), "\"%s\"",
			   row->shared_text);
		offset += row->insn->size;
	}
	CHECK_EQ(offset, size);
	vec_for_each(block, &listing->blocks) {
		CHECK_EQ(block->first, rows);
		rows += block->count;
	}
	CHECK_EQ(rows, listing->rows.len);
	CHECK_EQ(listing->figures.self.samples, 1);
}

static void any_bytes_are_covered_once(void)
{
	static const char *const arches[] = { "x86_64", "aarch64", "s390x", "riscv64" };
	u8 bytes[2000];

	for (int round = 0; round < 200; round++) {
		size_t size = 1 + ktap_random(round < 100 ? 20 : sizeof(bytes));
		AUTO_LISTED listed = {};

		for (size_t i = 0; i < size; i++)
			bytes[i] = ktap_random(256);
		REQUIRE(CHECK_OK(
			listed_create(&(struct listed_input){ arches[round % 4], MODULE, bytes,
							      size, ktap_random(size) },
				      &listed)));
		listing_weigh(listed.listing, listed.profile->events.at);
		check_covers(listed.listing, size);
	}
}

int main(void)
{
	return KTAP_RUN(
		KTAP_TEST(data_does_not_derail), KTAP_TEST(extensions_are_on),
		KTAP_TEST(targets_are_those_of_the_time), KTAP_TEST(blocks_end_as_the_code_does),
		KTAP_TEST(shared_text_has_no_address), KTAP_TEST(a_system_call_has_its_time),
		KTAP_TEST(stubs_give_their_targets), KTAP_TEST(any_bytes_are_covered_once));
}
