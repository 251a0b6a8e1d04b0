/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The generic netlink family of kprofx.ko
 * =======================================
 *
 * The module samples the CPU and reports where every kernel module is, both on one clock:
 * CLOCK_MONOTONIC of the initial time namespace, in nanoseconds. Binary attributes hold the
 * structures below, in the machine's byte order; netlink aligns them to 4 bytes only.
 *
 * Access
 * ------
 * Every command needs CAP_SYS_ADMIN and CAP_SYSLOG in the initial user namespace, and fails with
 * EPERM under kernel.kptr_restrict=2 or lockdown's confidentiality mode. Every refusal carries an
 * extended ack of the form "cause; remedy". The family exists in all network namespaces: use a
 * private one, because an nlmon device sees the traffic of its own.
 *
 * Recordings
 * ----------
 * START makes a recording, which belongs to the socket and ends when that is closed. No command
 * names a recording, so no socket can reach another's. All commands but HELLO, START and LOOKUP
 * fail with ENOTCONN on a socket that has none.
 *
 *	HELLO, START, { poll, READ, DESCRIBE/SYMBOLS/CODE/LOOKUP..., ACK }..., STOP, READ, COUNTS
 *
 * KPROFX_CMD_HELLO
 *	Reply: PROTOCOL, VERSION, and TIME, the module's clock. The numbers of this command and of
 *	the first two attributes never change. Anything else may differ between protocols.
 *
 * KPROFX_CMD_START
 *	Request: EVENT (repeated; none gives layouts only), RING_SIZE, CHAINS, STACK_SIZE, and
 *	either TASKS with ON_EXEC, or CPUS, or neither.
 *	  TASKS    these threads and all that they create from now on. Threads that have exited are
 *	           skipped, as long as one is left.
 *	  CPUS     these CPUs, which must be online.
 *	  neither  all CPUs, also those that come online later.
 *	An event's own CPUS narrow the set, for machines with several kinds of core, but each online
 *	CPU must keep an event; one that no event lists and that comes online later is tried with
 *	all. Sampling resumes on a CPU that comes back. If an event or a CPU is at fault, the
 *	extended ack's cookie is a struct kprofx_culprit.
 *	Errors: EOPNOTSUPP (the machine cannot sample that event), ENODEV (offline CPU), ESRCH,
 *	EALREADY, EUSERS (too many recordings), EBUSY (PMU taken), ENOENT (rmmod is under way),
 *	ENOMEM, EINVAL, ERANGE.
 *
 * KPROFX_CMD_STOP
 *	Ends sampling and makes the counts final. Everything else goes on working.
 *
 * KPROFX_CMD_READ (dump)
 *	Replies, in this order:
 *	  WATERMARK           once. Every sample and layout event older than it is in this dump or
 *	                      an earlier one. Newer ones may be too.
 *	  LAYOUT...           each event once, in order of both sequence number and time.
 *	  RING, SAMPLES       a piece of one ring. A ring's pieces follow each other and join into
 *	                      whole struct kprofx_sample records, oldest first.
 *	  RING_STATS...       for each ring whose losses or hotplugs have changed.
 *	Each ring is visited once, so the dump ends however fast samples arrive.
 *
 * KPROFX_CMD_DOORBELL (from the kernel, sequence number 0, no attributes)
 *	Rung at most once between two READs: a ring is half full, a CPU came online, or the module
 *	holds copies that wait for an ACK. It may arrive among the replies to any request, and
 *	after the READ that has dealt with its cause.
 *
 * KPROFX_CMD_COUNTS (dump)
 *	Replies: COUNTS for each event and CPU that it has been on. With TASKS the counter's value
 *	is in one more row for each event, whose CPU is KPROFX_NONE.
 *
 * Loads
 * -----
 * A load is one stay of a module in the kernel. Its ID is never 0 and never reused. The next
 * three commands work from a load's first layout event until its GOING is acknowledged, and cover
 * init text until its INIT_GONE is acknowledged. Later they fail with ENOENT. Copies of what has
 * left the kernel share a byte cap; at the cap code is dropped first, then symbols (ENODATA).
 *
 * KPROFX_CMD_DESCRIBE (dump)
 *	Request: LOAD_ID. Replies: LOAD, BUILD_ID (if any), then SECTIONS... While LOAD has
 *	KPROFX_LOAD_PARTIAL, ask again after the load's next event.
 *
 * KPROFX_CMD_SYMBOLS (dump)
 *	Request: LOAD_ID. Replies: SYMBOLS...: the symbols in text but for ".L" labels, in
 *	symbol table order.
 *
 * KPROFX_CMD_CODE
 *	Request: LOAD_ID, ADDRESS, SIZE. Reply: CODE, the bytes as the kernel has patched them.
 *	The range must lie within one text region of that load (EFAULT).
 *
 * KPROFX_CMD_ACK
 *	Request: SEQUENCE. Releases the layout events up to and including that one, and what was
 *	kept for them.
 *
 * KPROFX_CMD_LOOKUP
 *	Request: ADDRESS. Reply: OWNER and, unless that is KPROFX_OWNER_NONE, NAME with the
 *	symbol's ADDRESS and SIZE. It tells what is there now, so only KPROFX_OWNER_KERNEL holds
 *	for a sample from the past. A core kernel symbol extends to the next one.
 */
#ifndef _UAPI_KPROFX_H
#define _UAPI_KPROFX_H

#include <linux/types.h>

#define KPROFX_GENL_NAME "kprofx"
#define KPROFX_GENL_VERSION 1

/* Raised with every change to this file that an older peer would misread. */
#ifndef KPROFX_PROTOCOL
#define KPROFX_PROTOCOL 1
#endif

#define KPROFX_MAX_RECORDINGS 32
#define KPROFX_MAX_EVENTS 32
#define KPROFX_MAX_TASKS 16000
#define KPROFX_MAX_FREQUENCY 100000 /* Hz */
#define KPROFX_MAX_RING_SIZE (1U << 28) /* all rings together get a quarter of memory at most */
#define KPROFX_MAX_STACK_SIZE 61440
#define KPROFX_MAX_DEPTH 255 /* entries of a kernel chain, and of a user chain */
#define KPROFX_MAX_CODE_SIZE 16384 /* in one request */
#define KPROFX_MAX_BUILD_ID 64
#define KPROFX_MAX_NAME 1024 /* of a section, symbol or file, with its NUL; longer ones are cut */
#define KPROFX_MAX_REGIONS 7

/* In place of a CPU, an event or a process ID. */
#define KPROFX_NONE 0xffffffffU

enum kprofx_cmd {
	KPROFX_CMD_UNSPEC,
	KPROFX_CMD_HELLO,
	KPROFX_CMD_START,
	KPROFX_CMD_STOP,
	KPROFX_CMD_READ,
	KPROFX_CMD_DOORBELL,
	KPROFX_CMD_COUNTS,
	KPROFX_CMD_DESCRIBE,
	KPROFX_CMD_SYMBOLS,
	KPROFX_CMD_CODE,
	KPROFX_CMD_ACK,
	KPROFX_CMD_LOOKUP,
};

enum kprofx_attr {
	KPROFX_A_UNSPEC,
	KPROFX_A_PROTOCOL, /* u32 */
	KPROFX_A_VERSION, /* string */
	KPROFX_A_PAD,
	KPROFX_A_EVENT, /* nest of enum kprofx_event_attr; events are numbered from 0 */
	KPROFX_A_CPUS, /* u32[]: CPU numbers */
	KPROFX_A_TASKS, /* u32[]: thread IDs in the sender's PID namespace */
	KPROFX_A_ON_EXEC, /* flag: a task's sampling begins at its next execve */
	KPROFX_A_RING_SIZE, /* u32: bytes per event and CPU; raised to a power of two that works */
	KPROFX_A_CHAINS, /* u32: enum kprofx_chains */
	KPROFX_A_STACK_SIZE, /* u32: bytes of user stack, for KPROFX_CHAINS_USER_STACK */
	KPROFX_A_WATERMARK, /* u64 */
	KPROFX_A_LAYOUT, /* struct kprofx_layout_event */
	KPROFX_A_RING, /* struct kprofx_ring_id */
	KPROFX_A_SAMPLES, /* bytes */
	KPROFX_A_RING_STATS, /* struct kprofx_ring_stats */
	KPROFX_A_COUNTS, /* struct kprofx_counts */
	KPROFX_A_LOAD_ID, /* u64 */
	KPROFX_A_LOAD, /* struct kprofx_load */
	KPROFX_A_BUILD_ID, /* bytes */
	KPROFX_A_SECTIONS, /* whole struct kprofx_entry records */
	KPROFX_A_SYMBOLS, /* whole struct kprofx_entry records */
	KPROFX_A_ADDRESS, /* u64 */
	KPROFX_A_SIZE, /* u32 */
	KPROFX_A_CODE, /* bytes */
	KPROFX_A_SEQUENCE, /* u64 */
	KPROFX_A_OWNER, /* u32: enum kprofx_owner */
	KPROFX_A_NAME, /* string */
	KPROFX_A_TIME, /* u64 */
	__KPROFX_A_COUNT
};

#define KPROFX_A_MAX (__KPROFX_A_COUNT - 1)

/*
 * These mean what they mean in struct perf_event_attr. TYPE is PERF_TYPE_HARDWARE or
 * PERF_TYPE_HW_CACHE (either with a PMU in the upper half of CONFIG), PERF_TYPE_RAW or a core
 * PMU's own type, or PERF_TYPE_SOFTWARE for cpu-clock and task-clock.
 */
enum kprofx_event_attr {
	KPROFX_EVENT_A_UNSPEC,
	KPROFX_EVENT_A_TYPE, /* u32 */
	KPROFX_EVENT_A_CONFIG, /* u64 */
	KPROFX_EVENT_A_CONFIG1, /* u64 */
	KPROFX_EVENT_A_CONFIG2, /* u64 */
	KPROFX_EVENT_A_FREQUENCY, /* u32: Hz; either this or PERIOD */
	KPROFX_EVENT_A_PERIOD, /* u64 */
	KPROFX_EVENT_A_EXCLUDE_USER, /* flag */
	KPROFX_EVENT_A_EXCLUDE_KERNEL, /* flag */
	KPROFX_EVENT_A_CPUS, /* u32[]: the only CPUs that have this event; unused with TASKS */
	__KPROFX_EVENT_A_COUNT
};

#define KPROFX_EVENT_A_MAX (__KPROFX_EVENT_A_COUNT - 1)

enum kprofx_chains {
	KPROFX_CHAINS_NONE, /* the sampled address alone */
	KPROFX_CHAINS_KERNEL, /* the kernel chain and the user address that entered it */
	KPROFX_CHAINS_USER_FP, /* as KERNEL, and the user frame-pointer chain */
	KPROFX_CHAINS_USER_STACK, /* as KERNEL, and user registers with a copy of the stack */
};

enum kprofx_owner {
	KPROFX_OWNER_NONE, /* no symbol: ftrace trampolines and kprobe pages have none */
	KPROFX_OWNER_KERNEL,
	KPROFX_OWNER_MODULE,
	KPROFX_OWNER_GENERATED, /* BPF programs and their trampolines */
};

/* Either member may be KPROFX_NONE. */
struct kprofx_culprit {
	__u32 event;
	__u32 cpu;
};

/*
 * Samples
 * -------
 */

/* The CPU was in user mode. Without this flag it was in the kernel. */
#define KPROFX_SAMPLE_USER (1 << 0)
/* The task was running a virtual CPU. Addresses are the host's, where the guest left. */
#define KPROFX_SAMPLE_GUEST (1 << 1)
/* The kernel chain ends before the stack does. */
#define KPROFX_SAMPLE_KERNEL_CUT (1 << 2)
/* An interrupted kernel function's caller could not be proved, and may be missing. */
#define KPROFX_SAMPLE_NO_CALLER (1 << 3)
/* The user chain reached KPROFX_MAX_DEPTH. */
#define KPROFX_SAMPLE_USER_CUT (1 << 4)
/* Inside execve: the user part may belong to the old image or the new. */
#define KPROFX_SAMPLE_IN_EXEC (1 << 5)
/* A 32-bit task on a 64-bit kernel. It has no frame-pointer chain. */
#define KPROFX_SAMPLE_COMPAT (1 << 6)
/* Buffered by the hardware (s390): the time is that of delivery, and there is no chain. */
#define KPROFX_SAMPLE_DEFERRED (1 << 7)

/* In a kernel chain, not a frame: the next entry was interrupted, so it is no return address. */
#define KPROFX_CHAIN_INTERRUPTED (~(__u64)0)

/**
 * struct kprofx_sample - one overflow of a counter
 * @flags: KPROFX_SAMPLE_*
 * @nr_kernel: entries of the kernel chain; 0 in user mode
 * @nr_user: entries of the user chain; 0 if the task has no user side
 * @nr_regs: user registers
 * @nr_stack: 8-byte words of user stack
 * @pid: in the PID namespace of START's sender; 0 when idle; KPROFX_NONE if it has none there
 * @tid: likewise
 * @time: when
 * @period: events that this sample stands for
 * @data: the four arrays, in the order above
 *
 * data[0] always exists and is the sampled address. Each chain starts with an exact address (for
 * the user chain, where the task was interrupted or will resume) and goes on with return
 * addresses, innermost first. Registers are indexed by the architecture's PERF_REG_* numbers, with
 * 0 for segment and floating-point ones. The stack is copied upwards from the stack pointer and
 * ends at STACK_SIZE or the first page that is not present.
 */
struct kprofx_sample {
	__u16 flags;
	__u8 nr_kernel;
	__u8 nr_user;
	__u16 nr_regs;
	__u16 nr_stack;
	__u32 pid;
	__u32 tid;
	__u64 time;
	__u64 period;
	__u64 data[];
};

static inline __u32 kprofx_sample_size(const struct kprofx_sample *sample)
{
	__u32 words = sample->nr_kernel + sample->nr_user + sample->nr_regs + sample->nr_stack;

	return sizeof(*sample) + words * sizeof(sample->data[0]);
}

struct kprofx_ring_id {
	__u32 event;
	__u32 cpu;
};

/**
 * struct kprofx_ring_stats - totals of one event on one CPU, since START
 * @ring: which
 * @produced: overflows; each is either delivered by READ or lost
 * @lost: overflows that found the ring full
 * @throttled: times that the kernel paused the counter for overflowing too often
 * @skipped: periods of cpu-clock or task-clock that passed without an overflow, because the timer
 *	was late. At a fixed period, (@produced + @skipped) * period is the counter's value.
 * @hotplugs: times that the CPU came online
 * @error: the errno for which sampling did not resume when it last did, or 0
 */
struct kprofx_ring_stats {
	struct kprofx_ring_id ring;
	__u64 produced;
	__u64 lost;
	__u64 throttled;
	__u64 skipped;
	__u32 hotplugs;
	__u32 error;
};

/**
 * struct kprofx_counts - a ring's totals with its counter's
 * @stats: the ring's
 * @value: events counted
 * @enabled: nanoseconds for which the counter was wanted
 * @running: nanoseconds for which it had the PMU; less than @enabled when multiplexed
 */
struct kprofx_counts {
	struct kprofx_ring_stats stats;
	__u64 value;
	__u64 enabled;
	__u64 running;
};

/*
 * Layouts
 * -------
 */

/* Flags of regions, sections and symbols. */
#define KPROFX_MEM_TEXT (1 << 0)
#define KPROFX_MEM_INIT (1 << 1)
/* A section outside the regions: init memory freed before the module was first seen. */
#define KPROFX_MEM_FREED (1 << 2)
/* Made by the loader and no section of the file: s390's ".got" and ".plt". */
#define KPROFX_MEM_LOADER (1 << 3)

struct kprofx_region {
	__u64 address;
	__u32 size; /* never 0 */
	__u32 flags;
};

/* Sections and build ID cannot be read yet. Only DESCRIBE sets this. */
#define KPROFX_LOAD_PARTIAL (1 << 0)
/* The module's init has not returned. In a GOING event: it failed, or never ran. */
#define KPROFX_LOAD_IN_INIT (1 << 1)

struct kprofx_load {
	__u64 id;
	__u64 base; /* as in /proc/modules */
	__u32 flags;
	__u32 nr_regions;
	char name[64];
	struct kprofx_region regions[KPROFX_MAX_REGIONS];
};

enum kprofx_layout_type {
	/* There already: at START, after a GAP, or loaded unannounced. Regions begin. */
	KPROFX_LAYOUT_PRESENT,
	/* Laid out; none of its code has run. Regions begin. */
	KPROFX_LAYOUT_COMING,
	/* Its init has succeeded. Asynchronous work may still run in init text. */
	KPROFX_LAYOUT_LIVE,
	/* Init regions end. The time is the last at which they were seen in place. */
	KPROFX_LAYOUT_INIT_GONE,
	/* Its exit has run, or its init has failed. All regions end. */
	KPROFX_LAYOUT_GOING,
	/*
	 * Events were dropped; the regions of all loads end. Once this is acknowledged, a PRESENT
	 * follows for each load that is there, under the ID that it had.
	 */
	KPROFX_LAYOUT_GAP,
};

/**
 * struct kprofx_layout_event - a change in what module addresses mean
 * @sequence: counts from 1 in each recording
 * @time: it holds for samples from this time on
 * @type: enum kprofx_layout_type
 * @pid: the process that loads or unloads, as in a sample; else KPROFX_NONE
 * @load: zeros for a GAP. A PRESENT lists init regions only if they are in place.
 */
struct kprofx_layout_event {
	__u64 sequence;
	__u64 time;
	__u32 type;
	__u32 pid;
	struct kprofx_load load;
};

/**
 * struct kprofx_entry - a section or a symbol
 * @address: where it is loaded
 * @size: a symbol's st_size. The kernel keeps none for sections: 0 unless KPROFX_MEM_LOADER.
 * @length: of this record with its name and padding; a multiple of 8
 * @flags: KPROFX_MEM_*
 * @info: a symbol's st_info. An STT_FILE entry has only a name, that of the source of the local
 *	symbols after it. The kernel discards those when a module's init ends.
 * @name: NUL-terminated
 */
struct kprofx_entry {
	__u64 address;
	__u32 size;
	__u16 length;
	__u8 flags;
	__u8 info;
	char name[];
};

#endif /* _UAPI_KPROFX_H */
