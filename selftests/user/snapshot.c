// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: snapshot PID. Samples each thread of a stopped child of the test, and writes the capture
 * to standard output. Each thread is named by its ID. A debugger can then look at the same state.
 */
#include <elf.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "arch/abi.h"
#include "base/file.h"
#include "ingest/ingest.h"
#include "ingest/user_clock.h"
#include "record/proc.h"
#include "spin.h"

#define STACK_SIZE (1 << 20)

/* For each PERF_REG_* number, the word of NT_PRSTATUS that has it. */
#if defined(__x86_64__)
static const u8 words[] = { 10, 5,  11, 12, 13, 14, 4, 19, 16, 18, 17, 20,
			    23, 24, 25, 26, 9,	8,  7, 6,  3,  2,  1,  0 };
#define REGISTERS ARRAY_SIZE(words)
#define WORD(number) words[number]
#elif defined(__s390x__)
#define REGISTERS 34
#define WORD(number) ((number) < 32 ? (number) + 2 : (number)-32)
#else
#define REGISTERS 33
#define WORD(number) (number)
#endif

static u64 now(struct sampler *unused)
{
	struct user_clock clock = user_clock_read();

	return user_clock_now(&clock);
}

static void thread_sample(struct batch *batch, u32 pid, u32 tid)
{
	const struct abi *abi = abi_of_task(arch_host(), false);
	AUTO_FREE char *path = xasprintf("/proc/%u/mem", pid);
	AUTO_CLOSE int memory = open(path, O_RDONLY);
	struct task_input *name = batch_add(batch, INPUT_COMM, now(NULL), sizeof(*name));
	struct sample_input *sample;
	u64 state[64] = {}, *registers;
	ssize_t got;

	*name = (struct task_input){ pid, tid };
	snprintf(name->comm, sizeof(name->comm), "%u", tid);
	MUST(!ptrace(PTRACE_SEIZE, tid, 0, 0) && waitpid(tid, NULL, __WALL) > 0);
	MUST(!ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &(struct iovec){ state, sizeof(state) }));
	MUST(!ptrace(PTRACE_DETACH, tid, 0, 0));

	sample = batch_add(batch, INPUT_SAMPLE, now(NULL),
			   sizeof(*sample) + (1 + REGISTERS) * sizeof(u64) + STACK_SIZE);
	*sample = (struct sample_input){ .period = 1,
					 .event = 1,
					 .pid = pid,
					 .tid = tid,
					 .flags = SAMPLE_USER,
					 .user_depth = 1,
					 .register_count = REGISTERS };
	registers = sample->words + 1;
	for (size_t number = 0; number < REGISTERS; number++)
		registers[number] = state[WORD(number)];
	sample->words[0] = registers[abi->sampled_pc];
	got = pread(memory, registers + REGISTERS, STACK_SIZE,
		    registers[abi->registers[abi->stack_pointer].sampled_as]);
	MUST(got > 0);
	sample->stack_size = got;
}

int main(int argc, char **argv)
{
	CLEANUP(writer_destroy_p) struct writer *writer = writer_create(STDOUT_FILENO);
	struct kernel_source kernel = { &(struct kernel_source_ops){} };
	struct ingest_options options = { .arch = arch_host(), .kernel = &kernel, .live = true };
	struct sampler clock = { &(struct sampler_ops){ .now = now } };
	CLEANUP(ingest_destroy_p) struct ingest *ingest = NULL;
	CLEANUP(vec_free) struct batch batch = {};
	u32 pid = strtoul(argv[argc - 1], NULL, 10);
	AUTO_FREE char *pattern = xasprintf("/proc/%u/task/*", pid);
	glob_t threads;

	writer_define(writer, RECORD_RECORDING, &(struct recording){});
	writer_define(writer, RECORD_EVENT, &(struct event){ .name = "stop" });
	MUST(!ingest_create(&options, writer, &ingest) && !glob(pattern, 0, NULL, &threads));
	proc_scan(&(struct number_list){ &pid, 1 }, &clock, &batch);
	for (char **path = threads.gl_pathv; *path; path++)
		thread_sample(&batch, pid, strtoul(basename(*path), NULL, 10));
	globfree(&threads);
	ingest_batch(ingest, &batch, ~0ULL);
	return error_discard(writer_finish(writer, now(NULL)));
}
