// SPDX-License-Identifier: GPL-2.0
#include "export/flame.h"
#include "export/html_data.h"
#include "view/diff.h"

#define NARROWEST 20 /* parts per million */

static void add_frame(json_object *frames, const struct flame_node *node, u32 parent)
{
	json_object *frame = json_push_object(frames);

	json_set_number(frame, "parent", parent);
	json_set_text(frame, "name", node->name);
	json_set_text(frame, "object", node->object);
	json_set_number(frame, "base", node->base.total.period);
	json_set_number(frame, "new", node->figures.total.period);
	json_set_number(frame, "baseSelf", node->base.self.period);
	json_set_number(frame, "newSelf", node->figures.self.period);
	json_object_object_add(frame, "heat", json_object_new_int(node->heat));
}

void page_add_comparison(struct page *page)
{
	const struct profile *base = page->report->comparison->matching->profile[SIDE_BASE];
	json_object *comparison = json_object_new_object();
	json_object *bases = json_add_array(comparison, "bases");
	json_object *frames = json_add_array(comparison, "frames");
	CLEANUP(flame_free) struct flame flame;
	const struct profile_event *event = flame_of_report(page->report, "html", &flame);
	AUTO_FREE u32 *numbers = xcalloc(flame.nodes.len, sizeof(*numbers));
	u64 whole = flame_width(flame.nodes.at);

	json_object_object_add(page->data, "comparison", comparison);
	json_set_number(comparison, "event", event - page->profile->events.at);
	vec_for_each(input, &base->inputs)
		json_object_array_add(bases, json_text(basename(input->capture->name)));
	for (u32 i = 0; i < flame.nodes.len; i++) {
		const struct flame_node *node = &flame.nodes.at[i];

		if (i && scale(flame_width(node), PARTS_PER_WHOLE, whole) < NARROWEST)
			continue;
		numbers[i] = json_object_array_length(frames);
		add_frame(frames, node, numbers[node->parent]);
	}
}
