// SPDX-License-Identifier: GPL-2.0
/* A 32-bit x86 program that needs no 32-bit C library. It enters the kernel by the vDSO. */
#define NR_EXIT 1
#define NR_READ 3
#define NR_CLOSE 6
#define NR_PRCTL 172
#define NR_CLOCK_GETTIME 265

#define AT_SYSINFO 32
#define PR_SET_NAME 15
#define CLOCK_THREAD_CPUTIME_ID 3

void narrow_main(long *stack);

static long gate;

static inline __attribute__((always_inline)) void enter(long number, long first, const void *second)
{
	__asm__ volatile("call *%3" : "+a"(number) : "b"(first), "c"(second), "S"(gate) : "memory");
}

static __attribute__((noipa)) void narrow_inner(void)
{
	long now[2] = {}, last = -1;

	enter(NR_PRCTL, PR_SET_NAME, "spinning");
	for (int slots = 100; slots; last = now[1] / 1000000) {
		for (volatile int i = 0; i < 300; i += 1)
			;
		enter(NR_CLOCK_GETTIME, CLOCK_THREAD_CPUTIME_ID, now);
		slots -= now[1] / 1000000 != last;
	}
	enter(NR_PRCTL, PR_SET_NAME, "between");
}

void narrow_main(long *stack)
{
	char byte;

	/* Past the arguments and the environment lies the auxiliary vector. */
	for (stack += stack[0] + 2; *stack++;)
		;
	while (*stack != AT_SYSINFO)
		stack += 2;
	gate = stack[1];
	narrow_inner();
	/* It lingers as the twins do. */
	enter(NR_CLOSE, 1, 0);
	__asm__ volatile("int $0x80" : : "a"(NR_READ), "b"(0), "c"(&byte), "d"(1) : "memory");
	enter(NR_EXIT, 0, 0);
}

__asm__(".text; .globl _start; .type _start, @function; _start: .cfi_startproc; .cfi_undefined eip;"
	"push %esp; call narrow_main; hlt; .cfi_endproc; .size _start, . - _start");
