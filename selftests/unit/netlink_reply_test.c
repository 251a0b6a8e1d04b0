// SPDX-License-Identifier: GPL-2.0
/* The parser of kprofx.ko's replies, on messages made here. */
#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>

#include "ktap.h"
#include "netlink/reply.h"

#define FAMILY 33
#define SEQUENCE 7
#define NR_SAMPLES 20
#define BATCH CLEANUP(netlink_batch_free) struct netlink_batch

struct datagram {
	u32 words[1024];
	size_t size;
};

static struct nlmsghdr *message_begin(struct datagram *datagram, u16 type, u32 sequence,
				      size_t header_size)
{
	struct nlmsghdr *message = mnl_nlmsg_put_header((u8 *)datagram->words + datagram->size);

	message->nlmsg_type = type;
	message->nlmsg_flags = NLM_F_MULTI;
	message->nlmsg_seq = sequence;
	mnl_nlmsg_put_extra_header(message, header_size);
	return message;
}

/* Sample i has time i and a chain of i % 5 + 1 entries; pieces of the ring end anywhere. */
static struct datagram read_reply(void)
{
	struct kprofx_layout_event event = { .load = { .name = "m", .nr_regions = 1 } };
	struct kprofx_ring_id ring = { 1, 2 };
	struct datagram datagram = {};
	struct nlmsghdr *message;
	AUTO_BUFFER stream = {};

	for (u32 i = 0; i < NR_SAMPLES; i++) {
		struct kprofx_sample sample = { .nr_kernel = i % 5 + 1, .time = i };

		buffer_put(&stream, &sample, sizeof(sample));
		vec_extend(&stream, sample.nr_kernel * sizeof(u64));
	}
	event.load.regions[0].size = 4096;
	datagram.size += message_begin(&datagram, FAMILY, 0, GENL_HDRLEN)->nlmsg_len;
	message = message_begin(&datagram, FAMILY, SEQUENCE, GENL_HDRLEN);
	mnl_attr_put_u64(message, KPROFX_A_WATERMARK, 99);
	mnl_attr_put(message, KPROFX_A_LAYOUT, sizeof(event), &event);
	for (size_t at = 0, size; at < stream.len; at += size) {
		size = 8 * (4 + ktap_random(20));
		size = min(size, stream.len - at);
		mnl_attr_put(message, KPROFX_A_RING, sizeof(ring), &ring);
		mnl_attr_put(message, KPROFX_A_SAMPLES, size, stream.at + at);
	}
	datagram.size += message->nlmsg_len;
	datagram.size += message_begin(&datagram, NLMSG_DONE, SEQUENCE, sizeof(int))->nlmsg_len;
	return datagram;
}

static void pieces_join_into_samples(void)
{
	struct datagram datagram = read_reply();
	BATCH batch = {};
	struct netlink_reply reply = { .sequence = SEQUENCE, .batch = &batch };
	u64 count = 0;

	REQUIRE(CHECK_OK(netlink_reply_parse(&reply, datagram.words, datagram.size)));
	CHECK(reply.done && reply.doorbell && batch.watermark == 99 && batch.layouts.len == 1);
	REQUIRE(CHECK_EQ(batch.runs.len, 1));
	netlink_run_for_each(sample, &batch, batch.runs.at)
		CHECK_EQ(sample->time, count++);
	CHECK_EQ(count, NR_SAMPLES);
}

static void refusal_keeps_code_words_and_culprit(void)
{
	struct netlink_reply reply = { .sequence = SEQUENCE };
	struct kprofx_culprit culprit = { 3, 4 };
	CLEANUP(error_free_p) struct error *error = NULL;
	struct datagram datagram = {};
	struct nlmsghdr *message =
		message_begin(&datagram, NLMSG_ERROR, SEQUENCE, sizeof(struct nlmsgerr));

	*(int *)mnl_nlmsg_get_payload(message) = -EOPNOTSUPP;
	mnl_attr_put_strz(message, NLMSGERR_ATTR_MSG, "cause; remedy");
	mnl_attr_put(message, NLMSGERR_ATTR_COOKIE, sizeof(culprit), &culprit);
	error = netlink_reply_parse(&reply, message, message->nlmsg_len);
	REQUIRE(CHECK(error));
	CHECK_EQ(error->code, EOPNOTSUPP);
	CHECK_STR(error->message, "cause; remedy");
	CHECK(reply.blamed && reply.culprit.event == 3 && reply.culprit.cpu == 4);
}

/* What is accepted can be walked to its very end; the sanitizers watch the rest. */
static void damage_is_refused_or_harmless(void)
{
	size_t refused = 0;

	for (int round = 0; round < 20000; round++) {
		struct datagram datagram = read_reply();
		size_t size = round % 8 ? datagram.size : 1 + ktap_random(datagram.size);
		AUTO_FREE u8 *bytes = xmemdup(datagram.words, size);
		BATCH batch = {};
		struct netlink_reply reply = { .sequence = SEQUENCE, .batch = &batch };
		size_t walked = 0;

		for (int i = 0; i < 3; i++)
			bytes[ktap_random(size)] = ktap_random(256);
		if (error_discard(netlink_reply_parse(&reply, bytes, size)) || !reply.done) {
			refused++;
			continue;
		}
		vec_for_each(run, &batch.runs) {
			netlink_run_for_each(sample, &batch, run)
				walked += kprofx_sample_size(sample);
		}
		CHECK_EQ(walked, batch.samples.len);
	}
	CHECK(refused > 2000 && refused < 18000);
}

int main(void)
{
	return KTAP_RUN(KTAP_TEST(pieces_join_into_samples),
			KTAP_TEST(refusal_keeps_code_words_and_culprit),
			KTAP_TEST(damage_is_refused_or_harmless));
}
