// SPDX-License-Identifier: GPL-2.0
/* Who is refused, what is refused, and that each refusal says why. */
#include <linux/capability.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "harness.h"
#include "ktap.h"

#define KPTR_RESTRICT "/proc/sys/kernel/kptr_restrict"
#define NOBODY 65534

static const struct netlink_start layouts_only;

static const struct command {
	u8 number;
	u16 flags;
	bool needs_recording;
} commands[] = {
	{ KPROFX_CMD_HELLO },
	{ KPROFX_CMD_START },
	{ KPROFX_CMD_LOOKUP },
	{ KPROFX_CMD_STOP, 0, true },
	{ KPROFX_CMD_CODE, 0, true },
	{ KPROFX_CMD_ACK, 0, true },
	{ KPROFX_CMD_READ, NLM_F_DUMP, true },
	{ KPROFX_CMD_COUNTS, NLM_F_DUMP, true },
	{ KPROFX_CMD_DESCRIBE, NLM_F_DUMP, true },
	{ KPROFX_CMD_SYMBOLS, NLM_F_DUMP, true },
};

static void check_refused(int fd, const struct command *command, int error)
{
	struct raw_answer answer = raw_request(fd, command->number, command->flags, NULL, 0);

	CHECK_THAT(answer.error == error && answer.explained && answer.datagrams == 1,
		   "command %u gave %d", command->number, answer.error);
}

/* Returns a child's exit status. */
static int check_all_refused(const char *words)
{
	struct netlink_client *client;
	AUTO_CLOSE int fd = raw_socket();

	CHECK_FAILS(netlink_open(&client), words);
	array_for_each(command, commands)
		check_refused(fd, command, EPERM);
	return ktap_current.failures;
}

static int keep_capabilities(u64 set)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[] = { { set, set }, { set >> 32, set >> 32 } };

	return syscall(SYS_capset, &header, data);
}

static int as_ordinary_user(void)
{
	return setuid(NOBODY) || check_all_refused("CAP_SYS_ADMIN");
}

static int as_namespace_root(void)
{
	return unshare(CLONE_NEWUSER | CLONE_NEWNET) || check_all_refused("CAP_SYS_ADMIN");
}

static int as_network_admin(void)
{
	return keep_capabilities(1ULL << CAP_NET_ADMIN) || check_all_refused("CAP_SYS_ADMIN");
}

static int without_syslog(void)
{
	return keep_capabilities(1ULL << CAP_SYS_ADMIN) || check_all_refused("CAP_SYSLOG");
}

static int without_sys_admin(void)
{
	return keep_capabilities(1ULL << CAP_SYSLOG | 1ULL << CAP_PERFMON) ||
	       check_all_refused("CAP_SYS_ADMIN");
}

static int with_just_enough(void)
{
	struct netlink_event event = clock_event(NSEC_PER_MSEC);
	SESSION session = {};

	if (keep_capabilities(1ULL << CAP_SYS_ADMIN | 1ULL << CAP_SYSLOG))
		return 1;
	session = session_start(&(struct netlink_start){ .events = &event, .nr_events = 1 });
	session_read(&session);
	return !session.layouts.len;
}

static int after_dropping_root(void)
{
	SESSION session = session_start(&layouts_only);

	return setuid(NOBODY) ||
	       !CHECK_FAILS(netlink_read(session.client, &session.batch), "CAP_SYS_ADMIN");
}

static void only_the_privileged_are_answered(void)
{
	CHECK_EQ(child_wait(child_start(as_ordinary_user)), 0);
	CHECK_EQ(child_wait(child_start(as_namespace_root)), 0);
	CHECK_EQ(child_wait(child_start(as_network_admin)), 0);
	CHECK_EQ(child_wait(child_start(without_syslog)), 0);
	CHECK_EQ(child_wait(child_start(without_sys_admin)), 0);
	CHECK_EQ(child_wait(child_start(after_dropping_root)), 0);
	CHECK_EQ(child_wait(child_start(with_just_enough)), 0);
}

static void kptr_restrict_is_honoured(void)
{
	AUTO_FREE char *before = file_read_line(KPTR_RESTRICT);
	SESSION session = session_start(&layouts_only);

	write_text("2", KPTR_RESTRICT);
	check_all_refused("kptr_restrict");
	CHECK_FAILS(netlink_read(session.client, &session.batch), "kptr_restrict");
	write_text("1", KPTR_RESTRICT);
	CHECK_OK(netlink_read(session.client, &session.batch));
	write_text(before, KPTR_RESTRICT);
}

static u64 namespace_of(int socket)
{
	socklen_t size = sizeof(u64);
	u64 cookie = 0;

	CHECK(!getsockopt(socket, SOL_SOCKET, SO_NETNS_COOKIE, &cookie, &size));
	return cookie;
}

static void socket_has_a_namespace_to_itself(void)
{
	AUTO_CLOSE int before = raw_socket();
	SESSION session = session_open();
	AUTO_CLOSE int after = raw_socket();

	CHECK(namespace_of(netlink_fd(session.client)) != namespace_of(before));
	CHECK_EQ(namespace_of(after), namespace_of(before));
}

static void recording_is_its_sockets_alone(void)
{
	AUTO_CLOSE int owner = raw_socket(), other = raw_socket();

	CHECK_EQ(raw_request(owner, KPROFX_CMD_START, 0, NULL, 0).error, 0);
	array_for_each(command, commands) {
		if (command->needs_recording)
			check_refused(other, command, ENOTCONN);
	}
	CHECK_EQ(raw_request(owner, KPROFX_CMD_START, 0, NULL, 0).error, EALREADY);
	/* Its PRESENT events are still unread. */
	CHECK(raw_request(owner, KPROFX_CMD_READ, NLM_F_DUMP, NULL, 0).bytes >
	      sizeof(struct kprofx_layout_event));
}

static void module_stays_while_in_use(void)
{
	struct netlink_event event = clock_event(NSEC_PER_MSEC);
	SESSION session =
		session_start(&(struct netlink_start){ .events = &event, .nr_events = 1 });
	CLEANUP(error_free_p) struct error *error = NULL;

	CHECK_EQ(module_unload("kprofx"), EWOULDBLOCK);
	session_close(&session);
	REQUIRE(CHECK_EQ(module_unload("kprofx"), 0));
	error = netlink_open(&session.client);
	CHECK(error && error->code == ENOENT && strstr(error->message, "not loaded"));
	CHECK_EQ(module_load("kprofx", ""), 0);
}

static void check_start_refused(struct session *session, struct netlink_event event,
				struct netlink_start start, int code, const char *words)
{
	CLEANUP(error_free_p) struct error *error = NULL;

	start.events = start.events ?: &event;
	start.nr_events = start.nr_events ?: 1;
	error = netlink_start(session->client, &start);
	CHECK_THAT(error && error->code == code && strstr(error->message, words) &&
			   strstr(error->message, "; "),
		   "expected \"%s\", got \"%s\"", words, error ? error->message : "success");
}

#define EVENT(...) ((struct netlink_event){ .name = "e", __VA_ARGS__ })
#define CLOCK(...) EVENT(.type = PERF_TYPE_SOFTWARE, __VA_ARGS__)
#define REFUSED(code, words, event, ...) \
	check_start_refused(&session, event, (struct netlink_start){ __VA_ARGS__ }, code, words)

static void bad_starts_are_explained(void)
{
	struct netlink_event good = clock_event(NSEC_PER_MSEC), many[KPROFX_MAX_EVENTS + 1];
	SESSION session = session_open();

	array_for_each(event, many)
		*event = good;
	REFUSED(EOPNOTSUPP, "event e: ", EVENT(.type = PERF_TYPE_TRACEPOINT, .period = 1));
	REFUSED(EOPNOTSUPP, "only CPU events", EVENT(.type = PERF_TYPE_MAX, .period = 1));
	REFUSED(EOPNOTSUPP, "only CPU", CLOCK(.config = PERF_COUNT_SW_PAGE_FAULTS, .period = 1));
	REFUSED(EOPNOTSUPP, "cannot sample", EVENT(.config = 9999, .period = 100000));
	REFUSED(ERANGE, "frequency", CLOCK(.frequency = KPROFX_MAX_FREQUENCY + 1));
	REFUSED(ERANGE, "period", CLOCK(.period = 0));
	REFUSED(ERANGE, "period", CLOCK(.period = 1ULL << 63));
	REFUSED(ERANGE, "too short", CLOCK(.period = 9999));
	REFUSED(EINVAL, "both",
		CLOCK(.frequency = 9, .exclude_user = true, .exclude_kernel = true));
	REFUSED(ENODEV, "CPU 99999: ", good, .cpus = LIST_OF(99999));
	REFUSED(EOPNOTSUPP, "CPU 1: ", CLOCK(.frequency = 9, .cpus = LIST_OF(0)));
	REFUSED(ESRCH, "no such process", good, .tasks = LIST_OF(INT32_MAX));
	REFUSED(EINVAL, "tasks and CPUs", good, .tasks = LIST_OF(1), .cpus = LIST_OF(0));
	REFUSED(EINVAL, "exec", good, .on_exec = true);
	REFUSED(ERANGE, "ring", good, .ring_size = KPROFX_MAX_RING_SIZE + 1);
	REFUSED(ERANGE, "stack", good, .stack_size = KPROFX_MAX_STACK_SIZE + 1);
	REFUSED(ERANGE, "too many events", good, .events = many, .nr_events = ARRAY_SIZE(many));

	/* None of them has left anything behind. */
	CHECK_OK(netlink_start(session.client,
			       &(struct netlink_start){ .events = &good, .nr_events = 1 }));
}

static void recordings_are_capped(void)
{
	int sockets[KPROFX_MAX_RECORDINGS];
	SESSION session = session_open();

	array_for_each(fd, sockets) {
		*fd = raw_socket();
		CHECK_EQ(raw_request(*fd, KPROFX_CMD_START, 0, NULL, 0).error, 0);
	}
	CHECK_FAILS(netlink_start(session.client, &layouts_only), "too many recordings");
	array_for_each(fd, sockets)
		close(*fd);
	CHECK_OK(netlink_start(session.client, &layouts_only));
}

/* No command takes an attribute of three bytes, whatever its type. */
static void malformed_requests_are_refused(void)
{
	SESSION session = session_start(&layouts_only);

	for (int round = 0; round < 150; round++) {
		const struct command *command = &commands[ktap_random(ARRAY_SIZE(commands))];
		struct {
			struct nlattr header;
			u32 payload;
		} attribute = { { NLA_HDRLEN + 3, ktap_random(KPROFX_A_MAX + 3) }, ktap_random(0) };
		struct raw_answer answer =
			raw_request(netlink_fd(session.client), command->number, command->flags,
				    &attribute, sizeof(attribute));

		CHECK_THAT((answer.error == EINVAL || answer.error == ERANGE) && answer.explained,
			   "command %u, attribute %u gave %d", command->number,
			   attribute.header.nla_type, answer.error);
	}
}

int main(void)
{
	harness_init();
	return KTAP_RUN(
		KTAP_TEST(only_the_privileged_are_answered), KTAP_TEST(kptr_restrict_is_honoured),
		KTAP_TEST(socket_has_a_namespace_to_itself),
		KTAP_TEST(recording_is_its_sockets_alone), KTAP_TEST(module_stays_while_in_use),
		KTAP_TEST(bad_starts_are_explained), KTAP_TEST(recordings_are_capped),
		KTAP_TEST(malformed_requests_are_refused));
}
