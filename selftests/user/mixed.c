// SPDX-License-Identifier: GPL-2.0
/* Chains through code with .eh_frame, with .debug_frame, with frame records and with nothing. */
#include "spin.h"

void by_eh_frame(void (*next)(void));
void by_debug_frame(void (*next)(void));
void by_record(void (*next)(void));
void by_nothing(void (*next)(void));

static const char *label;

static INTACT void inner(void)
{
	SPIN(label);
}

static INTACT void middle(void)
{
	by_debug_frame(inner);
	NO_TAIL_CALL();
}

int main(void)
{
	label = "both";
	by_eh_frame(middle);
	label = "record";
	by_record(inner);
	label = "nothing";
	by_nothing(inner);
	return 0;
}
