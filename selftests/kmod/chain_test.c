// SPDX-License-Identifier: GPL-2.0
/* Call chains against the code's known shape and the kernel's own unwinder. */
#include <asm/perf_regs.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "harness.h"
#include "ktap.h"

#if defined(__x86_64__)
#define REG_PC PERF_REG_X86_IP
#define REG_SP PERF_REG_X86_SP
#elif defined(__aarch64__)
#define REG_PC PERF_REG_ARM64_PC
#define REG_SP PERF_REG_ARM64_SP
#elif defined(__s390x__)
#define REG_PC PERF_REG_S390_PC
#define REG_SP PERF_REG_S390_R15
#else
#define REG_PC PERF_REG_RISCV_PC
#define REG_SP PERF_REG_RISCV_SP
#endif

#define INCOMPLETE (KPROFX_SAMPLE_KERNEL_CUT | KPROFX_SAMPLE_NO_CALLER)

enum function {
	OTHER,
	LOOP,
	MIDDLE,
	LEAF,
	FRAMED_LEAF,
	INDIRECT_LEAF,
	SOFTIRQ,
	NR_FUNCTIONS
};

static const char *const function_names[NR_FUNCTIONS] = {
	"",
	"kpx_walk_loop",
	"kpx_walk_middle",
	"kpx_walk_leaf",
	"kpx_walk_framed_leaf",
	"kpx_walk_indirect_leaf",
	"kpx_walk_softirq",
};

static struct kprofx_region functions[NR_FUNCTIONS];

/* What the kernel's unwinder saw above kpx_walk_loop(). */
static VEC(u64) callers;

static struct session record_self(enum kprofx_chains chains)
{
	/* No multiple of the tick, so that samples fall into timer callbacks too. */
	struct netlink_event event = clock_event(733000);

	return session_start(&(struct netlink_start){ .events = &event,
						      .nr_events = 1,
						      .tasks = LIST_OF(getpid()),
						      .chains = chains,
						      .stack_size = 2048 });
}

/* The result lasts until the next call. */
static const struct netlink_symbol *symbol_at(struct session *session, u64 address)
{
	static VEC(struct netlink_symbol) known;

	vec_for_each(symbol, &known) {
		if (range_contains(symbol->address, symbol->size, address))
			return symbol;
	}
	must(netlink_lookup(session->client, address, vec_extend(&known, 1)));
	return vec_last(&known);
}

static enum function function_at(u64 address)
{
	for (enum function function = LOOP; function < NR_FUNCTIONS; function++) {
		if (range_contains(functions[function].address, functions[function].size, address))
			return function;
	}
	return OTHER;
}

/* kallsyms would give the last one the padding and stubs after it. */
static void find_functions(void)
{
	SESSION session = session_start(&(struct netlink_start){});
	AUTO_BUFFER symbols = {};

	session_read(&session);
	must(netlink_symbols(
		session.client,
		session_event(&session, "kpx_walk_inner", KPROFX_LAYOUT_PRESENT)->load.id,
		&symbols));
	netlink_entry_for_each(symbol, &symbols) {
		for (enum function function = LOOP; function < NR_FUNCTIONS; function++) {
			if (!strcmp(symbol->name, function_names[function]))
				functions[function] =
					(struct kprofx_region){ symbol->address, symbol->size };
		}
	}
}

static void note_chain(struct session *session, const struct kprofx_sample *sample)
{
	printf("# flags %#x:", sample->flags);
	for (u32 i = 0; i < sample->nr_kernel; i++) {
		const struct netlink_symbol *symbol = symbol_at(session, sample->data[i]);

		printf(" %s+%#llx", symbol->name, sample->data[i] - symbol->address);
	}
	putchar('\n');
}

static void run_loop(struct session *session, const char *interrupted)
{
	AUTO_FREE char *trace = NULL;

	write_text(interrupted, "/sys/module/kpx_walk_outer/parameters/run");
	trace = file_read_line("/sys/module/kpx_walk_inner/parameters/trace");
	callers.len = 0;
	for (char *entry = strtok(trace, ","); entry; entry = strtok(NULL, ",")) {
		vec_push(&callers, strtoull(entry, NULL, 10));
		if (function_at(*vec_last(&callers)) == LOOP)
			callers.len = 0;
	}
	session->samples.len = 0;
	session_read(session);
}

/* From entry @at, which is in @function, the chain must be exactly the known one. */
static void check_chain(struct session *session, const struct kprofx_sample *sample, u32 at,
			enum function function)
{
	bool right = !(sample->flags & INCOMPLETE) && sample->nr_user == 1;

	for (at++; right && function != LOOP; at++) {
		function = function == MIDDLE ? LOOP : MIDDLE;
		right = at < sample->nr_kernel && function_at(sample->data[at] - 1) == function;
	}
	right = right && sample->nr_kernel - at == callers.len &&
		!memcmp(sample->data + at, callers.at, callers.len * sizeof(u64));
	if (!CHECK(right) && ktap_current.failures < 6)
		note_chain(session, sample);
}

static void chain_crosses_modules_from_any_leaf(void)
{
	SESSION session = record_self(KPROFX_CHAINS_KERNEL);
	size_t seen[NR_FUNCTIONS] = {}, fewest = 0;

	until(fewest >= 20) {
		run_loop(&session, "0");
		vec_for_each(taken, &session.samples) {
			enum function function = function_at(taken->sample->data[0]);

			if (function != OTHER)
				check_chain(&session, taken->sample, 0, function);
			seen[function]++;
		}
		fewest = seen[MIDDLE];
		for (enum function leaf = LEAF; leaf <= INDIRECT_LEAF; leaf++)
			fewest = min(fewest, seen[leaf]);
	}
	REQUIRE(CHECK(callers.len >= 5));
	CHECK_STR(symbol_at(&session, callers.at[0] - 1)->name, "kpx_walk_outer");
}

static void chain_goes_on_through_an_interrupt(void)
{
	SESSION session = record_self(KPROFX_CHAINS_KERNEL);
	size_t seen = 0, checked = 0;
	struct utsname kernel;

	if (!uname(&kernel) && strstr(kernel.version, "PREEMPT_RT"))
		SKIP("timers run in threads");

	until(checked >= 20 || seen >= 1000) {
		run_loop(&session, "1");
		vec_for_each(taken, &session.samples) {
			const struct kprofx_sample *sample = taken->sample;
			enum function function;
			u32 at = 0;

			if (function_at(sample->data[0]) != SOFTIRQ)
				continue;
			seen++;
			while (at < sample->nr_kernel &&
			       sample->data[at++] != KPROFX_CHAIN_INTERRUPTED)
				continue;
			if (!CHECK(at < sample->nr_kernel) && ktap_current.failures < 6)
				note_chain(&session, sample);
			function = at < sample->nr_kernel ? function_at(sample->data[at]) : OTHER;
			if (function == OTHER)
				continue;
			check_chain(&session, sample, at, function);
			checked++;
		}
	}
	CHECK(checked >= 20);
}

#define PROBED "/sys/module/kpx_walk_outer/parameters/probed"
#define TRACING "/sys/kernel/tracing/"

static bool stops_at_the_loop(const struct kprofx_sample *sample)
{
	return sample->flags & KPROFX_SAMPLE_KERNEL_CUT && sample->nr_kernel == 2 &&
	       function_at(sample->data[1] - 1) == LOOP;
}

/* With a return hooked. The callers are still those of a run without hooks. */
static void check_hooked_chains(struct session *session, bool may_be_cut)
{
	size_t checked = 0;

	until(checked >= 20) {
		write_text("0", "/sys/module/kpx_walk_outer/parameters/run");
		session->samples.len = 0;
		session_read(session);
		vec_for_each(taken, &session->samples) {
			if (function_at(taken->sample->data[0]) != MIDDLE)
				continue;
			if (!may_be_cut || !stops_at_the_loop(taken->sample))
				check_chain(session, taken->sample, 0, MIDDLE);
			checked++;
		}
	}
}

static void kretprobe_is_no_caller(void)
{
	SESSION session = record_self(KPROFX_CHAINS_KERNEL);

	if (access(PROBED, W_OK))
		SKIP("no kretprobes");
	run_loop(&session, "0");
	write_text("1", PROBED);
	check_hooked_chains(&session, false);
	write_text("0", PROBED);
}

static void graph_tracer_is_no_caller(void)
{
	SESSION session = record_self(KPROFX_CHAINS_KERNEL);
	AUTO_FREE char *tracer = file_read_line(TRACING "current_tracer");

	if (access(TRACING "set_graph_function", W_OK) || !tracer || strcmp(tracer, "nop") != 0)
		SKIP("the function graph tracer is missing, or a tracer is in use");
	run_loop(&session, "0");
	write_text("kpx_walk_loop", TRACING "set_ftrace_filter");
	write_text("function_graph", TRACING "current_tracer");
	check_hooked_chains(&session, true);
	write_text("nop", TRACING "current_tracer");
	write_text("!kpx_walk_loop", TRACING "set_ftrace_filter");
}

static void keep_the_kernel_busy(void)
{
	for (int i = 0; i < 50; i++) {
		AUTO_CLOSE int fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
		char *page = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
				  -1, 0);
		struct stat status;

		CHECK(read(fd, page, 8192) > 0 && !stat("/sys/module/kprofx", &status));
		munmap(page, 8192);
	}
}

/* Nothing in this work recurses, so a function that is its own caller is a stale link register. */
static void real_code_gives_whole_chains(void)
{
	SESSION session = record_self(KPROFX_CHAINS_KERNEL);
	size_t in_kernel = 0, cut = 0, no_caller = 0;

	until(session.samples.len >= 600) {
		keep_the_kernel_busy();
		session_read(&session);
	}
	must(netlink_stop(session.client));
	vec_for_each(taken, &session.samples) {
		const struct kprofx_sample *sample = taken->sample;
		u64 function;

		if (sample->flags & KPROFX_SAMPLE_USER)
			continue;
		in_kernel++;
		cut += !!(sample->flags & KPROFX_SAMPLE_KERNEL_CUT);
		no_caller += !!(sample->flags & KPROFX_SAMPLE_NO_CALLER);
		if (sample->flags & INCOMPLETE && cut + no_caller < 6)
			note_chain(&session, sample);
		function = symbol_at(&session, sample->data[0])->address;
		if (sample->nr_kernel > 1 && function &&
		    !CHECK(symbol_at(&session, sample->data[1] - 1)->address != function))
			note_chain(&session, sample);
	}
	ktap_note("%zu kernel samples: %zu cut, %zu without a caller", in_kernel, cut, no_caller);
	CHECK(in_kernel >= 200 && cut * 100 <= in_kernel && no_caller * 30 <= in_kernel);
}

#define MARKER 0x6b70726f66782121

/* What user_inner() knows of itself. */
static struct {
	u64 began, ended, caller, outer_caller, marker;
} truth;

static __attribute__((noipa)) void user_inner(void)
{
	volatile u64 marker = MARKER;

	truth.caller = (uintptr_t)__builtin_return_address(0);
	truth.marker = (uintptr_t)&marker;
	truth.began = now_ns();
	for (volatile int i = 0; i < 2000000; i++)
		continue;
	truth.ended = now_ns();
}

static __attribute__((noipa)) void user_outer(void)
{
	user_inner();
	truth.outer_caller = (uintptr_t)__builtin_return_address(0);
}

static void check_user_samples(enum kprofx_chains chains,
			       bool (*is_right)(const struct kprofx_sample *))
{
	SESSION session = record_self(chains);
	size_t checked = 0;

	until(checked >= 30) {
		user_outer();
		session.samples.len = 0;
		session_read(&session);
		vec_for_each(taken, &session.samples) {
			const struct kprofx_sample *sample = taken->sample;

			/* The times leave out its prologue, and the address now_ns(). */
			if (sample->flags & KPROFX_SAMPLE_USER && sample->time > truth.began &&
			    sample->time < truth.ended &&
			    range_contains((uintptr_t)user_inner, 256, sample->data[0])) {
				CHECK(is_right(sample));
				checked++;
			}
		}
	}
}

static bool has_user_callers(const struct kprofx_sample *sample)
{
	return sample->nr_user >= 3 && sample->data[1] == truth.caller &&
	       sample->data[2] == truth.outer_caller;
}

static void user_frame_pointers_are_followed(void)
{
	check_user_samples(KPROFX_CHAINS_USER_FP, has_user_callers);
}

static bool has_user_stack(const struct kprofx_sample *sample)
{
	const u64 *regs = sample->data + sample->nr_user, *stack = regs + sample->nr_regs;
	u64 word = (truth.marker - regs[REG_SP]) / sizeof(u64);

	return sample->nr_regs > REG_PC && regs[REG_PC] == sample->data[0] &&
	       word < sample->nr_stack && stack[word] == MARKER;
}

static void user_registers_and_stack_are_copied(void)
{
	check_user_samples(KPROFX_CHAINS_USER_STACK, has_user_stack);
}

int main(void)
{
	int status;

	harness_init();
	errno = module_load("kpx_walk_inner", "") ?: module_load("kpx_walk_outer", "");
	if (errno)
		must(error_errno("cannot load the test modules"));
	find_functions();
	status = KTAP_RUN(KTAP_TEST(chain_crosses_modules_from_any_leaf),
			  KTAP_TEST(chain_goes_on_through_an_interrupt),
			  KTAP_TEST(kretprobe_is_no_caller), KTAP_TEST(graph_tracer_is_no_caller),
			  KTAP_TEST(real_code_gives_whole_chains),
			  KTAP_TEST(user_frame_pointers_are_followed),
			  KTAP_TEST(user_registers_and_stack_are_copied));
	module_unload("kpx_walk_outer");
	module_unload("kpx_walk_inner");
	return status;
}
