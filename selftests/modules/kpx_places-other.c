// SPDX-License-Identifier: GPL-2.0
/* A second static function called twin, and three ways to end a call chain. */
#include "witness.h"

int places_other_twin(void);

static __kpx_intact void twin(void)
{
	KPX_SPIN_AS(other_twin, twin, ".text");
}

int places_other_twin(void)
{
	twin();
	return 0;
}

/* Where there is a link register, it alone knows this function's caller. */
static __kpx_intact notrace void bare_leaf(void)
{
	KPX_LOOP(bare_leaf);
}

/* Has a stack frame, but saves no return address in it. */
static __kpx_intact notrace void framed_leaf(void)
{
	long locals[32];

	asm volatile("" : : "r"(locals) : "memory");
	KPX_LOOP(framed_leaf);
}

static __kpx_intact void nothing(void)
{
}

/* Its link register points into itself, and must not pass for a caller. */
static __kpx_intact void no_leaf(void)
{
	nothing();
	KPX_LOOP(no_leaf);
}

#define CHAIN_END(function)                                                             \
	KPX_CODE(function, .symbol = #function, .section = ".text", .origin = function, \
		 .callers = "chain_inner,chain_outer,chains_run")

CHAIN_END(bare_leaf);
CHAIN_END(framed_leaf);
CHAIN_END(no_leaf);

/* The barriers prevent tail calls. */
static __kpx_intact void chain_inner(void)
{
	KPX_RUN(bare_leaf, bare_leaf());
	KPX_RUN(framed_leaf, framed_leaf());
	KPX_RUN(no_leaf, no_leaf());
	barrier();
}

static __kpx_intact void chain_outer(void)
{
	chain_inner();
	barrier();
}

static __kpx_intact int chains_run(void)
{
	chain_outer();
	barrier();
	return 0;
}
KPX_TRIGGER(chains, chains_run);
