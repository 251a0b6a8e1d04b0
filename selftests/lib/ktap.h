/* SPDX-License-Identifier: GPL-2.0 */
/*
 * KTAP for tests in C. A test is a function that CHECK()s; main() ends with
 * "return KTAP_RUN(KTAP_TEST(one), KTAP_TEST(another));".
 */
#ifndef SELFTESTS_KTAP_H
#define SELFTESTS_KTAP_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

#define KSFT_SKIP 4

struct ktap_test {
	const char *name;
	void (*run)(void);
};

static struct {
	unsigned int failures;
	const char *skip_reason;
} ktap_current;

#define ktap_note(format, ...) printf("# " format "\n", ##__VA_ARGS__)

static inline PRINTF(4, 5) bool ktap_check(bool holds, const char *file, int line,
					   const char *format, ...)
{
	va_list args;

	/* A property test that fails would otherwise fill the log. */
	if (holds || ++ktap_current.failures > 20)
		return holds;
	printf("# %s:%d: ", file, line);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	return false;
}

/* Each CHECK is an expression that says whether it held; the test goes on either way. */
#define CHECK_THAT(condition, ...) \
	((condition) ? true : (ktap_check(false, __FILE__, __LINE__, __VA_ARGS__), false))
#define CHECK(condition) CHECK_THAT(condition, "%s is false", #condition)

#define CHECK_EQ(actual, expected)                                                                \
	({                                                                                        \
		u64 actual_ = (actual), expected_ = (expected);                                   \
		CHECK_THAT(actual_ == expected_, "%s is %llu (%#llx), not %llu (%#llx)", #actual, \
			   actual_, actual_, expected_, expected_);                               \
	})

#define CHECK_STR(actual, expected)                                                  \
	({                                                                           \
		const char *actual_ = (actual), *expected_ = (expected);             \
		CHECK_THAT(actual_ &&expected_ ? !strcmp(actual_, expected_) :       \
						 actual_ == expected_,               \
			   "%s is \"%s\", not \"%s\"", #actual, actual_ ?: "(null)", \
			   expected_ ?: "(null)");                                   \
	})

#define CHECK_OK(call)                                                        \
	({                                                                    \
		CLEANUP(error_free_p) struct error *error_ = (call);          \
		CHECK_THAT(!error_, "%s failed: %s", #call, error_->message); \
	})

/* The call must fail, with @words somewhere in its message. */
#define CHECK_FAILS(call, words)                                                             \
	({                                                                                   \
		CLEANUP(error_free_p) struct error *error_ = (call);                         \
		CHECK_THAT(error_ &&strstr(error_->message, words), "%s gave \"%s\"", #call, \
			   error_ ? error_->message : "success");                            \
	})

/* Ends the test when a check that the rest depends on fails: REQUIRE(CHECK_OK(...)). */
#define REQUIRE(check)          \
	do {                    \
		if (!(check))   \
			return; \
	} while (0)

#define SKIP(reason)                                 \
	do {                                         \
		ktap_current.skip_reason = (reason); \
		return;                              \
	} while (0)

static inline __attribute__((noreturn)) void ktap_skip_all(const char *reason)
{
	printf("KTAP version 1\n1..0 # SKIP %s\n", reason);
	exit(KSFT_SKIP);
}

/* Seeded, and the same on every machine. @limit 0 gives all 64 bits. */
static inline u64 ktap_random(u64 limit)
{
	static unsigned short state[3] = { 0x6b70, 0x726f, 0x6678 };
	u64 high = (u32)jrand48(state), bits = high << 32 | (u32)jrand48(state);

	return limit ? bits % limit : bits;
}

static inline int ktap_run(const struct ktap_test *tests, size_t count)
{
	size_t failed = 0, skipped = 0;

	setvbuf(stdout, NULL, _IOLBF, 0);
	printf("KTAP version 1\n1..%zu\n", count);
	for (size_t i = 0; i < count; i++) {
		memset(&ktap_current, 0, sizeof(ktap_current));
		tests[i].run();
		printf("%s %zu %s", ktap_current.failures ? "not ok" : "ok", i + 1, tests[i].name);
		if (ktap_current.failures) {
			failed++;
		} else if (ktap_current.skip_reason) {
			printf(" # SKIP %s", ktap_current.skip_reason);
			skipped++;
		}
		putchar('\n');
	}
	if (failed)
		return EXIT_FAILURE;
	return skipped == count ? KSFT_SKIP : EXIT_SUCCESS;
}

#define KTAP_TEST(function) ((struct ktap_test){ #function, function })
#define KTAP_RUN(...)                                              \
	({                                                         \
		const struct ktap_test tests_[] = { __VA_ARGS__ }; \
		ktap_run(tests_, ARRAY_SIZE(tests_));              \
	})

#endif
