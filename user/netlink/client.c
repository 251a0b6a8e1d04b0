// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <pthread.h>
#include <sched.h>

#include "netlink/client.h"
#include "netlink/reply.h"

/* The kernel makes a dump's buffers no larger. */
#define DATAGRAM_SIZE 32768
/* Of a request, or an event in one, without its lists. */
#define REQUEST_SIZE 256

struct netlink_client {
	struct mnl_socket *socket;
	struct netlink_hello hello;
	u32 sequence;
	bool doorbell;
	u32 request[REQUEST_SIZE / sizeof(u32)];
	u32 datagram[DATAGRAM_SIZE / sizeof(u32)];
};

static struct nlmsghdr *request_in(void *memory, u16 family, u8 command, u16 flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(memory);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	request->nlmsg_type = family;
	request->nlmsg_flags = NLM_F_REQUEST | flags;
	header->cmd = command;
	header->version = KPROFX_GENL_VERSION;
	return request;
}

static struct nlmsghdr *request_new(struct netlink_client *client, u8 command, u16 flags)
{
	return request_in(client->request, client->hello.family, command, flags);
}

static struct error *exchange(struct netlink_client *client, struct nlmsghdr *request,
			      struct netlink_reply *reply)
{
	struct error *error = NULL;

	/* 0 is the doorbell's. */
	client->sequence = client->sequence + 1 ?: 1;
	request->nlmsg_seq = reply->sequence = client->sequence;
	if (mnl_socket_sendto(client->socket, request, request->nlmsg_len) < 0)
		return error_errno("cannot send to kprofx.ko");

	while (!error && !reply->done) {
		ssize_t size = mnl_socket_recvfrom(client->socket, client->datagram, DATAGRAM_SIZE);

		if (size >= 0)
			error = netlink_reply_parse(reply, client->datagram, size);
		else if (errno != EINTR)
			error = error_errno("cannot receive from kprofx.ko");
	}
	client->doorbell |= reply->doorbell;
	return error;
}

static struct error *find_family(struct netlink_client *client)
{
	struct nlmsghdr *request = request_in(client->request, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);
	struct error *error;

	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, KPROFX_GENL_NAME);
	error = exchange(client, request, &(struct netlink_reply){ .hello = &client->hello });
	if (!error || error->code != ENOENT)
		return error;
	error_free(error);
	return error_new(ENOENT, "kprofx.ko is not loaded; load it with insmod or modprobe");
}

static struct error *say_hello(struct netlink_client *client)
{
	return exchange(client, request_new(client, KPROFX_CMD_HELLO, 0),
			&(struct netlink_reply){ .hello = &client->hello });
}

static struct error *greet(struct netlink_client *client)
{
	const struct netlink_hello *hello = &client->hello;
	int on = 1;

	if (mnl_socket_setsockopt(client->socket, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(client->socket, NETLINK_CAP_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(client->socket, NETLINK_NO_ENOBUFS, &on, sizeof(on)))
		return error_errno("cannot set up a netlink socket");

	TRY(find_family(client));
	TRY(say_hello(client));
	if (hello->protocol == KPROFX_PROTOCOL)
		return NULL;
	return error_new(EPROTONOSUPPORT,
			 "kprofx.ko %s speaks protocol %u, but this program (%s) speaks %u; "
			 "rmmod kprofx and load the module that was built with it",
			 hello->version, hello->protocol, KPROFX_VERSION, KPROFX_PROTOCOL);
}

static struct error *open_socket(struct netlink_client *client)
{
	client->socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	return client->socket ? NULL : error_errno("cannot open a netlink socket");
}

static void *open_socket_unshared(void *client)
{
	if (unshare(CLONE_NEWNET))
		return error_remedy(error_errno("cannot make a private network namespace"),
				    "allow unshare(2) and raise user.max_net_namespaces");
	return open_socket(client);
}

/* A socket stays in the namespace that it was made in, and a thread can enter one alone. */
static struct error *open_private_socket(struct netlink_client *client)
{
	pthread_t thread;
	void *error;

	errno = pthread_create(&thread, NULL, open_socket_unshared, client);
	if (errno)
		return error_errno("cannot start a thread");
	pthread_join(thread, &error);
	return error;
}

struct error *netlink_open(struct netlink_client **result)
{
	CLEANUP(netlink_close_p) struct netlink_client *client = xcalloc(1, sizeof(*client));

	/* The greeting holds no secret, and its refusals say more than unshare()'s would. */
	TRY(open_socket(client));
	TRY(greet(client));
	mnl_socket_close(steal(client->socket));

	TRY(open_private_socket(client));
	TRY(greet(client));
	*result = steal(client);
	return NULL;
}

void netlink_close(struct netlink_client *client)
{
	if (client->socket)
		mnl_socket_close(client->socket);
	free(client);
}

const char *netlink_module_version(const struct netlink_client *client)
{
	return client->hello.version;
}

struct error *netlink_now(struct netlink_client *client, u64 *ns)
{
	TRY(say_hello(client));
	*ns = client->hello.time;
	return NULL;
}

int netlink_fd(const struct netlink_client *client)
{
	return mnl_socket_get_fd(client->socket);
}

bool netlink_wants_read(const struct netlink_client *client)
{
	return client->doorbell;
}

static void put_flag(struct nlmsghdr *request, u16 type, bool set)
{
	if (set)
		mnl_attr_put(request, type, 0, "");
}

static void put_list(struct nlmsghdr *request, u16 type, const struct number_list *list)
{
	if (list->len)
		mnl_attr_put(request, type, list->len * sizeof(*list->at), list->at);
}

static void put_event(struct nlmsghdr *request, const struct netlink_event *event)
{
	struct nlattr *nest = mnl_attr_nest_start(request, KPROFX_A_EVENT);

	mnl_attr_put_u32(request, KPROFX_EVENT_A_TYPE, event->type);
	mnl_attr_put_u64(request, KPROFX_EVENT_A_CONFIG, event->config);
	mnl_attr_put_u64(request, KPROFX_EVENT_A_CONFIG1, event->config1);
	mnl_attr_put_u64(request, KPROFX_EVENT_A_CONFIG2, event->config2);
	if (event->frequency)
		mnl_attr_put_u32(request, KPROFX_EVENT_A_FREQUENCY, event->frequency);
	else
		mnl_attr_put_u64(request, KPROFX_EVENT_A_PERIOD, event->period);
	put_flag(request, KPROFX_EVENT_A_EXCLUDE_USER, event->exclude_user);
	put_flag(request, KPROFX_EVENT_A_EXCLUDE_KERNEL, event->exclude_kernel);
	put_list(request, KPROFX_EVENT_A_CPUS, &event->cpus);
	mnl_attr_nest_end(request, nest);
}

/* An attribute's length has 16 bits, and would wrap. */
static struct error *add_list_size(const struct number_list *list, const char *what, size_t *size)
{
	if (list->len > KPROFX_MAX_TASKS)
		return error_new(ERANGE, "%zu %s are too many; choose at most %u, or all CPUs",
				 list->len, what, KPROFX_MAX_TASKS);
	*size += REQUEST_SIZE + list->len * sizeof(*list->at);
	return NULL;
}

static struct error *name_culprit(struct error *error, const struct kprofx_culprit *culprit,
				  const struct netlink_start *start)
{
	if (culprit->event >= start->nr_events)
		return error_context(error, "CPU %u", culprit->cpu);
	if (culprit->cpu == KPROFX_NONE)
		return error_context(error, "event %s", start->events[culprit->event].name);
	return error_context(error, "event %s on CPU %u", start->events[culprit->event].name,
			     culprit->cpu);
}

struct error *netlink_start(struct netlink_client *client, const struct netlink_start *start)
{
	struct netlink_reply reply = {};
	AUTO_FREE void *memory = NULL;
	struct nlmsghdr *request;
	struct error *error;
	size_t size = 0;

	TRY(add_list_size(&start->cpus, "CPUs", &size));
	TRY(add_list_size(&start->tasks, "threads", &size));
	for (size_t i = 0; i < start->nr_events; i++)
		TRY(add_list_size(&start->events[i].cpus, "CPUs", &size));
	memory = xcalloc(1, size);

	request = request_in(memory, client->hello.family, KPROFX_CMD_START, NLM_F_ACK);
	for (size_t i = 0; i < start->nr_events; i++)
		put_event(request, &start->events[i]);
	put_list(request, KPROFX_A_CPUS, &start->cpus);
	put_list(request, KPROFX_A_TASKS, &start->tasks);
	put_flag(request, KPROFX_A_ON_EXEC, start->on_exec);
	if (start->ring_size)
		mnl_attr_put_u32(request, KPROFX_A_RING_SIZE, start->ring_size);
	mnl_attr_put_u32(request, KPROFX_A_CHAINS, start->chains);
	if (start->stack_size)
		mnl_attr_put_u32(request, KPROFX_A_STACK_SIZE, start->stack_size);

	error = exchange(client, request, &reply);
	return reply.blamed ? name_culprit(error, &reply.culprit, start) : error;
}

struct error *netlink_stop(struct netlink_client *client)
{
	return exchange(client, request_new(client, KPROFX_CMD_STOP, NLM_F_ACK),
			&(struct netlink_reply){});
}

struct error *netlink_read(struct netlink_client *client, struct netlink_batch *batch)
{
	batch->watermark = 0;
	batch->layouts.len = batch->runs.len = batch->stats.len = batch->samples.len = 0;
	client->doorbell = false;
	return exchange(client, request_new(client, KPROFX_CMD_READ, NLM_F_DUMP),
			&(struct netlink_reply){ .batch = batch });
}

void netlink_batch_free(struct netlink_batch *batch)
{
	vec_free(&batch->layouts);
	vec_free(&batch->runs);
	vec_free(&batch->stats);
	vec_free(&batch->samples);
}

struct error *netlink_ack(struct netlink_client *client, u64 sequence)
{
	struct nlmsghdr *request = request_new(client, KPROFX_CMD_ACK, NLM_F_ACK);

	mnl_attr_put_u64(request, KPROFX_A_SEQUENCE, sequence);
	return exchange(client, request, &(struct netlink_reply){});
}

struct error *netlink_counts(struct netlink_client *client, struct netlink_counts *counts)
{
	counts->len = 0;
	return exchange(client, request_new(client, KPROFX_CMD_COUNTS, NLM_F_DUMP),
			&(struct netlink_reply){ .counts = counts });
}

struct error *netlink_describe(struct netlink_client *client, u64 load,
			       struct netlink_description *description)
{
	struct nlmsghdr *request = request_new(client, KPROFX_CMD_DESCRIBE, NLM_F_DUMP);

	*description = (struct netlink_description){ .sections = description->sections };
	description->sections.len = 0;
	mnl_attr_put_u64(request, KPROFX_A_LOAD_ID, load);
	return exchange(client, request, &(struct netlink_reply){ .description = description });
}

void netlink_description_free(struct netlink_description *description)
{
	vec_free(&description->sections);
}

struct error *netlink_symbols(struct netlink_client *client, u64 load, struct buffer *symbols)
{
	struct nlmsghdr *request = request_new(client, KPROFX_CMD_SYMBOLS, NLM_F_DUMP);

	symbols->len = 0;
	mnl_attr_put_u64(request, KPROFX_A_LOAD_ID, load);
	return exchange(client, request, &(struct netlink_reply){ .symbols = symbols });
}

struct error *netlink_code(struct netlink_client *client, u64 load, u64 address, size_t size,
			   struct buffer *code)
{
	code->len = 0;
	while (code->len < size) {
		struct nlmsghdr *request = request_new(client, KPROFX_CMD_CODE, 0);
		size_t end = min(size, code->len + KPROFX_MAX_CODE_SIZE);

		mnl_attr_put_u64(request, KPROFX_A_LOAD_ID, load);
		mnl_attr_put_u64(request, KPROFX_A_ADDRESS, address + code->len);
		mnl_attr_put_u32(request, KPROFX_A_SIZE, end - code->len);
		TRY(exchange(client, request, &(struct netlink_reply){ .code = code }));
		if (code->len != end)
			return netlink_reply_malformed();
	}
	return NULL;
}

struct error *netlink_lookup(struct netlink_client *client, u64 address,
			     struct netlink_symbol *symbol)
{
	struct nlmsghdr *request = request_new(client, KPROFX_CMD_LOOKUP, 0);

	*symbol = (struct netlink_symbol){};
	mnl_attr_put_u64(request, KPROFX_A_ADDRESS, address);
	return exchange(client, request, &(struct netlink_reply){ .symbol = symbol });
}
