/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a capture holds, as the writer takes it and the reader gives it back.
 *
 * Things refer to each other by ID, counting from 1. ID 0, a NULL string and a zero fact all mean
 * "unknown". Times are nanoseconds on the samples' clock. Addresses in the kernel's objects are
 * where the code ran; in user objects they are the file's own (its vma), so that all processes
 * share them, and a mapping supplies the rest.
 */
#ifndef CAPTURE_MODEL_H
#define CAPTURE_MODEL_H

#include "base/build_id.h"

#define LIST(type)              \
	struct {                \
		const type *at; \
		size_t len;     \
	}

/* The machine and the run. There is one, with ID 1. */
struct recording {
	const char *arch; /* uname -m */
	const char *kernel; /* uname -r */
	const char *kernel_version; /* uname -v */
	const char *host;
	const char *command; /* the recorder's own command line, quoted for a shell */
	const char *directory;
	const char *sampler; /* "module", "perf" or "perf.data" */
	const char *call_graph; /* "none", "kernel", "fp" or "dwarf" */
	const char *recorder_version;
	const char *module_version;
	const char *cpu_model;
	const char *cpu_vendor;
	u32 cpu_khz;
	u32 cpus; /* online at the start */
	u64 memory_bytes;
	u64 start_ns;
	u64 start_unix_ns; /* the wall clock at @start_ns */
};

/* The last record of a capture that was not cut short. There is one, with ID 1. */
struct ending {
	u64 end_ns;
	u64 samples; /* as many as were written */
};

enum event_flags {
	EVENT_IS_TIME = BIT(0), /* periods and the count are nanoseconds */
	EVENT_COUNTED = BIT(1), /* @count, @enabled_ns and @running_ns are known */
};

struct event {
	const char *name;
	u32 flags;
	u64 frequency; /* what was asked for: either this, in Hz, */
	u64 period; /* or this */
	u64 count; /* the counter's own final value, over all CPUs and tasks */
	u64 enabled_ns;
	u64 running_ns; /* below @enabled_ns if it took turns with other events */
};

enum loss_reason {
	LOSS_RING_FULL = 1, /* samples */
	LOSS_TIMER_LATE, /* periods in which the timer could not fire, so no sample was taken */
	LOSS_THROTTLED, /* times that the kernel paused sampling; how many samples is not known */
	LOSS_TASK_EVENTS, /* task and mapping records */
	LOSS_LAYOUT_GAP, /* times that module events overflowed */
};

static inline bool loss_counts_samples(enum loss_reason reason)
{
	return reason == LOSS_RING_FULL;
}

#define CPU_NONE UINT32_MAX

/* A running total: a later record with the same ID replaces it. */
struct loss {
	u32 reason;
	u32 cpu; /* or CPU_NONE */
	u32 event;
	u64 count;
};

struct warning {
	const char *text;
};

enum section_flags {
	SECTION_CODE = BIT(0),
	SECTION_INIT = BIT(1), /* freed when the module's init is over */
	SECTION_SIZE_EXACT = BIT(2), /* otherwise the size is an upper bound */
};

/* Code that the loader made outside any ELF section gets one with a name in brackets. */
struct section {
	const char *name;
	u64 address;
	u64 size;
	u32 flags;
};

/* One allocation of a module, or its text or data part; flags as for sections. */
struct region {
	u64 address;
	u64 size;
	u32 flags;
};

enum object_kind {
	OBJECT_KERNEL = 1, /* "vmlinux"; its section ".text" starts at _stext */
	OBJECT_MODULE, /* one load of a module */
	OBJECT_GENERATED, /* "[bpf]", "[ftrace]", "[kprobes]": one program or trampoline */
	OBJECT_FILE, /* a program or library; without sections, addresses are file offsets */
	OBJECT_VDSO,
	OBJECT_JIT, /* anonymous code of one process; addresses are the process's own */
};

enum object_flags {
	OBJECT_FOUND_LOADED = BIT(0), /* older than @since_ns, which is when it was first seen */
	OBJECT_INIT_FAILED = BIT(1),
	OBJECT_LOST_SIGHT = BIT(2), /* it may have stayed beyond @until_ns */
};

/* A later record with the same ID replaces it, as more becomes known. */
struct object {
	u32 kind;
	u32 flags;
	const char *name; /* of a file, the last part of its path */
	const char *path; /* where its file was on the profiled machine */
	struct build_id build_id;
	u64 base; /* of a module, the start of its text region */
	LIST(struct section) sections; /* sorted by address */
	LIST(struct region) regions;
	u32 loader_pid;
	u64 since_ns; /* the load began */
	u64 live_ns; /* init returned success */
	u64 init_until_ns; /* init text was last seen in place */
	u64 until_ns; /* it left */
};

enum symbol_flags {
	SYMBOL_SIZE_EXACT = BIT(0), /* otherwise it extends to whatever comes next */
	SYMBOL_LOCAL = BIT(1),
};

struct symbol {
	u32 object;
	u32 flags;
	u64 address;
	u64 size;
	const char *name; /* as in the symbol table: not demangled */
	const char *file; /* of a local symbol, the symbol table's name for its source */
};

/* The instructions of a sampled module function, as loaded. */
struct code {
	u32 symbol;
	LIST(u8) bytes;
};

/* A source line of a sampled module function, kept so that it outlives a rebuild. */
struct line {
	u32 caller; /* a line with a lower ID, at which @function was inlined; 0 if it was not */
	u32 number;
	const char *function;
	const char *file;
	const char *text;
};

struct line_row {
	u32 size; /* bytes of code */
	u32 line;
};

struct line_table {
	u32 symbol;
	LIST(struct line_row) rows; /* one after the other, from the symbol's start */
};

/* An object is at one place in a process: a second place gets a second object. */
struct mapping {
	u32 process;
	u32 object;
	u64 bias; /* address in the process, less address in the object */
	u64 start; /* in the process */
	u64 size;
	u64 since_ns;
};

/* The ID of a task outside the recorder's PID namespace. The idle task's is 0. */
#define PID_NONE UINT32_MAX

/* A task under one name in one address space. */
struct thread {
	u32 pid;
	u32 tid;
	u32 process; /* tells address spaces apart: fork and exec each make a new one */
	const char *comm;
};

enum location_flags {
	LOCATION_RETURN = BIT(0), /* a return address: the call is just before it */
	LOCATION_USER = BIT(1),
	LOCATION_GUEST = BIT(2), /* in a virtual machine that the kernel was running */
	/* These two stand for frames that are not known, and have no address. */
	LOCATION_CUT = BIT(3), /* the chain goes on, but could not be followed */
	LOCATION_MISSING_CALLER = BIT(4), /* a leaf's caller may be absent here */
};

struct location {
	u64 address; /* as it was sampled if there is no object */
	u32 object;
	u32 symbol;
	u32 flags;
};

/* Stacks share their outer frames, as a tree. */
struct stack {
	u32 callers; /* a stack with a lower ID; 0 at the outermost frame */
	u32 location;
};

struct sample {
	u64 time_ns;
	u64 period;
	u32 stack; /* its location is the sampled address */
	u32 thread;
	u32 cpu;
	u32 event;
};

/* An address inside the instruction that a location stands for. */
static inline u64 location_instruction(const struct location *location)
{
	return location->address - !!(location->flags & LOCATION_RETURN);
}

/* NULL if the address is in none. */
const struct section *object_section_at(const struct object *object, u64 address);
const struct region *object_region_at(const struct object *object, u64 address);
const struct section *object_section_named(const struct object *object, const char *name);

#endif
