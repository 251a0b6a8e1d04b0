// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>

#include "netlink/reply.h"

#define MAX_ERRNO 4095

struct error *netlink_reply_malformed(void)
{
	return error_new(EBADMSG, "kprofx.ko sent a malformed reply; "
				  "build the module and the tools from one source");
}

static bool get_exact(const struct nlattr *attr, void *to, size_t size)
{
	if (mnl_attr_get_payload_len(attr) != size)
		return false;
	memcpy(to, mnl_attr_get_payload(attr), size);
	return true;
}

#define GET(attr, to) get_exact(attr, to, sizeof(*(to)))

static const char *string_of(const struct nlattr *attr)
{
	const char *text = mnl_attr_get_payload(attr);

	return memchr(text, '\0', mnl_attr_get_payload_len(attr)) ? text : NULL;
}

static bool get_string(const struct nlattr *attr, char *to, size_t room)
{
	const char *text = string_of(attr);

	return text && memccpy(to, text, '\0', room);
}

static bool append(const struct nlattr *attr, struct buffer *to)
{
	buffer_put(to, mnl_attr_get_payload(attr), mnl_attr_get_payload_len(attr));
	return true;
}

static bool load_is_valid(const struct kprofx_load *load)
{
	if (load->nr_regions > KPROFX_MAX_REGIONS || !memchr(load->name, '\0', sizeof(load->name)))
		return false;
	for (u32 i = 0; i < load->nr_regions; i++) {
		if (load->regions[i].address + load->regions[i].size <= load->regions[i].address)
			return false;
	}
	return true;
}

static bool entries_are_whole(const struct buffer *entries)
{
	for (size_t at = 0; at < entries->len;) {
		const struct kprofx_entry *entry = (const void *)(entries->at + at);
		size_t left = entries->len - at;

		if (left < sizeof(*entry) || entry->length <= sizeof(*entry) ||
		    entry->length > left || entry->length % 8 ||
		    entries->at[at + entry->length - 1])
			return false;
		at += entry->length;
	}
	return true;
}

static bool run_is_whole(const struct netlink_run *run, const struct buffer *samples)
{
	for (size_t at = run->start; at < run->end;) {
		const struct kprofx_sample *sample = (const void *)(samples->at + at);
		size_t left = run->end - at;

		if (left < sizeof(*sample) || kprofx_sample_size(sample) > left ||
		    !(sample->flags & KPROFX_SAMPLE_USER ? sample->nr_user : sample->nr_kernel))
			return false;
		at += kprofx_sample_size(sample);
	}
	return true;
}

/* Runs adjoin, so each is aligned if those before it are whole. */
static bool batch_is_whole(const struct netlink_batch *batch)
{
	vec_for_each(run, &batch->runs) {
		if (!run_is_whole(run, &batch->samples))
			return false;
	}
	return batch->watermark;
}

static bool reply_is_whole(const struct netlink_reply *reply)
{
	const struct netlink_description *description = reply->description;

	if (description && (!description->load.id || !entries_are_whole(&description->sections)))
		return false;
	if (reply->symbols && !entries_are_whole(reply->symbols))
		return false;
	return !reply->batch || batch_is_whole(reply->batch);
}

static bool take_ring(struct netlink_batch *batch, const struct nlattr *attr)
{
	struct kprofx_ring_id ring;

	if (!GET(attr, &ring) || ring.event >= KPROFX_MAX_EVENTS)
		return false;
	if (!batch->runs.len || memcmp(&vec_last(&batch->runs)->ring, &ring, sizeof(ring)) != 0)
		vec_push(&batch->runs,
			 (struct netlink_run){ ring, batch->samples.len, batch->samples.len });
	return true;
}

static bool take_batch(struct netlink_batch *batch, const struct nlattr *attr)
{
	struct kprofx_layout_event *event;
	struct kprofx_ring_stats *stats;

	switch (mnl_attr_get_type(attr)) {
	case KPROFX_A_WATERMARK:
		return GET(attr, &batch->watermark);
	case KPROFX_A_LAYOUT:
		event = vec_extend(&batch->layouts, 1);
		return GET(attr, event) && event->type <= KPROFX_LAYOUT_GAP &&
		       load_is_valid(&event->load);
	case KPROFX_A_RING:
		return take_ring(batch, attr);
	case KPROFX_A_SAMPLES:
		if (!batch->runs.len)
			return false;
		vec_last(&batch->runs)->end += mnl_attr_get_payload_len(attr);
		return append(attr, &batch->samples);
	case KPROFX_A_RING_STATS:
		stats = vec_extend(&batch->stats, 1);
		return GET(attr, stats) && stats->ring.event < KPROFX_MAX_EVENTS;
	default:
		return false;
	}
}

static bool take_description(struct netlink_description *description, const struct nlattr *attr)
{
	switch (mnl_attr_get_type(attr)) {
	case KPROFX_A_LOAD:
		return GET(attr, &description->load) && load_is_valid(&description->load);
	case KPROFX_A_BUILD_ID:
		description->build_id =
			build_id_from(mnl_attr_get_payload(attr), mnl_attr_get_payload_len(attr));
		return true;
	case KPROFX_A_SECTIONS:
		return append(attr, &description->sections);
	default:
		return false;
	}
}

static bool take_symbol(struct netlink_symbol *symbol, const struct nlattr *attr)
{
	u32 owner;

	switch (mnl_attr_get_type(attr)) {
	case KPROFX_A_OWNER:
		if (!GET(attr, &owner) || owner > KPROFX_OWNER_GENERATED)
			return false;
		symbol->owner = owner;
		return true;
	case KPROFX_A_ADDRESS:
		return GET(attr, &symbol->address);
	case KPROFX_A_SIZE:
		return GET(attr, &symbol->size);
	case KPROFX_A_NAME:
		return get_string(attr, symbol->name, sizeof(symbol->name));
	default:
		return false;
	}
}

/* Another protocol may say more, and must still be named. */
static bool take_hello(struct netlink_hello *hello, u16 family, const struct nlattr *attr)
{
	u16 type = mnl_attr_get_type(attr);

	if (family == GENL_ID_CTRL)
		return type != CTRL_ATTR_FAMILY_ID || GET(attr, &hello->family);
	if (type == KPROFX_A_PROTOCOL)
		return GET(attr, &hello->protocol);
	if (type == KPROFX_A_TIME && hello->protocol == KPROFX_PROTOCOL)
		return GET(attr, &hello->time);
	return type != KPROFX_A_VERSION || get_string(attr, hello->version, sizeof(hello->version));
}

static bool take_attribute(struct netlink_reply *reply, u16 family, const struct nlattr *attr)
{
	u16 type = mnl_attr_get_type(attr);

	if (reply->hello)
		return take_hello(reply->hello, family, attr);
	if (type == KPROFX_A_PAD)
		return true;
	if (reply->batch)
		return take_batch(reply->batch, attr);
	if (reply->description)
		return take_description(reply->description, attr);
	if (reply->symbol)
		return take_symbol(reply->symbol, attr);
	if (reply->symbols && type == KPROFX_A_SYMBOLS)
		return append(attr, reply->symbols);
	if (reply->code && type == KPROFX_A_CODE)
		return append(attr, reply->code);
	if (reply->counts && type == KPROFX_A_COUNTS) {
		struct kprofx_counts *counts = vec_extend(reply->counts, 1);

		return GET(attr, counts) && counts->stats.ring.event < KPROFX_MAX_EVENTS;
	}
	return false;
}

static bool take_message(struct netlink_reply *reply, const struct nlmsghdr *message)
{
	const struct nlattr *attr;

	if (mnl_nlmsg_get_payload_len(message) < GENL_HDRLEN)
		return false;
	mnl_attr_for_each(attr, message, GENL_HDRLEN) {
		if (!take_attribute(reply, message->nlmsg_type, attr))
			return false;
	}
	return (const void *)attr == mnl_nlmsg_get_payload_tail(message);
}

/* The socket has NETLINK_CAP_ACK, so the extended ack follows a fixed header. */
static struct error *take_verdict(struct netlink_reply *reply, const struct nlmsghdr *message)
{
	size_t header = message->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	const struct nlattr *attr;
	const char *words = NULL;
	int code;

	if (mnl_nlmsg_get_payload_len(message) < header)
		return netlink_reply_malformed();
	memcpy(&code, mnl_nlmsg_get_payload(message), sizeof(code));
	if (!code)
		return NULL;
	if (code > 0 || code < -MAX_ERRNO)
		return netlink_reply_malformed();

	mnl_attr_for_each(attr, message, header) {
		if (mnl_attr_get_type(attr) == NLMSGERR_ATTR_MSG)
			words = string_of(attr);
		else if (mnl_attr_get_type(attr) == NLMSGERR_ATTR_COOKIE)
			reply->blamed = GET(attr, &reply->culprit);
	}
	if (words)
		return error_new(-code, "%s", words);
	return error_new(-code, "the kernel refused a request: %s; check that kprofx.ko is loaded",
			 strerror(-code));
}

struct error *netlink_reply_parse(struct netlink_reply *reply, const void *data, size_t size)
{
	while (size && !reply->done) {
		const struct nlmsghdr *message = data;

		/* mnl_nlmsg_ok() takes lengths of 2 GiB and more for negative, and passes them. */
		if (size < sizeof(*message) || message->nlmsg_len < sizeof(*message) ||
		    message->nlmsg_len > size || message->nlmsg_len % MNL_ALIGNTO)
			return netlink_reply_malformed();
		data = (const u8 *)data + message->nlmsg_len;
		size -= message->nlmsg_len;

		if (message->nlmsg_seq != reply->sequence) {
			reply->doorbell |= !message->nlmsg_seq;
		} else if (message->nlmsg_type < NLMSG_MIN_TYPE) {
			reply->done = true;
			TRY(take_verdict(reply, message));
		} else if (take_message(reply, message)) {
			reply->done = !(message->nlmsg_flags & NLM_F_MULTI);
		} else {
			return netlink_reply_malformed();
		}
	}
	return !reply->done || reply_is_whole(reply) ? NULL : netlink_reply_malformed();
}
