// SPDX-License-Identifier: GPL-2.0
/*
 * bpf_spin NAME: loads a BPF program, runs it as a spin of kpx_witness and unloads it. Prints
 * the address and size of its code.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* In instructions: more than the random offset at which the kernel starts a program. */
#define LENGTH 2000

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	int result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (result < 0)
		err(1, "bpf command %d", command);
	return result;
}

static int program_load(const char *name)
{
	static const struct bpf_insn code[] = {
		[0] = { .code = BPF_ALU64 | BPF_MOV | BPF_K },
		[1 ... LENGTH] = { .code = BPF_ALU64 | BPF_ADD, .imm = 1 },
		{ .code = BPF_JMP | BPF_JLT | BPF_K, .imm = 4 * LENGTH, .off = -LENGTH - 1 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	attr.insns = (uintptr_t)code;
	attr.insn_cnt = sizeof(code) / sizeof(code[0]);
	attr.license = (uintptr_t) "GPL";
	snprintf(attr.prog_name, sizeof(attr.prog_name), "%s", name);
	return bpf(BPF_PROG_LOAD, &attr);
}

static void program_locate(int program, unsigned long long *start, unsigned int *size)
{
	struct bpf_prog_info info;
	union bpf_attr attr;

	memset(&info, 0, sizeof(info));
	info.nr_jited_ksyms = 1;
	info.jited_ksyms = (uintptr_t)start;
	info.nr_jited_func_lens = 1;
	info.jited_func_lens = (uintptr_t)size;
	memset(&attr, 0, sizeof(attr));
	attr.info.bpf_fd = program;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	bpf(BPF_OBJ_GET_INFO_BY_FD, &attr);
	if (!*start || !*size)
		errx(1, "the program was not compiled to machine code");
}

static void program_run(int program)
{
	static const char packet[64];
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.test.prog_fd = program;
	attr.test.data_in = (uintptr_t)packet;
	attr.test.data_size_in = sizeof(packet);
	attr.test.repeat = 2000;
	bpf(BPF_PROG_TEST_RUN, &attr);
}

static int ticks_remaining(int file)
{
	char text[16] = "";

	if (pread(file, text, sizeof(text) - 1, 0) <= 0)
		err(1, "reading the remaining ticks");
	return atoi(text);
}

int main(int argc, char **argv)
{
	int remaining = open("/sys/module/kpx_witness/parameters/remaining", O_RDONLY);
	int witness = open("/proc/kpx_witness", O_WRONLY);
	unsigned long long start = 0;
	unsigned int size = 0;
	int program;

	if (argc != 2)
		errx(2, "usage: bpf_spin NAME");
	if (witness < 0 || remaining < 0)
		err(1, "kpx_witness");
	program = program_load(argv[1]);
	program_locate(program, &start, &size);

	if (dprintf(witness, "begin %s [bpf] bpf_prog_*_%s %llx %llx", argv[1], argv[1], start,
		    start + size) < 0)
		err(1, "kpx_witness");
	while (ticks_remaining(remaining) > 0)
		program_run(program);
	dprintf(witness, "end");
	printf("%#llx %u\n", start, size);
	return 0;
}
