// SPDX-License-Identifier: GPL-2.0
/*
 * Makes up functions, edits them, and assembles both versions for x86. Each piece of code keeps its
 * identity through the edits, which is the truth that the match is held against.
 */
/* targets: host */
#include "profile/block_match.h"

#include "listed.h"

#define ROUNDS 150
#define BODY_MAX 12

/* A body of instructions, and one of these after it. */
enum piece_end {
	END_SKIP, /* a conditional jump past the next piece */
	END_LOOP, /* a conditional jump to its own start */
	END_RETURN, /* only the last piece */
};

struct piece {
	u32 identity;
	enum piece_end ending;
	u32 length;
	u32 body[BODY_MAX];
	u32 offset; /* once assembled */
};

struct version {
	VEC(struct piece) pieces;
	struct listed listed;
};

static void version_free(struct version *version)
{
	vec_free(&version->pieces);
	listed_free(&version->listed);
}

#define AUTO_VERSION CLEANUP(version_free) struct version

static void body_fill(struct piece *piece)
{
	piece->length = 1 + ktap_random(BODY_MAX);
	array_for_each(word, piece->body)
		*word = ktap_random(1U << 31);
}

static struct piece piece_make(enum piece_end ending)
{
	static u32 identities;
	struct piece piece = { ++identities, ending };

	body_fill(&piece);
	return piece;
}

static void put_word(struct buffer *code, u32 word)
{
	word = htole32(word);
	buffer_put(code, &word, sizeof(word));
}

/* There are few kinds, so short pieces repeat. What holds an address differs every time. */
static void put_instruction(struct buffer *code, u32 word)
{
	static const u8 operations[] = { 0x01, 0x29, 0x31, 0x21, 0x09, 0x89, 0x39, 0x85 };

	if (word % 8 == 0) {
		buffer_put(code, "\x8b\x05", 2); /* mov X(%rip), %eax */
		put_word(code, 0x80000 + ktap_random(0x1000000));
	} else if (word % 8 == 1) {
		buffer_put(code, "\x48\xc7\xc7", 3); /* mov $X, %rdi */
		put_word(code, 0x81000000 + ktap_random(0x1000000));
	} else {
		vec_push(code, operations[word >> 3 & 7]);
		vec_push(code, 0xc0 | (word >> 6 & 0x1b));
	}
}

static bool version_list(struct version *version)
{
	struct piece *pieces = version->pieces.at, *last = vec_last(&version->pieces);
	AUTO_BUFFER code = {};

	vec_for_each(piece, &version->pieces) {
		piece->offset = code.len;
		for (u32 i = 0; i < piece->length; i++) {
			put_instruction(&code, piece->body[i]);
			if (!ktap_random(8))
				vec_push(&code, 0x90);
		}
		buffer_put(&code, piece == last ? "\xc3" : "\x0f\x85\0\0\0", piece == last ? 1 : 6);
	}
	for (struct piece *piece = pieces; piece < last; piece++) {
		const struct piece *to = piece->ending == END_LOOP ? piece : min(piece + 2, last);
		u32 distance = htole32(to->offset - piece[1].offset);

		memcpy(code.at + piece[1].offset - 4, &distance, 4);
	}
	/* Each piece ends with a branch, and so is one block. */
	return CHECK_OK(listed_create(
		       &(struct listed_input){ "x86_64",
					       0xffffffffc0000000 + 16 * ktap_random(99999),
					       code.at, code.len },
		       &version->listed)) &&
	       CHECK_EQ(version->listed.listing->blocks.len, version->pieces.len);
}

static void versions_make(struct version *base, struct version *new)
{
	for (u64 count = 3 + ktap_random(40); count; count--)
		vec_push(&base->pieces, piece_make(ktap_random(4) ? END_SKIP : END_LOOP));
	vec_push(&base->pieces, piece_make(END_RETURN));
	vec_for_each(piece, &base->pieces)
		vec_push(&new->pieces, *piece);
}

static void insert_pieces(struct version *version, u64 count)
{
	while (count--)
		*vec_splice(&version->pieces, ktap_random(version->pieces.len), 0, 1) =
			piece_make(ktap_random(4) ? END_SKIP : END_LOOP);
}

static u32 partner(const struct block_match *match, int side, u32 block)
{
	return match->pairs.at[match->pair_of[side][block]].block[!side];
}

/* Matches both ways round, which must give the same. */
static bool versions_match(struct version *base, struct version *new, struct block_match *match)
{
	CLEANUP(block_match_free) struct block_match swapped = {};
	size_t blocks = 0;

	if (!version_list(base) || !version_list(new))
		return false;
	block_match_find(base->listed.listing, new->listed.listing, match);
	block_match_find(new->listed.listing, base->listed.listing, &swapped);
	vec_for_each(pair, &match->pairs) {
		int side = pair->block[0] == BLOCK_NONE;
		const struct block_pair *other =
			&swapped.pairs.at[swapped.pair_of[!side][pair->block[side]]];

		CHECK(other->block[0] == pair->block[1] && other->block[1] == pair->block[0]);
		CHECK_EQ(other->kind, pair->kind);
		CHECK_EQ(pair->kind == MATCH_NONE, side || pair->block[1] == BLOCK_NONE);
		blocks += 1 + (pair->kind != MATCH_NONE);
	}
	return CHECK_EQ(blocks, base->pieces.len + new->pieces.len);
}

static void moved_code_matches_whole(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		CLEANUP(block_match_free) struct block_match match = {};
		AUTO_VERSION base = {};
		AUTO_VERSION new = {};

		versions_make(&base, &new);
		REQUIRE(versions_match(&base, &new, &match));
		vec_for_each(pair, &match.pairs)
			CHECK(pair->kind == MATCH_SAME && pair->block[0] == pair->block[1]);
	}
}

static void inserted_code_stays_unmatched(void)
{
	u64 blocks = 0, right = 0, wrong = 0;

	for (int round = 0; round < ROUNDS; round++) {
		CLEANUP(block_match_free) struct block_match match = {};
		AUTO_VERSION base = {};
		AUTO_VERSION new = {};

		versions_make(&base, &new);
		insert_pieces(&new, 1 + ktap_random(5));
		REQUIRE(versions_match(&base, &new, &match));
		for (u32 i = 0; i < base.pieces.len; i++, blocks++) {
			u32 other = partner(&match, 0, i);

			if (other == BLOCK_NONE)
				continue;
			right += new.pieces.at[other].identity == base.pieces.at[i].identity;
			wrong += new.pieces.at[other].identity != base.pieces.at[i].identity;
		}
	}
	/* Now and then a short piece is inserted next to its twin, and nobody could tell them apart. */
	ktap_note("of %llu blocks, %llu are right and %llu wrong", blocks, right, wrong);
	CHECK(right * 100 >= blocks * 99 && wrong * 1000 <= blocks);
}

static void rewritten_loop_is_matched_by_place(void)
{
	u64 right = 0, wrong = 0;

	for (int round = 0; round < ROUNDS; round++) {
		CLEANUP(block_match_free) struct block_match match = {};
		AUTO_VERSION base = {};
		AUTO_VERSION new = {};
		u32 loop, other;

		versions_make(&base, &new);
		loop = 1 + ktap_random(base.pieces.len - 2);
		base.pieces.at[loop].ending = new.pieces.at[loop].ending = END_LOOP;
		body_fill(&new.pieces.at[loop]);
		*vec_splice(&new.pieces, ktap_random(loop + 1), 0, 1) = piece_make(END_SKIP);
		REQUIRE(versions_match(&base, &new, &match));
		other = partner(&match, 0, loop);
		right += other == loop + 1;
		wrong += other != loop + 1 && other != BLOCK_NONE;
	}
	CHECK_EQ(wrong, 0);
	CHECK_EQ(right, ROUNDS);
}

static void unrelated_code_is_mostly_unmatched(void)
{
	u64 pairs = 0, matched = 0;

	for (int round = 0; round < ROUNDS; round++) {
		CLEANUP(block_match_free) struct block_match match = {};
		AUTO_VERSION base = {};
		AUTO_VERSION new = {};

		versions_make(&base, &new);
		new.pieces.len = 0;
		vec_push(&new.pieces, piece_make(END_RETURN));
		insert_pieces(&new, base.pieces.len);
		REQUIRE(versions_match(&base, &new, &match));
		vec_for_each(pair, &match.pairs)
			matched += pair->kind != MATCH_NONE;
		pairs += base.pieces.len;
	}
	ktap_note("%llu of %llu blocks are matched", matched, pairs);
	CHECK(matched * 10 <= pairs);
}

static void one_side_may_be_missing(void)
{
	CLEANUP(block_match_free) struct block_match match = {};
	AUTO_VERSION base = {};
	AUTO_VERSION new = {};

	versions_make(&base, &new);
	REQUIRE(version_list(&base));
	block_match_find(base.listed.listing, NULL, &match);
	CHECK_EQ(match.pairs.len, base.pieces.len);
	vec_for_each(pair, &match.pairs)
		CHECK(pair->kind == MATCH_NONE && pair->block[0] == pair - match.pairs.at);
}

int main(void)
{
	return KTAP_RUN(
		KTAP_TEST(moved_code_matches_whole), KTAP_TEST(inserted_code_stays_unmatched),
		KTAP_TEST(rewritten_loop_is_matched_by_place),
		KTAP_TEST(unrelated_code_is_mostly_unmatched), KTAP_TEST(one_side_may_be_missing));
}
