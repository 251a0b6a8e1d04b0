// SPDX-License-Identifier: GPL-2.0
/*
 * Each rule gives the unmatched blocks a key, and matches those whose key is on each side just once.
 * Every match is evidence about its neighbours, so after one the strongest rule goes first again.
 */
#include "profile/block_match.h"

#include "base/text.h"
#include "profile/match_listings.h"

/* Fewer instructions than this are alike by chance; without their operands, twice as many. */
#define TELLING_SIZE 3U
/* Blocks looked at. It keeps a function of machine-made, uniform code to about a second. */
#define WORK_MAX 50000000

#define SCORE_WHOLE 1000 /* for all opcodes, for all operands, and for all source lines */
#define SCORE_NEIGHBOUR 500
#define SCORE_ENOUGH 1550

#define ENTRY_TAG 1

struct hashes {
	u64 *at;
	size_t len, room;
};

struct node {
	const struct block *block;
	u64 shape, opcodes, source; /* of the whole block; @source is 0 if not known */
	struct hashes shapes_sorted, opcodes_sorted, lines_sorted;
	u64 tag; /* shared with its partner; 0 while it has none */
	u32 partner;
	enum match_kind kind;
	u32 best_score, best; /* @best is BLOCK_NONE after a tie */
	u64 seen; /* by which search */
};

struct side {
	struct node *at;
	size_t len, room;
};

struct matcher {
	struct side sides[2];
	u64 serial; /* for tags and searches */
	u64 work;
};

enum content {
	ANY,
	SHAPE,
	OPCODES,
	SOURCE,
	LIKENESS /* not a key: scores */
};

enum context {
	BEFORE = BIT(0), /* the matched blocks that lead to it */
	AFTER = BIT(1), /* and those that it leads to */
	LOOP = BIT(2), /* only the heads of loops, and by way of unmatched blocks too */
	ENTRY = BIT(3),
};

static const struct rule {
	enum content content;
	u32 context;
	enum match_kind kind;
} rules[] = {
	{ SHAPE, 0, MATCH_SAME },
	{ SHAPE, BEFORE | AFTER, MATCH_SAME },
	{ SHAPE, BEFORE, MATCH_SAME },
	{ SHAPE, AFTER, MATCH_SAME },
	{ OPCODES, BEFORE | AFTER, MATCH_SIMILAR },
	{ OPCODES, BEFORE, MATCH_SIMILAR },
	{ OPCODES, AFTER, MATCH_SIMILAR },
	{ OPCODES, 0, MATCH_SIMILAR },
	{ LIKENESS, 0, MATCH_SIMILAR },
	{ SOURCE, 0, MATCH_LINES },
	{ SOURCE, BEFORE, MATCH_LINES },
	{ SOURCE, AFTER, MATCH_LINES },
	{ OPCODES, LOOP, MATCH_SIMILAR },
	{ ANY, BEFORE | AFTER, MATCH_PLACE },
	{ ANY, ENTRY, MATCH_PLACE },
	{ ANY, LOOP | BEFORE | AFTER, MATCH_PLACE },
	{ ANY, LOOP | BEFORE, MATCH_PLACE },
	{ ANY, LOOP | AFTER, MATCH_PLACE },
};

static u64 mix(u64 hash, u64 value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15;
	hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9;
	return (hash ^ hash >> 32) | 1;
}

static int hash_compare(const void *left, const void *right)
{
	return COMPARE(*(const u64 *)left, *(const u64 *)right);
}

/*
 * Line numbers move with every edit above them. The text stays, as does what was inlined.
 * @line_names stands in for the function's own text if a side lacks that, and is otherwise NULL.
 */
static u64 source_hash(const struct listing *listing, const struct map *line_names,
		       const struct source_frame *frame)
{
	const char *text = listing_source_text(listing, frame);

	if (line_names && frame && !frame->caller)
		return map_get(line_names, frame->line);
	if (text)
		text += strspn(text, " \t");
	else if (frame && frame->caller)
		text = frame->function;
	return text && strlen(text) > 1 ? text_hash(text, strlen(text)) : 0;
}

static void node_describe(struct node *node, const struct listing *listing,
			  const struct map *line_names, u32 block)
{
	CLEANUP(vec_free) struct hashes lines = {};

	*node = (struct node){ &listing->blocks.at[block], 1, 1, .partner = BLOCK_NONE };
	block_for_each_row(row, listing, block) {
		if (!row->shape)
			continue;
		node->shape = mix(node->shape, row->shape);
		node->opcodes = mix(node->opcodes, row->opcode);
		vec_push(&node->shapes_sorted, row->shape);
		vec_push(&node->opcodes_sorted, row->opcode);
		vec_push(&lines, source_hash(listing, line_names, row->frame));
	}
	vec_sort(&node->shapes_sorted, hash_compare);
	vec_sort(&node->opcodes_sorted, hash_compare);
	vec_sort(&lines, hash_compare);
	for (size_t i = 0; i < lines.len; i++)
		if (lines.at[i] != (i ? lines.at[i - 1] : 0))
			vec_push(&node->lines_sorted, lines.at[i]);
	vec_for_each(line, &node->lines_sorted)
		node->source = mix(node->source, *line);
}

static void pair_up(struct matcher *matcher, u32 base, u32 new, enum match_kind kind)
{
	struct node *a = &matcher->sides[0].at[base], *b = &matcher->sides[1].at[new];

	a->partner = new;
	b->partner = base;
	a->tag = b->tag = mix(ENTRY_TAG, ++matcher->serial << 1);
	a->kind = b->kind = a->shape == b->shape ? MATCH_SAME : kind;
}

/* The @index-th block with an edge to or from @block, BLOCK_NONE included. False after the last. */
static bool neighbour(const struct block *block, enum context direction, size_t index, u32 *other)
{
	if (index >= (direction == BEFORE ? block->sources.len : 2))
		return false;
	*other = direction == BEFORE ? block->sources.at[index] :
		 index		     ? block->taken :
				       block->next;
	return true;
}

/* Of the set of matched neighbours, in no order: a compiler may turn a condition round. */
static u64 neighbours_hash(struct matcher *matcher, const struct side *side, u32 start,
			   enum context direction, bool far)
{
	AUTO_VEC(u32) pending = {};
	u64 search = ++matcher->serial, sum = 0;

	for (u32 at = start;; at = pending.at[--pending.len]) {
		const struct block *block = side->at[at].block;
		u32 other;

		if (direction == BEFORE && !at)
			sum += ENTRY_TAG;
		for (size_t i = 0; neighbour(block, direction, i, &other); i++) {
			if (other == BLOCK_NONE || other == start || side->at[other].seen == search)
				continue;
			matcher->work++;
			side->at[other].seen = search;
			sum += side->at[other].tag;
			if (far && !side->at[other].tag)
				vec_push(&pending, other);
		}
		if (!pending.len)
			return sum;
	}
}

static u64 node_key(struct matcher *matcher, const struct side *side, u32 index,
		    const struct rule *rule)
{
	const struct node *node = &side->at[index];
	const u64 contents[] = { 1, node->shape, node->opcodes, node->source };
	u64 key = contents[rule->content];

	if (!key || node->tag || (rule->context & LOOP && !node->block->loop_head) ||
	    (rule->context & ENTRY && index) ||
	    (!rule->context && node->shapes_sorted.len < TELLING_SIZE
								 << (rule->content == OPCODES)))
		return 0;
	if (rule->content != SHAPE)
		key = mix(key, node->block->loop_depth << 1);
	for (u32 direction = BEFORE; direction <= AFTER; direction <<= 1) {
		u64 hash;

		if (!(rule->context & direction))
			continue;
		hash = neighbours_hash(matcher, side, index, direction, rule->context & LOOP);
		if (direction == AFTER && rule->context & BEFORE)
			hash += 2ULL * node->block->exit;
		if (!hash)
			return 0;
		key = mix(key, hash);
	}
	return key;
}

static bool match_by_key(struct matcher *matcher, const struct rule *rule)
{
	struct map owners[2] = {}; /* by key: 1 + the one block that has it, or UINT64_MAX */
	bool matched = false;

	for (int s = 0; s < 2; s++) {
		const struct side *side = &matcher->sides[s];

		matcher->work += side->len;
		for (u32 i = 0; i < side->len; i++) {
			u64 key = node_key(matcher, side, i, rule);
			struct map_entry *entry = key ? map_insert(&owners[s], key) : NULL;

			if (entry)
				entry->value = entry->value ? UINT64_MAX : i + 1;
		}
	}
	map_for_each(entry, &owners[0]) {
		u64 other = map_get(&owners[1], entry->key);

		if (entry->value == UINT64_MAX || !other || other == UINT64_MAX)
			continue;
		pair_up(matcher, entry->value - 1, other - 1, rule->kind);
		matched = true;
	}
	map_free(&owners[0]);
	map_free(&owners[1]);
	return matched;
}

/* The share that two sorted lists have in common. */
static u32 overlap(const struct hashes *a, const struct hashes *b)
{
	size_t common = 0;

	for (size_t i = 0, j = 0; i < a->len && j < b->len;) {
		int order = COMPARE(a->at[i], b->at[j]);

		common += !order;
		i += order <= 0;
		j += order >= 0;
	}
	return common ? common * 2 * SCORE_WHOLE / (a->len + b->len) : 0;
}

static u32 code_overlap(const struct node *a, const struct node *b)
{
	return overlap(&a->shapes_sorted, &b->shapes_sorted) +
	       overlap(&a->opcodes_sorted, &b->opcodes_sorted);
}

static bool share_neighbour(const struct matcher *matcher, const struct node *a,
			    const struct node *b, enum context direction)
{
	u32 left, right;

	for (size_t i = 0; neighbour(a->block, direction, i, &left); i++) {
		if (left == BLOCK_NONE || !matcher->sides[0].at[left].tag)
			continue;
		for (size_t j = 0; neighbour(b->block, direction, j, &right); j++)
			if (right == matcher->sides[0].at[left].partner)
				return true;
	}
	return false;
}

static u32 likeness(const struct matcher *matcher, const struct node *a, const struct node *b)
{
	bool near;

	if (!a->shapes_sorted.len || !b->shapes_sorted.len ||
	    !a->block->loop_depth != !b->block->loop_depth)
		return 0;
	near = share_neighbour(matcher, a, b, BEFORE) || share_neighbour(matcher, a, b, AFTER);
	if (!near && min(a->shapes_sorted.len, b->shapes_sorted.len) < TELLING_SIZE)
		return 0;
	return code_overlap(a, b) + overlap(&a->lines_sorted, &b->lines_sorted) +
	       (near ? SCORE_NEIGHBOUR : 0);
}

static void node_offer(struct node *node, u32 other, u32 score)
{
	if (score >= node->best_score)
		node->best = score > node->best_score ? other : BLOCK_NONE;
	node->best_score = max(node->best_score, score);
}

/* Two blocks that are each the other's one best choice. */
static bool match_by_likeness(struct matcher *matcher, const struct rule *rule)
{
	AUTO_VEC(u32) base = {};
	AUTO_VEC(u32) new = {};
	struct node *left = matcher->sides[0].at, *right = matcher->sides[1].at;
	u64 sizes[2] = {};
	bool matched = false;

	for (int s = 0; s < 2; s++) {
		vec_for_each(node, &matcher->sides[s]) {
			node->best_score = SCORE_ENOUGH - 1;
			node->best = BLOCK_NONE;
			if (node->tag)
				continue;
			sizes[s] += node->shapes_sorted.len;
			if (s)
				vec_push(&new, node - right);
			else
				vec_push(&base, node - left);
		}
	}
	sizes[0] = (sizes[0] * new.len + sizes[1] * base.len) / 4;
	if (sizes[0] > WORK_MAX / 4)
		return false;
	matcher->work += sizes[0];
	vec_for_each(a, &base) {
		vec_for_each(b, &new) {
			u32 score = likeness(matcher, &left[*a], &right[*b]);

			node_offer(&left[*a], *b, score);
			node_offer(&right[*b], *a, score);
		}
	}
	vec_for_each(a, &base) {
		if (left[*a].best == BLOCK_NONE || right[left[*a].best].best != *a)
			continue;
		pair_up(matcher, *a, left[*a].best,
			code_overlap(&left[*a], &right[left[*a].best]) < SCORE_WHOLE ? MATCH_LINES :
										       rule->kind);
		matched = true;
	}
	return matched;
}

static bool sides_equal(const struct side *a, const struct side *b)
{
	for (size_t i = 0; i < a->len && a->len == b->len; i++)
		if (a->at[i].shape != b->at[i].shape ||
		    a->at[i].block->taken != b->at[i].block->taken)
			return false;
	return a->len == b->len;
}

static void match_all(struct matcher *matcher)
{
	if (sides_equal(&matcher->sides[0], &matcher->sides[1])) {
		for (u32 i = 0; i < matcher->sides[0].len; i++)
			pair_up(matcher, i, i, MATCH_SAME);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(rules) && matcher->work < WORK_MAX;) {
		bool matched = rules[i].content == LIKENESS ?
				       match_by_likeness(matcher, &rules[i]) :
				       match_by_key(matcher, &rules[i]);

		i = matched ? 0 : i + 1;
	}
}

static void pair_add(struct block_match *match, u32 base, u32 new, enum match_kind kind)
{
	if (base != BLOCK_NONE)
		match->pair_of[0][base] = match->pairs.len;
	if (new != BLOCK_NONE)
		match->pair_of[1][new] = match->pairs.len;
	vec_push(&match->pairs, (struct block_pair){ { base, new }, kind });
}

static void add_gone_from(struct block_match *match, const struct side *base, u32 block)
{
	for (; block < base->len && !base->at[block].tag; block++)
		pair_add(match, block, BLOCK_NONE, MATCH_NONE);
}

void block_match_find(const struct listing *base, const struct listing *new,
		      struct block_match *match)
{
	const struct listing *listings[] = { base, new };
	struct map line_names[2] = {};
	bool has_text = listings_name_lines(listings, line_names);
	struct matcher matcher = {};

	*match = (struct block_match){};
	for (int s = 0; s < 2; s++) {
		for (u32 i = 0; listings[s] && i < listings[s]->blocks.len; i++)
			node_describe(vec_extend(&matcher.sides[s], 1), listings[s],
				      has_text ? NULL : &line_names[s], i);
		map_free(&line_names[s]);
		match->pair_of[s] = xcalloc(matcher.sides[s].len + 1, sizeof(*match->pair_of[s]));
	}
	match_all(&matcher);

	add_gone_from(match, &matcher.sides[0], 0);
	vec_for_each(node, &matcher.sides[1]) {
		pair_add(match, node->partner, node - matcher.sides[1].at, node->kind);
		if (node->tag)
			add_gone_from(match, &matcher.sides[0], node->partner + 1);
	}
	array_for_each(side, matcher.sides) {
		vec_for_each(node, side) {
			vec_free(&node->shapes_sorted);
			vec_free(&node->opcodes_sorted);
			vec_free(&node->lines_sorted);
		}
		vec_free(side);
	}
}

void block_match_free(struct block_match *match)
{
	vec_free(&match->pairs);
	free(match->pair_of[0]);
	free(match->pair_of[1]);
}

const char *match_kind_name(enum match_kind kind)
{
	static const char *const names[] = { "unmatched", "same", "similar", "lines", "place" };

	return names[kind];
}
