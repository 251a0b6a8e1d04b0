// SPDX-License-Identifier: GPL-2.0
/* One link of a chain. It is built several times, each with other unwind tables or none. */
#include "spin.h"

void NAME(void (*next)(void));

void NAME(void (*next)(void))
{
	next();
	NO_TAIL_CALL();
}
