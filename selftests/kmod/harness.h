/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of kprofx.ko share. A failure to set something up ends the whole test. */
#ifndef KMOD_HARNESS_H
#define KMOD_HARNESS_H

#include <errno.h>
#include <linux/netlink.h>
#include <linux/perf_event.h>
#include <sys/types.h>

#include "base/file.h"
#include "netlink/client.h"

/* Skips the test unless kprofx.ko can be loaded, and loads it until the test exits. */
void harness_init(void);

/* "kprofx" or a test module. These two return 0 or an errno. */
int module_load(const char *name, const char *parameters);
int module_unload(const char *name);

PRINTF(2, 3) void write_text(const char *text, const char *path_format, ...);

/* Fails the whole test if @error is not NULL. */
void must(struct error *error);

u64 now_ns(void);

/* Runs the statement once and again until the condition holds; gives up after two minutes. */
#define until(condition) \
	for (u64 began_ = 0; !began_ || !(condition); keep_waiting(&began_, #condition))
void keep_waiting(u64 *began, const char *condition);

/* Forks a child that runs @body and exits with its result. */
pid_t child_start(int (*body)(void));
int child_wait(pid_t pid);

void spin_for(u64 ns);
void run_on_cpu(int cpu);

static inline struct netlink_event clock_event(u64 period_ns)
{
	return (struct netlink_event){
		.name = "cpu-clock",
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.period = period_ns,
	};
}

#define LIST_OF(number) ((struct number_list){ .at = (u32[]){ number }, .len = 1 })

struct taken {
	struct kprofx_ring_id ring;
	struct kprofx_sample *sample;
};

/* A recording, and all that has been read from it. */
struct session {
	struct netlink_client *client;
	struct netlink_batch batch;
	VEC(struct kprofx_layout_event) layouts;
	VEC(struct taken) samples;
	struct arena arena;
};

#define SESSION CLEANUP(session_close) struct session

struct session session_open(void);
struct session session_start(const struct netlink_start *start);
void session_close(struct session *session);

/* Also holds each READ to what the protocol promises of order and watermarks. */
void session_read(struct session *session);

/* The newest such event of a module, or NULL. Reading again moves it. */
const struct kprofx_layout_event *session_event(const struct session *session, const char *module,
						enum kprofx_layout_type type);

/* The sum over all rows of one event. */
struct kprofx_counts session_total(struct session *session, u32 event);

struct raw_answer {
	int error; /* an errno, or 0 */
	bool explained; /* by an extended ack */
	size_t datagrams, bytes;
};

/* Sends a command with any bytes for attributes, past the client. */
struct raw_answer raw_request(int fd, u8 command, u16 flags, const void *attributes, size_t size);
/* A socket in the test's own network namespace that has sent nothing yet. */
int raw_socket(void);

#endif
