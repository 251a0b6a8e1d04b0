// SPDX-License-Identifier: GPL-2.0
/* The differential flame graph. It is coloured only where --diff finds a significant change. */
#include "export/flame.h"
#include "profile/diff.h"
#include "view/diff.h"

#define HEAT_LEAST 25 /* so that a small change is still told from none */

static struct flame_node node_of_match(const struct matching *matching, u32 parent, u32 index)
{
	const struct match *match = &matching->list.at[index];
	enum side side = match->function[SIDE_NEW] ? SIDE_NEW : SIDE_BASE;
	const struct profile *profile = matching->profile[side];
	const struct function *function = &profile->functions.at[match->function[side]];
	const struct binary *binary = function_binary(profile, function);
	bool safe = match->name && export_has_offsets(profile, function);

	return (struct flame_node){
		.parent = parent,
		.key = index,
		.name = safe ? match->label : export_label(profile, function),
		.object = binary->name,
		.kind = code_kind_of(binary),
	};
}

static void add_side(const struct matching *matching, enum side side,
		     const struct profile_event *event, struct flame *flame)
{
	const struct profile *profile = matching->profile[side];
	AUTO_FREE u32 *node_of = xcalloc(profile->frames.len, sizeof(*node_of));

	for (u32 i = 0; i < profile->frames.len; i++) {
		const struct frame *frame = &profile->frames.at[i];
		u32 match = matching->match_of[side][profile->sites.at[frame->site].function];
		struct flame_node like =
			node_of_match(matching, frame->caller ? node_of[frame->caller] : 0, match);
		struct flame_node *node;

		node_of[i] = flame_child(flame, &like);
		node = &flame->nodes.at[node_of[i]];
		if (matching->list.at[match].selected)
			weight_add(side == SIDE_BASE ? &node->base.self : &node->figures.self,
				   event->self[i]);
	}
	vec_for_each(node, &flame->nodes) {
		struct weight *self = side == SIDE_BASE ? &node->base.self : &node->figures.self;

		self->period = scale(self->period, 1, profile->inputs.len);
	}
}

/* By match: 1 if it rose significantly, -1 if it fell, or 0. To be freed. */
static int *find_verdicts(const struct matching *matching, const struct diff_event *event)
{
	int *verdicts = xcalloc(matching->list.len, sizeof(*verdicts));
	CLEANUP(diff_items_free) struct diff_items items = {};
	CLEANUP(diff_free) struct diff diff;

	diff_items_by_function(matching, &items);
	diff_compute(matching, &items, event, false, &diff);
	vec_for_each(row, &diff.rows)
		if (row->estimate.significant)
			verdicts[row->item->match - matching->list.at] =
				COMPARE(row->estimate.change, 0);
	return verdicts;
}

/* How far a frame's own figure moved the way that its function's did. */
static u64 confirmed_change(const struct flame_node *node, const int *verdicts)
{
	u64 base = node->base.self.period, new = node->figures.self.period;

	return COMPARE(new, base) == verdicts[node->key] ? max(new, base) - min(new, base) : 0;
}

const struct profile_event *flame_compare(struct report *report, const char *option,
					  struct flame *flame)
{
	const struct matching *matching = report->comparison->matching;
	const struct diff_event *event = report->comparison->events.at;
	AUTO_FREE int *verdicts = find_verdicts(matching, event);
	u64 greatest = 0;

	if (report->comparison->events.len > 1)
		report_note(report, "--%s compares one event, %s; choose another with --event",
			    option, event->event[SIDE_NEW]->name);
	flame_start(flame);
	for_each_side(side)
		add_side(matching, side, event->event[side], flame);
	flame_finish(flame);
	vec_for_each(node, &flame->nodes)
		greatest = max(greatest, confirmed_change(node, verdicts));
	vec_for_each(node, &flame->nodes) {
		u64 change = confirmed_change(node, verdicts);

		if (change)
			node->heat = verdicts[node->key] *
				     (HEAT_LEAST + (int)scale(change, 100 - HEAT_LEAST, greatest));
	}
	return event->event[SIDE_NEW];
}
