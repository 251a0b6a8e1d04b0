/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What goes into ingest, from the module, a perf ring, /proc or a perf.data file alike.
 *
 * Sources add inputs to a batch in any order. Ingest applies them by time and, at equal times, in
 * the order in which they were added.
 */
#ifndef INGEST_INPUT_H
#define INGEST_INPUT_H

#include "base/build_id.h"
#include "base/vec.h"

#define COMM_SIZE 16

enum sample_input_flags {
	SAMPLE_USER = BIT(0), /* taken in user mode: there is no kernel chain */
	SAMPLE_GUEST = BIT(1),
	SAMPLE_KERNEL_CUT = BIT(2), /* the kernel chain goes on beyond its last entry */
	SAMPLE_MISSING_CALLER = BIT(3), /* a caller may be absent after the first kernel entry */
	SAMPLE_USER_CUT = BIT(4),
	SAMPLE_IN_EXEC = BIT(5), /* the user state may be that of the image being replaced */
	SAMPLE_COMPAT = BIT(6), /* a 32-bit task */
};

/* In a kernel chain, not a frame: the next entry was interrupted, and is no return address. */
#define CHAIN_INTERRUPTED (~0ULL)

/* The first entry of each chain is an instruction's own address; the rest are return addresses. */
struct sample_input {
	u64 period;
	u32 cpu;
	u32 event; /* its ID in the capture */
	u32 pid, tid;
	u32 flags;
	u16 kernel_depth;
	u16 user_depth;
	u16 register_count; /* user registers, indexed by perf's PERF_REG_* numbers */
	u32 stack_size; /* bytes of user stack, from the stack pointer up */
	u64 words[]; /* kernel chain, user chain, registers, then the stack's bytes */
};

static inline const u64 *sample_user_chain(const struct sample_input *sample)
{
	return sample->words + sample->kernel_depth;
}

static inline const u64 *sample_registers(const struct sample_input *sample)
{
	return sample_user_chain(sample) + sample->user_depth;
}

static inline const void *sample_stack(const struct sample_input *sample)
{
	return sample_registers(sample) + sample->register_count;
}

struct task_input {
	u32 pid, tid;
	u32 parent_pid, parent_tid; /* INPUT_FORK */
	u64 read_until_ns; /* INPUT_PROCESS: /proc was read between the input's time and this */
	char comm[COMM_SIZE]; /* INPUT_COMM, INPUT_EXEC */
};

/* Executable mappings only. A file is identified by @build_id if it has one, or else by inode. */
struct mmap_input {
	u32 pid;
	u64 start, size, file_offset;
	struct build_id build_id;
	u32 device_major, device_minor;
	u64 inode;
	char path[]; /* as the kernel gives it: "[vdso]", "//anon", "/x (deleted)" */
};

/* Code that the kernel generated. */
struct text_input {
	u64 start, size;
	char name[];
};

struct layout_input {
	u64 load; /* as struct kernel_source knows it */
	u32 pid; /* INPUT_MODULE_COMING: who loads it */
	bool in_init; /* INPUT_MODULE_FOUND: its init text is in use; INPUT_MODULE_GOING: init failed */
};

struct loss_input {
	u32 reason; /* enum loss_reason */
	u32 cpu;
	u32 event;
	u64 count; /* more than before */
};

enum input_kind {
	INPUT_SAMPLE, /* sample_input */
	INPUT_LOSS, /* loss_input */
	INPUT_WARNING, /* a string */

	INPUT_FORK, /* task_input */
	INPUT_EXIT,
	INPUT_COMM,
	INPUT_EXEC,
	INPUT_PROCESS, /* forget its mappings: the INPUT_MMAPs that follow are all of them */
	INPUT_MMAP, /* mmap_input */
	INPUT_TASK_GAP, /* no body: task, mapping and text inputs may be missing from here on */

	INPUT_TEXT_ADD, /* text_input */
	INPUT_TEXT_REMOVE,

	INPUT_MODULE_FOUND, /* layout_input; loaded at some time before */
	INPUT_MODULE_COMING,
	INPUT_MODULE_LIVE,
	INPUT_MODULE_INIT_GONE,
	INPUT_MODULE_GOING,
	INPUT_MODULE_GAP, /* no body: no module is known until it is found again */
};

struct input {
	u64 time_ns;
	u32 kind;
	u32 size; /* in words, these two included */
	u64 body[];
};

/* All zeroes is an empty batch; vec_free() ends it. */
struct batch {
	u64 *at;
	size_t len, room;
};

/* Returns the body to fill in, which is good until the next call. */
static inline void *batch_reserve(struct batch *batch, enum input_kind kind, u64 time_ns,
				  size_t body_size)
{
	size_t size = ALIGN_UP(sizeof(struct input) + body_size, sizeof(u64)) / sizeof(u64);
	struct input *input;

	vec_reserve(batch, batch->len + size);
	input = (struct input *)(batch->at + batch->len);
	batch->len += size;
	*input = (struct input){ .time_ns = time_ns, .kind = kind, .size = size };
	return input->body;
}

/* The same with a zeroed body. */
static inline void *batch_add(struct batch *batch, enum input_kind kind, u64 time_ns,
			      size_t body_size)
{
	return memset(batch_reserve(batch, kind, time_ns, body_size), 0, body_size);
}

/* Appends the inputs of @from, and leaves that empty. */
void batch_move(struct batch *batch, struct batch *from);

/* @input must be another batch's. */
static inline void batch_append(struct batch *batch, const struct input *input)
{
	memcpy(vec_extend(batch, input->size), input, input->size * sizeof(u64));
}

/* These have no time, and so apply at once. A loss of nothing is left out. */
void batch_loss(struct batch *batch, struct loss_input loss);
PRINTF(2, 3) void batch_warn(struct batch *batch, const char *format, ...);

#define batch_for_each(input, batch)                                        \
	for (const struct input *input = (const struct input *)(batch)->at; \
	     input && (const u64 *)input < (batch)->at + (batch)->len;      \
	     input = (const struct input *)((const u64 *)input + input->size))

#endif
