// SPDX-License-Identifier: GPL-2.0
#include "record/perf_interrupts.h"

#include <fnmatch.h>

#include "ingest/input.h"

#define VERDICTS_MAX 65536

enum verdict {
	VERDICT_ORDINARY = 1,
	VERDICT_ENTRY_CODE
};

/* The functions that the CPU itself jumps to. */
static bool is_entry_code(const char *name)
{
	static const char *const patterns[] = {
		"asm_sysvec_*",	    "asm_exc_*",	  "asm_*_interrupt", /* x86 */
		"el1h_64_irq",	    "el1h_64_fiq",	  "el1h_64_sync",
		"el1h_64_error", /* arm64 */
		"ext_int_handler",  "io_int_handler",	  "pgm_check_handler",
		"mcck_int_handler", /* s390 */
		"handle_exception", "ret_from_exception", /* RISC-V */
	};

	array_for_each(pattern, patterns)
		if (!fnmatch(*pattern, name, 0))
			return true;
	return false;
}

static enum verdict verdict_on(struct perf_interrupts *interrupts, u64 address)
{
	enum verdict verdict = map_get(&interrupts->verdicts, address);
	struct kernel_source *kernel = interrupts->kernel;
	struct kernel_symbol symbol;

	if (likely(verdict))
		return verdict;
	verdict = VERDICT_ORDINARY;
	if (kernel->ops->core_symbol(kernel, address, &symbol) && is_entry_code(symbol.name))
		verdict = VERDICT_ENTRY_CODE;
	if (interrupts->verdicts.len >= VERDICTS_MAX)
		map_free(&interrupts->verdicts);
	map_insert(&interrupts->verdicts, address)->value = verdict;
	return verdict;
}

void perf_interrupts_mark(struct perf_interrupts *interrupts, u64 ip, struct cursor callers)
{
	u64 instruction = ip;

	interrupts->chain.len = 0;
	vec_push(&interrupts->chain, ip);
	while (callers.left) {
		bool interrupted = verdict_on(interrupts, instruction) == VERDICT_ENTRY_CODE;

		if (interrupted)
			vec_push(&interrupts->chain, CHAIN_INTERRUPTED);
		instruction = vec_push(&interrupts->chain, cursor_u64(&callers)) - !interrupted;
	}
}

void perf_interrupts_free(struct perf_interrupts *interrupts)
{
	map_free(&interrupts->verdicts);
	vec_free(&interrupts->chain);
}
