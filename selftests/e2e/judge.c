// SPDX-License-Identifier: GPL-2.0
/*
 * Holds every kernel address of a profile against the truth:
 *
 *   kprofx-report --samples --format=json | judge WITNESS_LOG KALLSYMS
 *
 * Prints "KEY SAMPLES NAMED PLACED WRONG" for each kind of sample. PLACED counts those with the
 * right object and section. The first wrong samples of each kind go to standard error.
 *
 *   all                      every sample
 *   ROW/OBJECT:LABEL         in a spin
 *   chain/LABEL              their callers; PLACED counts a first caller marked as missing
 *   reused-core/ROW, reused-init/ROW
 *                            in a spin, where an earlier module had a function
 *   core/MODULE, init/MODULE in a function of the module's symbol table
 *   kallsyms/OBJECT          in a function that /proc/kallsyms showed
 *   frames/OBJECT            not samples, but the callers in their stacks
 */
#include <err.h>
#include <fnmatch.h>
#include <json.h>
#include <stdio.h>

#include "truth.h"

#define SHOWN_PER_KEY 3

/* Ordered, so that max() gives the worse of two. */
enum verdict {
	NO_OPINION,
	NAMED,
	UNNAMED,
	WRONG
};

/* What the profile says of an address. Names may be NULL. */
struct claim {
	u64 time, ip;
	const char *object, *section, *symbol;
	bool has_offset;
	u64 offset;
};

struct tally {
	char *key;
	unsigned long samples, named, placed, wrong;
};

static struct truth truth;
static VEC(struct tally) tallies;
static char *current_line;

static PRINTF(3, 4) void count(enum verdict verdict, bool placed, const char *format, ...)
{
	struct tally *tally = NULL;
	char key[256];
	va_list args;

	va_start(args, format);
	vsnprintf(key, sizeof(key), format, args);
	va_end(args);
	vec_for_each(known, &tallies) {
		if (!strcmp(known->key, key)) {
			tally = known;
			break;
		}
	}
	if (!tally) {
		tally = vec_extend(&tallies, 1);
		tally->key = xstrdup(key);
	}
	tally->samples++;
	tally->named += verdict == NAMED;
	tally->placed += placed;
	if (verdict == WRONG && tally->wrong++ < SHOWN_PER_KEY && strcmp(key, "all"))
		fprintf(stderr, "wrong for %s: %s", key, current_line);
}

static bool same(const char *a, const char *b)
{
	return a && b && !strcmp(a, b);
}

static bool matches(const char *alternatives, const char *name)
{
	AUTO_FREE char *copy = xstrdup(alternatives);
	char *rest = copy;

	for (char *pattern; (pattern = strsep(&rest, "|"));) {
		if (!fnmatch(pattern, name ?: "-", 0))
			return true;
	}
	return false;
}

static bool is_alive(const struct load *load, u64 time)
{
	return load->loaded <= time && time <= load->gone;
}

static bool is_stub_label(const char *symbol)
{
	return symbol[0] == '[' || strstr(symbol, "@plt");
}

/* The verdict on a claim about an address that lies in @symbol. */
static enum verdict judge_symbol(const struct claim *claim, const symbol_table *table,
				 const struct symbol *symbol)
{
	if (claim->object && !same(claim->object, symbol->object))
		return WRONG;
	if (!claim->symbol)
		return UNNAMED;
	if (claim->has_offset && claim->ip - claim->offset != symbol->address)
		return WRONG;
	return symbol_is_called(table, symbol, claim->symbol) ? NAMED : WRONG;
}

/* On s390, user and kernel addresses overlap: only the object tells them apart. */
static bool may_be_user(const struct claim *claim)
{
	if (claim->ip >> 63 || !claim->object || same(claim->object, "vmlinux"))
		return false;
	vec_for_each(load, &truth.loads) {
		if (same(load->name, claim->object))
			return false;
	}
	return !strchr(claim->object, '[') || same(claim->object, "[vdso]");
}

/* No function with a size is at the address. Is there ground for the name nonetheless? */
static enum verdict judge_outside_functions(const struct claim *claim)
{
	bool witnessed = false;

	vec_for_each(load, &truth.loads) {
		const struct symbol *symbol = symbol_before(&load->symbols, claim->ip);

		if (!same(load->name, claim->object))
			continue;
		witnessed = true;
		if (!is_alive(load, claim->time))
			continue;
		if (!claim->symbol || is_stub_label(claim->symbol))
			return NO_OPINION;
		if (symbol && !symbol->size && judge_symbol(claim, &load->symbols, symbol) == NAMED)
			return NO_OPINION;
	}
	return witnessed ? WRONG : NO_OPINION;
}

/* Sets @found to the function that the witness saw at the address, if any. */
static enum verdict judge_by_loads(const struct claim *claim, const struct symbol **found)
{
	*found = NULL;
	/* The newest load first: it may sit in the freed init memory of an older one. */
	for (size_t i = truth.loads.len; i--;) {
		const struct load *load = &truth.loads.at[i];
		const struct symbol *symbol;

		if (!is_alive(load, claim->time))
			continue;
		symbol = symbol_covering(&load->symbols, claim->ip);
		/* Nothing says when, after the module went live, its init memory was freed. */
		if (!symbol ||
		    (symbol->init && claim->time > load->live && !same(claim->object, load->name)))
			continue;
		*found = symbol;
		return judge_symbol(claim, &load->symbols, symbol);
	}
	return judge_outside_functions(claim);
}

/* Whether the snapshot of kallsyms shows the load of the module that was there at @time. */
static bool kallsyms_applies(const char *module, u64 time)
{
	bool witnessed = false;

	vec_for_each(load, &truth.loads) {
		if (!same(load->name, module))
			continue;
		if (is_alive(load, time) && is_alive(load, truth.kallsyms_time))
			return true;
		witnessed = true;
	}
	return !witnessed;
}

/* kallsyms has no sizes, so in a module it can only confirm or refute a name. */
static enum verdict judge_by_kallsyms(const struct claim *claim, const char **object)
{
	const struct symbol *symbol = symbol_before(&truth.kallsyms, claim->ip);

	if (claim->ip >= truth.text_start && claim->ip < truth.text_end) {
		*object = "vmlinux";
		return judge_symbol(claim, &truth.kallsyms, symbol);
	}
	*object = claim->object;
	if (!claim->symbol || is_stub_label(claim->symbol) || !claim->object ||
	    claim->object[0] == '[' || !kallsyms_applies(claim->object, claim->time))
		return NO_OPINION;
	return symbol ? judge_symbol(claim, &truth.kallsyms, symbol) : WRONG;
}

static enum verdict judge_address(const struct claim *claim, bool counted)
{
	enum verdict by_loads, by_kallsyms = NO_OPINION;
	const struct symbol *symbol;
	const char *object = NULL;

	if (may_be_user(claim))
		return NO_OPINION;
	by_loads = judge_by_loads(claim, &symbol);
	if (!symbol || !symbol->init)
		by_kallsyms = judge_by_kallsyms(claim, &object);

	if (counted && by_loads)
		count(by_loads, claim->section, "%s/%s", symbol && symbol->init ? "init" : "core",
		      symbol ? symbol->object : claim->object);
	if (counted && by_kallsyms)
		count(by_kallsyms, claim->object, "kallsyms/%s", object);
	return max(by_loads, by_kallsyms);
}

static enum verdict judge_spin(const struct claim *claim, const struct spin *spin)
{
	bool nameless = !claim->symbol && claim->section && matches(spin->symbol, NULL);

	if ((claim->object && !same(claim->object, spin->object)) ||
	    (claim->section && !matches(spin->section, claim->section)))
		return WRONG;
	if (!claim->symbol && !nameless)
		return UNNAMED;
	if (!matches(spin->symbol, claim->symbol) || !claim->object)
		return WRONG;
	if (spin->origin && (!claim->has_offset || claim->ip - claim->offset != spin->origin))
		return WRONG;
	return NAMED;
}

/* Shows that a test of address reuse did get an address reused. */
static void count_reuse(const struct claim *claim, const struct spin *spin, enum verdict verdict,
			bool placed)
{
	int row_length = strcspn(spin->key, "/");
	bool core = false, init = false;

	vec_for_each(load, &truth.loads) {
		const struct symbol *symbol = symbol_covering(&load->symbols, claim->ip);

		if (!symbol || load->loaded > claim->time ||
		    (is_alive(load, claim->time) && same(load->name, spin->object)))
			continue;
		init |= symbol->init;
		core |= !symbol->init;
	}
	if (core)
		count(verdict, placed, "reused-core/%.*s", row_length, spin->key);
	if (init)
		count(verdict, placed, "reused-init/%.*s", row_length, spin->key);
}

static const char *get_text(json_object *row, const char *key)
{
	return json_object_get_string(json_object_object_get(row, key));
}

static const char *frame_symbol(json_object *stack, size_t depth)
{
	return get_text(json_object_array_get_idx(stack, depth), "symbol");
}

static void count_chain(json_object *stack, const struct spin *spin)
{
	bool marked = same(frame_symbol(stack, 0), "[missing caller]");
	AUTO_FREE char *copy = xstrdup(spin->callers);
	enum verdict verdict = marked ? UNNAMED : NAMED;
	char *rest = copy, *caller;

	for (size_t depth = 0; (caller = strsep(&rest, ",")); depth++) {
		const char *symbol = frame_symbol(stack, depth);

		if (depth == 0 && marked)
			continue;
		if (!symbol || same(symbol, "[cut]")) {
			verdict = UNNAMED;
			marked = false;
			break;
		}
		if (!same(symbol, caller))
			verdict = WRONG;
	}
	count(verdict, marked, "chain/%s", strchr(spin->key, ':') + 1);
}

static struct claim claim_read(json_object *row, u64 time)
{
	const char *offset = get_text(row, "offset");

	return (struct claim){
		.time = time,
		.ip = strtoull(get_text(row, "ip"), NULL, 16),
		.object = get_text(row, "object"),
		.section = get_text(row, "section"),
		.symbol = get_text(row, "symbol"),
		.has_offset = offset,
		.offset = offset ? strtoull(offset, NULL, 16) : 0,
	};
}

/* A frame's address is the call's return address, an address in the call, or an interrupted one. */
static enum verdict judge_frame(json_object *frame, u64 time)
{
	struct claim claim = claim_read(frame, time);
	enum verdict verdict;

	claim.has_offset = false;
	verdict = judge_address(&claim, false);
	if (verdict == WRONG) {
		claim.ip--;
		verdict = judge_address(&claim, false);
	}
	return verdict;
}

static void judge_sample(json_object *row)
{
	u64 time = json_object_get_uint64(json_object_object_get(row, "time_ns"));
	json_object *stack = json_object_object_get(row, "stack");
	struct claim claim = claim_read(row, time);
	const struct spin *spin = truth_spin(&truth, time, claim.ip);
	enum verdict verdict;

	if (spin) {
		bool placed;

		verdict = judge_spin(&claim, spin);
		placed = verdict != WRONG && claim.object && claim.section;
		count(verdict, placed, "%s", spin->key);
		count_reuse(&claim, spin, verdict, placed);
		if (!same(spin->callers, "-"))
			count_chain(stack, spin);
	} else {
		verdict = judge_address(&claim, true);
	}

	for (size_t i = 0; i < json_object_array_length(stack); i++) {
		json_object *frame = json_object_array_get_idx(stack, i);
		const char *object = get_text(frame, "object");
		enum verdict of_frame =
			get_text(frame, "ip") ? judge_frame(frame, time) : NO_OPINION;

		if (of_frame)
			count(of_frame, object, "frames/%s", object ?: "-");
		if (of_frame == WRONG)
			verdict = WRONG;
	}
	count(verdict, claim.object, "all");
}

int main(int argc, char **argv)
{
	json_tokener *tokener = json_tokener_new();
	ssize_t length;
	size_t room;

	if (argc != 3)
		errx(2, "usage: judge WITNESS_LOG KALLSYMS <SAMPLES");
	truth_read(&truth, argv[1], argv[2]);

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	while ((length = getline(&current_line, &room, stdin)) > 0) {
		json_object *row = json_tokener_parse_ex(tokener, current_line, length);

		if (!row || !get_text(row, "ip") || !get_text(row, "time_ns") ||
		    !json_object_is_type(json_object_object_get(row, "stack"), json_type_array))
			errx(2, "not a sample: %s", current_line);
		judge_sample(row);
		json_object_put(row);
	}
	vec_for_each(tally, &tallies)
		printf("%s %lu %lu %lu %lu\n", tally->key, tally->samples, tally->named,
		       tally->placed, tally->wrong);
	json_tokener_free(tokener);
	return 0;
}
