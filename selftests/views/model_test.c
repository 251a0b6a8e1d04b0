// SPDX-License-Identifier: GPL-2.0
/* Random captures, counted by the profile and by brute force over the list that they were made of. */
#include <sys/mman.h>
#include <unistd.h>

#include "capture/writer.h"
#include "ktap.h"
#include "profile/instructions.h"
#include "profile/tree.h"

#define ROUNDS 40
#define INPUTS 2
#define MODULES 3
#define LOADS 2 /* of each module */
#define FUNCTIONS 12 /* function f is in module f % MODULES */
#define SPOTS 3 /* sampled instructions of a function */
#define THREADS 3
#define CPUS 3
#define DEPTH_MAX 7

struct truth {
	u32 chain[DEPTH_MAX]; /* functions, innermost first */
	size_t depth;
	u32 spot, thread, cpu, event;
	u64 time_ns, period;
};

/* What the filter of a round asks for; -1 for any. */
struct choice {
	int module, under, thread, cpu;
	u64 from_ns;
};

static VEC(struct truth) truths;
static struct choice choice;

static int maybe(u32 limit)
{
	return ktap_random(3) ? -1 : (int)ktap_random(limit);
}

static void define_load(struct writer *writer, u32 module, u32 locations[FUNCTIONS][SPOTS])
{
	AUTO_FREE char *name = xasprintf("mod_%u", module);
	struct section text = { ".text", (1 + ktap_random(1 << 20)) << 16, 0x1000, SECTION_CODE };
	u32 object = writer_define(writer, RECORD_OBJECT,
				   &(struct object){ .kind = OBJECT_MODULE,
						     .name = name,
						     .build_id = build_id_from(&module, 4),
						     .sections = { &text, 1 } });

	for (u32 f = module; f < FUNCTIONS; f += MODULES) {
		AUTO_FREE char *symbol_name = xasprintf("f%u", f);
		u64 start = text.address + 0x100ULL * f;
		u32 symbol =
			writer_define(writer, RECORD_SYMBOL,
				      &(struct symbol){ object, 0, start, 0x100, symbol_name });

		for (u32 spot = 0; spot < SPOTS; spot++)
			locations[f][spot] = writer_location(
				writer, &(struct location){ start + spot, object, symbol }, start);
	}
}

static void write_sample(struct writer *writer, u32 locations[LOADS][FUNCTIONS][SPOTS], u64 time_ns)
{
	struct truth truth = { .depth = 1 + ktap_random(DEPTH_MAX), .time_ns = time_ns };
	u32 chain[DEPTH_MAX];

	for (size_t i = truth.depth; i--;) {
		truth.chain[i] = ktap_random(1 + ktap_random(FUNCTIONS));
		truth.spot = ktap_random(SPOTS);
		chain[i] = locations[ktap_random(LOADS)][truth.chain[i]][truth.spot];
	}
	truth.thread = ktap_random(THREADS);
	truth.cpu = ktap_random(CPUS);
	truth.event = ktap_random(2);
	truth.period = 1 + ktap_random(1000);
	vec_push(&truths, truth);
	writer_sample(writer, &(struct sample){ time_ns, truth.period,
						writer_stack(writer, chain, truth.depth),
						truth.thread + 1, truth.cpu, truth.event + 1 });
}

static struct capture *random_capture(void)
{
	int fd = memfd_create("capture", 0);
	CLEANUP(writer_destroy_p) struct writer *writer = writer_create(fd);
	u32 locations[LOADS][FUNCTIONS][SPOTS];
	struct capture *capture = NULL;
	u64 count = ktap_random(400);

	writer_define(writer, RECORD_EVENT, &(struct event){ "first" });
	writer_define(writer, RECORD_EVENT, &(struct event){ "second" });
	for (u32 thread = 0; thread < THREADS; thread++)
		writer_define(writer, RECORD_THREAD, &(struct thread){ thread, thread, 1, "task" });
	for (u32 i = 0; i < LOADS * MODULES; i++)
		define_load(writer, i % MODULES, locations[i / MODULES]);
	for (u64 time_ns = 1; time_ns <= count; time_ns++) {
		write_sample(writer, locations, time_ns);
		if (!ktap_random(50))
			CHECK_OK(writer_flush(writer));
	}
	CHECK_OK(writer_finish(writer, count));
	lseek(fd, 0, SEEK_SET);
	if (!CHECK_OK(capture_open(fd, "capture", &capture)) ||
	    !CHECK_OK(capture_read_all(capture)))
		exit(EXIT_FAILURE);
	return capture;
}

static void random_filter(struct filter *filter)
{
	choice = (struct choice){ maybe(MODULES), maybe(FUNCTIONS), maybe(THREADS), maybe(CPUS),
				  max(maybe(200), 0) };
	*filter = (struct filter){ .from_given = true, .from_ns = choice.from_ns };
	if (choice.module >= 0)
		vec_push(&filter->objects, xasprintf("mod-%d.ko", choice.module));
	if (choice.under >= 0)
		vec_push(&filter->under, xasprintf("f%d", choice.under));
	if (choice.thread >= 0)
		vec_push(&filter->pids, choice.thread);
	if (choice.cpu >= 0)
		vec_push(&filter->cpus, choice.cpu);
}

static bool agrees(int wanted, u32 value)
{
	return wanted < 0 || (u32)wanted == value;
}

static bool is_kept(const struct truth *truth, u32 event)
{
	bool under = false;

	for (size_t i = 0; i < truth->depth; i++)
		under |= agrees(choice.under, truth->chain[i]);
	return under && truth->event == event && truth->time_ns >= choice.from_ns &&
	       agrees(choice.thread, truth->thread) && agrees(choice.cpu, truth->cpu);
}

static bool is_picked(u32 function)
{
	return agrees(choice.module, function % MODULES);
}

static u32 number_of(const struct profile *profile, u32 function)
{
	const char *name = profile->functions.at[function].name;

	return name ? strtoul(name + 1, NULL, 10) : FUNCTIONS;
}

static void add_if(bool condition, struct weight *sum, const struct truth *truth)
{
	if (condition)
		weight_add(sum, (struct weight){ 1, truth->period });
}

#define CHECK_WEIGHT(actual, expected) CHECK_EQ(weight_compare(actual, expected), 0)

static void for_random_profiles(void (*check)(const struct profile *profile, u32 event))
{
	for (int round = 0; round < ROUNDS; round++) {
		struct capture *captures[INPUTS];
		CLEANUP(filter_free) struct filter filter;
		struct profile *profile;

		array_for_each(capture, captures)
			*capture = random_capture();
		random_filter(&filter);
		profile = profile_create(captures, INPUTS, &filter);
		CHECK_EQ(profile_recorded(profile), truths.len);
		if (CHECK_EQ(profile->events.len, 2))
			check(profile, round % 2);
		profile_destroy(profile);
		array_for_each(capture, captures)
			capture_close(*capture);
		vec_free(&truths);
	}
}

static struct figures naive_group(u32 event, u32 keys, u32 function, const struct group *group)
{
	struct figures figures = {};

	vec_for_each(truth, &truths) {
		bool anywhere = false, last = false;

		if (!is_kept(truth, event) || (keys & KEY_CPU && truth->cpu != group->cpu) ||
		    (keys & KEY_PID && truth->thread != group->thread->pid))
			continue;
		for (size_t i = truth->depth; i--; anywhere |= last)
			last = is_picked(truth->chain[i]) &&
			       (!(keys & KEY_SYMBOL) || truth->chain[i] == function) &&
			       (!(keys & KEY_OBJECT) ||
				truth->chain[i] % MODULES == function % MODULES);
		add_if(last, &figures.self, truth);
		add_if(anywhere, &figures.total, truth);
	}
	return figures;
}

static void check_groups(const struct profile *profile, u32 event)
{
	static const u32 mixes[] = { KEY_OBJECT | KEY_SYMBOL, KEY_OBJECT, KEY_CPU,
				     KEY_OBJECT | KEY_SYMBOL | KEY_PID | KEY_CPU };
	struct figures all = naive_group(event, 0, 0, NULL);

	array_for_each(keys, mixes) {
		CLEANUP(groups_free) struct groups groups;
		struct weight sum = {};

		groups_build(profile, &profile->events.at[event], *keys, &groups);
		vec_for_each(group, &groups.list) {
			struct figures naive = naive_group(
				event, *keys, number_of(profile, group->site->function), group);

			CHECK_WEIGHT(group->figures.self, naive.self);
			CHECK_WEIGHT(group->figures.total, naive.total);
			weight_add(&sum, group->figures.self);
		}
		CHECK_WEIGHT(sum, all.self);
		CHECK_WEIGHT(groups.all.self, all.self);
		CHECK_WEIGHT(groups.all.total, all.total);
	}
}

static struct figures naive_node(const struct profile *profile, u32 event,
				 const struct call_tree *tree, u32 index, bool bottom_up)
{
	const struct call_node *nodes = tree->nodes.at;
	struct figures figures = {};

	vec_for_each(truth, &truths) {
		bool on_path = is_kept(truth, event) && is_picked(truth->chain[0]) &&
			       truth->depth >= nodes[index].depth;

		for (u32 node = index; node && on_path; node = nodes[node].parent)
			on_path = number_of(profile, nodes[node].function) ==
				  truth->chain[bottom_up ? nodes[node].depth - 1 :
							   truth->depth - nodes[node].depth];
		add_if(on_path, &figures.total, truth);
		add_if(on_path && truth->depth == nodes[index].depth, &figures.self, truth);
	}
	return figures;
}

static void check_trees(const struct profile *profile, u32 event)
{
	for (int direction = TREE_TOP_DOWN; direction <= TREE_BOTTOM_UP; direction++) {
		CLEANUP(call_tree_free) struct call_tree tree;
		struct weight sum = {};

		call_tree_build(profile, &profile->events.at[event], direction, 0, &tree);
		for (u32 node = 0; (node = call_tree_next(&tree, node));) {
			struct figures naive = naive_node(profile, event, &tree, node,
							  direction == TREE_BOTTOM_UP);

			CHECK_WEIGHT(tree.nodes.at[node].figures.total, naive.total);
			CHECK_WEIGHT(tree.nodes.at[node].figures.self, naive.self);
			weight_add(&sum, naive.self);
		}
		CHECK_WEIGHT(sum, naive_group(event, 0, 0, NULL).self);
	}
}

static struct weight naive_call(u32 event, u32 caller, u32 callee)
{
	struct weight weight = {};

	vec_for_each(truth, &truths) {
		bool found = false;

		for (size_t i = 1; i < truth->depth; i++)
			found |= truth->chain[i] == caller && truth->chain[i - 1] == callee;
		add_if(found && is_kept(truth, event), &weight, truth);
	}
	return weight;
}

static struct weight listed_call(const struct call_list *calls, u32 function)
{
	vec_for_each(call, calls)
		if (call->function == function)
			return call->weight;
	return (struct weight){};
}

static void check_neighbours(const struct profile *profile, u32 event)
{
	for (u32 f = 1; f < profile->functions.len; f++) {
		CLEANUP(neighbours_free) struct neighbours near;

		neighbours_build(profile, &profile->events.at[event], f, &near);
		for (u32 g = 1; profile->functions.at[f].symbol && g < profile->functions.len;
		     g++) {
			if (!profile->functions.at[g].symbol)
				continue;
			CHECK_WEIGHT(
				listed_call(&near.callers, g),
				naive_call(event, number_of(profile, g), number_of(profile, f)));
			CHECK_WEIGHT(
				listed_call(&near.callees, g),
				naive_call(event, number_of(profile, f), number_of(profile, g)));
		}
	}
}

static void check_instructions(const struct profile *profile, u32 event)
{
	CLEANUP(vec_free) struct instruction_list instructions;
	struct weight sum = {};

	instructions_list(profile, &profile->events.at[event], &instructions);
	vec_for_each(instruction, &instructions) {
		struct weight naive = {};

		vec_for_each(truth, &truths)
			add_if(is_kept(truth, event) && 0x100 * truth->chain[0] + truth->spot ==
								instruction->site->offset,
			       &naive, truth);
		CHECK_WEIGHT(instruction->weight, naive);
		weight_add(&sum, naive);
	}
	CHECK_WEIGHT(sum, naive_group(event, 0, 0, NULL).self);
}

static void groups_agree(void)
{
	for_random_profiles(check_groups);
}

static void trees_agree(void)
{
	for_random_profiles(check_trees);
}

static void neighbours_agree(void)
{
	for_random_profiles(check_neighbours);
}

static void instructions_agree(void)
{
	for_random_profiles(check_instructions);
}

int main(void)
{
	return KTAP_RUN(KTAP_TEST(groups_agree), KTAP_TEST(trees_agree),
			KTAP_TEST(neighbours_agree), KTAP_TEST(instructions_agree));
}
