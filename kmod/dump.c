// SPDX-License-Identifier: GPL-2.0
/*
 * The commands that are dumps. The reader pulls one buffer at a time, so a slow one loses nothing
 * here. Each call makes one message of as many attributes as fit.
 *
 * Checks are made in the dump function and not in .start, which has no extended ack before 6.4.
 */
#include "access.h"
#include "load.h"
#include "netlink.h"
#include "recording.h"

#define dump_state(cb, type)                                                             \
	({                                                                               \
		BUILD_BUG_ON(sizeof(type) > sizeof_field(struct netlink_callback, ctx)); \
		(type *)(cb)->ctx;                                                       \
	})

/* Puts attributes. Returns 0 at the end of the dump, and -EMSGSIZE if there is more. */
typedef int dump_filler(struct sk_buff *skb, struct netlink_callback *cb, struct recording *rec);

static int dump_message(struct sk_buff *skb, struct netlink_callback *cb, dump_filler *fill)
{
	const struct genlmsghdr *request = nlmsg_data(cb->nlh);
	struct recording *rec = recording_of(cb->skb, cb->extack);
	void *header;
	int err;

	if (IS_ERR(rec))
		return PTR_ERR(rec);
	header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, &kprofx_family,
			     NLM_F_MULTI, request->cmd);
	if (!header)
		return -EMSGSIZE;
	err = fill(skb, cb, rec);
	if (err && err != -EMSGSIZE) {
		genlmsg_cancel(skb, header);
		return err;
	}
	genlmsg_end(skb, header);
	return err ? skb->len : 0;
}

/* The largest payload that fits after @taken more bytes, in whole words. */
static size_t payload_room(const struct sk_buff *skb, int taken)
{
	return round_down(clamp(skb_tailroom(skb) - taken - NLA_HDRLEN, 0, U16_MAX - NLA_HDRLEN),
			  8);
}

/* Counts through each event's CPUs. The number after the last CPU stands for KPROFX_NONE. */
struct ring_cursor {
	unsigned int set;
	unsigned int cpu;
};

static void ring_cursor_next(struct ring_cursor *at)
{
	if (at->cpu++ == nr_cpu_ids)
		*at = (struct ring_cursor){ .set = at->set + 1 };
}

#define for_each_remaining_ring(at, rec) for (; (at)->set < (rec)->nr_sets; ring_cursor_next(at))

static struct ring *ring_at(struct recording *rec, const struct ring_cursor *at)
{
	struct counter_set *set = &rec->sets[at->set];

	if (at->cpu == nr_cpu_ids || !cpumask_test_cpu(at->cpu, set->cpus))
		return NULL;
	return counter_set_ring(set, at->cpu);
}

struct read_state {
	bool begun;
	bool in_ring;
	u64 last_event;
	u64 ring_end;
	struct ring_cursor samples;
	struct ring_cursor stats;
};

static int put_layouts(struct sk_buff *skb, struct recording *rec, u64 last_event)
{
	struct kprofx_layout_event event;

	while (payload_room(skb, 0) >= sizeof(event)) {
		if (!layout_queue_read(&rec->layouts, last_event, &event))
			return 0;
		__nla_put(skb, KPROFX_A_LAYOUT, sizeof(event), &event);
	}
	return -EMSGSIZE;
}

static int put_samples(struct sk_buff *skb, struct ring *ring, u64 end)
{
	while (ring->tail != end) {
		size_t room = payload_room(skb, nla_total_size(sizeof(ring->stats.ring)));
		u32 size = min_t(u64, end - ring->tail, room);

		if (!size)
			return -EMSGSIZE;
		__nla_put(skb, KPROFX_A_RING, sizeof(ring->stats.ring), &ring->stats.ring);
		ring_read(ring, nla_data(__nla_reserve(skb, KPROFX_A_SAMPLES, size)), size);
	}
	return 0;
}

static int put_changed_stats(struct sk_buff *skb, struct ring *ring)
{
	struct kprofx_ring_stats stats;
	u64 sum;

	ring_read_stats(ring, &stats);
	sum = stats.lost + stats.throttled + stats.skipped + stats.hotplugs;
	if (sum != ring->reported && nla_put(skb, KPROFX_A_RING_STATS, sizeof(stats), &stats))
		return -EMSGSIZE;
	ring->reported = sum;
	return 0;
}

static int put_rings(struct sk_buff *skb, struct recording *rec, struct read_state *state)
{
	struct ring *ring;

	lockdep_assert_held(&rec->lock);
	for_each_remaining_ring(&state->samples, rec) {
		ring = ring_at(rec, &state->samples);
		if (!ring)
			continue;
		if (!state->in_ring)
			state->ring_end = ring_settled_head(ring);
		state->in_ring = put_samples(skb, ring, state->ring_end);
		if (state->in_ring)
			return -EMSGSIZE;
	}
	for_each_remaining_ring(&state->stats, rec) {
		ring = ring_at(rec, &state->stats);
		if (ring && put_changed_stats(skb, ring))
			return -EMSGSIZE;
	}
	return 0;
}

static int fill_read(struct sk_buff *skb, struct netlink_callback *cb, struct recording *rec)
{
	struct read_state *state = dump_state(cb, struct read_state);
	int err;

	if (!state->begun) {
		u64 watermark;

		doorbell_rearm(&rec->doorbell);
		watermark = layout_queue_watermark(&rec->layouts, &state->last_event);
		if (nla_put_u64_64bit(skb, KPROFX_A_WATERMARK, watermark, KPROFX_A_PAD))
			return -EMSGSIZE;
		state->begun = true;
	}
	err = put_layouts(skb, rec, state->last_event);
	if (err)
		return err;
	mutex_lock(&rec->lock);
	err = put_rings(skb, rec, state);
	mutex_unlock(&rec->lock);
	return err;
}

int dump_read(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_message(skb, cb, fill_read);
}

static int fill_counts(struct sk_buff *skb, struct netlink_callback *cb, struct recording *rec)
{
	struct ring_cursor *at = dump_state(cb, struct ring_cursor);
	struct kprofx_counts counts;
	int err = 0;

	mutex_lock(&rec->lock);
	for_each_remaining_ring(at, rec) {
		u32 cpu = at->cpu == nr_cpu_ids ? KPROFX_NONE : at->cpu;

		if (counter_set_read(&rec->sets[at->set], cpu, &counts))
			err = nla_put(skb, KPROFX_A_COUNTS, sizeof(counts), &counts);
		if (err)
			break;
	}
	mutex_unlock(&rec->lock);
	return err;
}

int dump_counts(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_message(skb, cb, fill_counts);
}

/* The entries are taken once, so that the dump is whole even if the module leaves meanwhile. */
struct entries_state {
	struct blob *entries;
	size_t sent;
};

static int put_entries(struct sk_buff *skb, int type, struct entries_state *state)
{
	const struct blob *entries = state->entries;
	size_t room = payload_room(skb, 0), size = 0;
	const u8 *start;

	if (!entries)
		return 0;
	start = entries->data + state->sent;
	while (state->sent + size < entries->size) {
		const struct kprofx_entry *entry = (const void *)(start + size);

		if (size + entry->length > room)
			break;
		size += entry->length;
	}
	if (size)
		__nla_put(skb, type, size, start);
	state->sent += size;
	return state->sent < entries->size ? -EMSGSIZE : 0;
}

/* 0, which is no load, if the request names none. It has been validated. */
static u64 requested_load(const struct netlink_callback *cb)
{
	const struct nlattr *id = nlmsg_find_attr(cb->nlh, GENL_HDRLEN, KPROFX_A_LOAD_ID);

	return id ? nla_get_u64(id) : 0;
}

static int fill_description(struct sk_buff *skb, struct netlink_callback *cb, struct recording *rec)
{
	struct entries_state *state = dump_state(cb, struct entries_state);

	if (!state->entries) {
		struct build_id build_id;
		struct kprofx_load info;
		struct blob *sections = load_get_sections(requested_load(cb), &info, &build_id);

		if (IS_ERR(sections))
			return netlink_explain_load(PTR_ERR(sections), cb->extack);
		state->entries = sections;
		/* The first buffer is empty, and no dump's is smaller than NLMSG_GOODSIZE. */
		__nla_put(skb, KPROFX_A_LOAD, sizeof(info), &info);
		if (build_id.size)
			__nla_put(skb, KPROFX_A_BUILD_ID, build_id.size, build_id.bytes);
	}
	return put_entries(skb, KPROFX_A_SECTIONS, state);
}

int dump_description(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_message(skb, cb, fill_description);
}

static int fill_symbols(struct sk_buff *skb, struct netlink_callback *cb, struct recording *rec)
{
	struct entries_state *state = dump_state(cb, struct entries_state);

	if (!state->entries) {
		struct blob *symbols = load_get_symbols(requested_load(cb));

		if (IS_ERR(symbols))
			return netlink_explain_load(PTR_ERR(symbols), cb->extack);
		state->entries = symbols;
	}
	return put_entries(skb, KPROFX_A_SYMBOLS, state);
}

int dump_symbols(struct sk_buff *skb, struct netlink_callback *cb)
{
	return dump_message(skb, cb, fill_symbols);
}

int dump_entries_done(struct netlink_callback *cb)
{
	blob_put(dump_state(cb, struct entries_state)->entries);
	return 0;
}
