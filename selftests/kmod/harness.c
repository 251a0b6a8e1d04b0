// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <libgen.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>

#include "harness.h"
#include "ktap.h"
#include "netlink/reply.h"

#define PATIENCE_NS (120 * NSEC_PER_SEC)

static __attribute__((noreturn)) void bail(const char *what, const char *why)
{
	printf("Bail out! %s: %s\n", what, why);
	exit(EXIT_FAILURE);
}

void must(struct error *error)
{
	if (error)
		bail("unexpected failure", error->message);
}

/* $KPROFX_KO, or else the one beside the tools. */
static char *kprofx_path(void)
{
	AUTO_FREE char *search = xstrdup(getenv("PATH") ?: "");

	if (getenv("KPROFX_KO"))
		return xstrdup(getenv("KPROFX_KO"));
	for (char *dir = strtok(search, ":"); dir; dir = strtok(NULL, ":")) {
		AUTO_FREE char *path = xasprintf("%s/kprofx.ko", dir);

		if (!access(path, R_OK))
			return steal(path);
	}
	return xstrdup("");
}

static char *module_path(const char *name)
{
	AUTO_FREE char *program = realpath("/proc/self/exe", NULL);

	if (!strcmp(name, "kprofx"))
		return kprofx_path();
	return xasprintf("%s/../modules/%s.ko", dirname(program), name);
}

int module_load(const char *name, const char *parameters)
{
	AUTO_FREE char *path = module_path(name);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 || syscall(SYS_finit_module, fd, parameters, 0) ? errno : 0;
}

int module_unload(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? errno : 0;
}

static void unload_kprofx(void)
{
	module_unload("kprofx");
}

void harness_init(void)
{
	const char *target = getenv("KPROFX_TARGET");
	AUTO_FREE char *path = kprofx_path();
	int err;

	if (target && !strcmp(target, "host"))
		ktap_skip_all("modules are not loaded on the host");
	if (geteuid())
		ktap_skip_all("needs root");
	if (access(path, R_OK))
		ktap_skip_all("kprofx.ko was not built");
	err = module_load("kprofx", "");
	if (!err)
		atexit(unload_kprofx);
	else if (err != EEXIST)
		bail("cannot load kprofx.ko", strerror(err));
}

void write_text(const char *text, const char *path_format, ...)
{
	AUTO_FREE char *path = NULL;
	AUTO_CLOSE int fd = -1;
	va_list args;

	va_start(args, path_format);
	path = xvasprintf(path_format, args);
	va_end(args);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		bail(path, strerror(errno));
}

u64 now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

void keep_waiting(u64 *began, const char *condition)
{
	if (!*began)
		*began = now_ns();
	else if (now_ns() - *began > PATIENCE_NS)
		bail("gave up waiting", condition);
}

pid_t child_start(int (*body)(void))
{
	pid_t pid = fork();

	if (pid < 0)
		bail("fork", strerror(errno));
	if (!pid)
		_exit(body());
	return pid;
}

int child_wait(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, 0) != pid)
		bail("waitpid", strerror(errno));
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void spin_for(u64 ns)
{
	for (u64 end = now_ns() + ns; now_ns() < end;) {
		for (volatile int i = 0; i < 10000; i++)
			continue;
	}
}

/* A negative @cpu allows all again. */
void run_on_cpu(int cpu)
{
	cpu_set_t set;

	memset(&set, cpu < 0 ? 0xff : 0, sizeof(set));
	if (cpu >= 0)
		CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		bail("sched_setaffinity", strerror(errno));
}

struct session session_open(void)
{
	struct session session = {};

	must(netlink_open(&session.client));
	return session;
}

struct session session_start(const struct netlink_start *start)
{
	struct session session = session_open();

	must(netlink_start(session.client, start));
	return session;
}

void session_close(struct session *session)
{
	netlink_close_p(&session->client);
	netlink_batch_free(&session->batch);
	vec_free(&session->layouts);
	vec_free(&session->samples);
	arena_free(&session->arena);
	*session = (struct session){};
}

static void take_layouts(struct session *session, u64 watermark)
{
	vec_for_each(event, &session->batch.layouts) {
		if (event->sequence != session->layouts.len + 1)
			bail("READ", "a layout event is out of sequence");
		if (event->time < watermark ||
		    (session->layouts.len && event->time < vec_last(&session->layouts)->time))
			bail("READ", "a layout event is late");
		vec_push(&session->layouts, *event);
	}
}

void session_read(struct session *session)
{
	u64 watermark = session->batch.watermark;

	must(netlink_read(session->client, &session->batch));
	take_layouts(session, watermark);
	vec_for_each(run, &session->batch.runs) {
		netlink_run_for_each(sample, &session->batch, run) {
			void *copy =
				arena_memdup(&session->arena, sample, kprofx_sample_size(sample));

			if (sample->time < watermark)
				bail("READ", "a sample is older than the last watermark");
			vec_push(&session->samples, (struct taken){ run->ring, copy });
		}
	}
}

const struct kprofx_layout_event *session_event(const struct session *session, const char *module,
						enum kprofx_layout_type type)
{
	const struct kprofx_layout_event *found = NULL;

	vec_for_each(event, &session->layouts) {
		if (event->type == type && !strcmp(event->load.name, module))
			found = event;
	}
	return found;
}

struct kprofx_counts session_total(struct session *session, u32 event)
{
	CLEANUP(vec_free) struct netlink_counts rows = {};
	struct kprofx_counts total = {};

	must(netlink_counts(session->client, &rows));
	vec_for_each(row, &rows) {
		if (row->stats.ring.event != event)
			continue;
		total.stats.produced += row->stats.produced;
		total.stats.lost += row->stats.lost;
		total.stats.throttled += row->stats.throttled;
		total.stats.skipped += row->stats.skipped;
		total.stats.hotplugs += row->stats.hotplugs;
		total.stats.error |= row->stats.error;
		total.value += row->value;
		total.enabled += row->enabled;
		total.running += row->running;
	}
	return total;
}

int raw_socket(void)
{
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC), on = 1;

	if (fd < 0 || setsockopt(fd, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)))
		bail("netlink socket", strerror(errno));
	return fd;
}

static void raw_send(int fd, u16 family, u8 command, u16 flags, const void *attributes, size_t size)
{
	struct {
		struct nlmsghdr netlink;
		struct genlmsghdr generic;
	} header = {
		{ sizeof(header) + size, family, NLM_F_REQUEST | flags, .nlmsg_seq = 1 },
		{ command, KPROFX_GENL_VERSION },
	};
	struct iovec parts[] = { { &header, sizeof(header) }, { (void *)attributes, size } };

	if (writev(fd, parts, ARRAY_SIZE(parts)) < 0)
		bail("netlink request", strerror(errno));
}

static u16 family_id(void)
{
	struct {
		struct nlattr header;
		char name[8];
	} name = { { sizeof(name), CTRL_ATTR_FAMILY_NAME }, KPROFX_GENL_NAME };
	struct netlink_hello hello = {};
	AUTO_CLOSE int fd = raw_socket();
	u32 datagram[1024];

	raw_send(fd, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0, &name, sizeof(name));
	must(netlink_reply_parse(&(struct netlink_reply){ .sequence = 1, .hello = &hello },
				 datagram, max(read(fd, datagram, sizeof(datagram)), 0)));
	return hello.family;
}

struct raw_answer raw_request(int fd, u8 command, u16 flags, const void *attributes, size_t size)
{
	struct raw_answer answer = {};
	static u32 datagram[8192];

	raw_send(fd, family_id(), command, flags | NLM_F_ACK, attributes, size);
	for (;;) {
		int left = read(fd, datagram, sizeof(datagram));

		if (left < 0)
			bail("netlink reply", strerror(errno));
		answer.datagrams++;
		answer.bytes += left;
		for (const struct nlmsghdr *message = (void *)datagram; mnl_nlmsg_ok(message, left);
		     message = mnl_nlmsg_next(message, &left)) {
			if (message->nlmsg_type >= NLMSG_MIN_TYPE)
				continue;
			answer.error = -*(const int *)mnl_nlmsg_get_payload(message);
			answer.explained = message->nlmsg_flags & NLM_F_ACK_TLVS;
			return answer;
		}
	}
}
