// SPDX-License-Identifier: GPL-2.0
/*
 * The samples, counted by stack and by CPU in each step of the timeline. Their size then depends
 * on the variety of a profile rather than its length. The tables are deflated LEB128 numbers:
 *
 *   sites   function, offset of the instruction in it
 *   nodes   distance back to the parent, or 0 for a task; the site or task
 *   cells   slices of counts by node
 *   cpus    slices of counts by CPU, without the idle task's
 *
 * A slice is an event, a step and a number of counts. A count is the distance from the key before,
 * the samples, and their period less that of as many typical samples, with the sign in bit 0.
 */
#include <resolv.h>
#include <zlib.h>

#include "export/html_data.h"
#include "export/names.h"

#define STEPS_MAX 1000
#define STEP_MIN_NS 1000

struct count {
	u32 event, key;
	struct weight weight;
};

struct counts {
	VEC(struct count) open; /* of the step at hand */
	struct map places;
	struct buffer table;
};

struct packer {
	struct page *page;
	u64 first_ns, step_ns;
	u64 steps, step;
	struct stacks stacks;
	struct counts cells, cpus;
};

static void add_table(struct page *page, const char *key, const struct buffer *table)
{
	uLongf size = compressBound(table->len);
	AUTO_FREE u8 *deflated = xcalloc(size, 1);
	size_t room = ALIGN_UP(size, 3) / 3 * 4 + 1;
	AUTO_FREE char *text = xcalloc(room, 1);

	if (compress(deflated, &size, table->at, table->len) != Z_OK)
		out_of_memory();
	b64_ntop(deflated, size, text, room);
	json_object_object_add(page->data, key, json_object_new_string(text));
}

static u64 typical_period(const struct profile_event *event)
{
	return scale(event->whole.period, 1, event->whole.samples);
}

static void counts_add(struct counts *counts, u32 event, u32 key, u64 period)
{
	struct map_entry *entry = map_insert(&counts->places, map_key_pair(event, key));

	if (!entry->value) {
		vec_push(&counts->open, (struct count){ event, key });
		entry->value = counts->open.len;
	}
	weight_add(&counts->open.at[entry->value - 1].weight, (struct weight){ 1, period });
}

static int compare_counts(const void *left, const void *right)
{
	const struct count *a = left, *b = right;

	return COMPARE(a->event, b->event) ?: COMPARE(a->key, b->key);
}

static void put_slice(const struct packer *packer, const struct count *counts, size_t len,
		      struct buffer *table)
{
	u64 typical = typical_period(&packer->page->profile->events.at[counts->event]);

	buffer_put_varint(table, counts->event);
	buffer_put_varint(table, packer->step);
	buffer_put_varint(table, len);
	for (size_t i = 0; i < len; i++) {
		u64 period = counts[i].weight.period, usual = counts[i].weight.samples * typical;

		buffer_put_varint(table, counts[i].key - (i ? counts[i - 1].key : 0));
		buffer_put_varint(table, counts[i].weight.samples);
		buffer_put_varint(table,
				  period < usual ? 2 * (usual - period) + 1 : 2 * (period - usual));
	}
}

static void counts_close(const struct packer *packer, struct counts *counts)
{
	size_t first = 0;

	vec_sort(&counts->open, compare_counts);
	for (size_t end = 1; end <= counts->open.len; end++)
		if (end == counts->open.len ||
		    counts->open.at[end].event != counts->open.at[first].event) {
			put_slice(packer, &counts->open.at[first], end - first, &counts->table);
			first = end;
		}
	vec_free(&counts->open);
	map_free(&counts->places);
}

static void close_step(struct packer *packer)
{
	counts_close(packer, &packer->cells);
	counts_close(packer, &packer->cpus);
}

static bool pack_sample(void *context, const struct input *input, const struct sample *sample)
{
	struct packer *packer = context;
	u64 moment = max(page_moment(packer->page, input, sample->time_ns), packer->first_ns);
	u64 step = min((moment - packer->first_ns) / packer->step_ns, packer->steps - 1);
	u32 node = stacks_add(&packer->stacks, packer->page->profile, input, sample);
	u32 event = input->event_of[sample->event];

	if (step != packer->step)
		close_step(packer);
	packer->step = step;
	counts_add(&packer->cells, event, node - 1, input_period(input, sample));
	if (sample->cpu != CPU_NONE && sample_thread(input, sample)->tid)
		counts_add(&packer->cpus, event, sample->cpu, input_period(input, sample));
	return true;
}

/* Steps are 1, 2 or 5 times a power of ten, so that any range of them is easy to type. */
static void choose_steps(struct packer *packer)
{
	const struct page *page = packer->page;
	const struct input *last = vec_last(&page->profile->inputs);
	const struct input *first = page->profile->inputs.at;
	u64 from_ns = page_moment(page, first, first->from_ns);
	u64 until_ns = max(page_moment(page, last, last->until_ns), from_ns + 1);

	packer->step_ns = STEP_MIN_NS;
	for (int i = 0; (until_ns - from_ns) / packer->step_ns >= STEPS_MAX; i++)
		packer->step_ns = i % 3 == 1 ? packer->step_ns / 2 * 5 : packer->step_ns * 2;
	packer->first_ns = from_ns - from_ns % packer->step_ns;
	packer->steps = (until_ns - 1 - packer->first_ns) / packer->step_ns + 1;
	json_set_number(page->data, "firstNs", packer->first_ns);
	json_set_number(page->data, "stepNs", packer->step_ns);
	json_set_number(page->data, "steps", packer->steps);
}

static void put_site(struct page *page, const struct site *site, struct buffer *table)
{
	const struct function *function = &page->profile->functions.at[site->function];
	u64 offset = site->offset - function->offset;

	if (offset && site->location->flags & LOCATION_RETURN)
		offset--;
	buffer_put_varint(table, page_function(page, site->function));
	buffer_put_varint(table, export_has_offsets(page->profile, function) ? offset : 0);
}

static void add_stacks(struct page *page, const struct stacks *stacks)
{
	json_object *tasks = json_add_array(page->data, "tasks");
	AUTO_FREE u32 *site_numbers = xcalloc(page->profile->sites.len, sizeof(*site_numbers));
	AUTO_BUFFER sites = {};
	AUTO_BUFFER nodes = {};
	u32 site_count = 0;

	for (u32 i = 1; i < stacks->nodes.len; i++) {
		const struct stack_node *node = &stacks->nodes.at[i];
		json_object *task;

		buffer_put_varint(&nodes, node->task ? 0 : i - node->parent);
		if (node->task) {
			buffer_put_varint(&nodes, json_object_array_length(tasks));
			task = json_push_object(tasks);
			json_set_text(task, "name", node->task);
			json_set_flag(task, "idle", node->idle);
			continue;
		}
		if (!site_numbers[node->site]) {
			put_site(page, &page->profile->sites.at[node->site], &sites);
			site_numbers[node->site] = ++site_count;
		}
		buffer_put_varint(&nodes, site_numbers[node->site] - 1);
	}
	add_table(page, "sites", &sites);
	add_table(page, "nodes", &nodes);
}

static void add_events(struct page *page)
{
	json_object *events = json_add_array(page->data, "events");

	vec_for_each(event, &page->profile->events) {
		json_object *object = json_push_object(events);

		json_set_text(object, "name", event->name ?: "an unknown event");
		json_set_flag(object, "isTime", event->is_time);
		json_set_number(object, "samples", event->whole.samples);
		json_set_number(object, "recorded", event->recorded);
		json_set_number(object, "typicalPeriod", typical_period(event));
	}
}

void page_add_samples(struct page *page)
{
	struct packer packer = { page };

	choose_steps(&packer);
	profile_walk(page->profile, pack_sample, &packer);
	close_step(&packer);
	add_events(page);
	add_stacks(page, &packer.stacks);
	add_table(page, "cells", &packer.cells.table);
	add_table(page, "cpus", &packer.cpus.table);
	stacks_free(&packer.stacks);
	vec_free(&packer.cells.table);
	vec_free(&packer.cpus.table);
}
