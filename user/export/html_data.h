/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the page's data. page/data.js declares the same shapes for the script. */
#ifndef EXPORT_HTML_DATA_H
#define EXPORT_HTML_DATA_H

#include <json.h>

#include "export/stacks.h"
#include "view/view.h"

DEFINE_CLEANUP(json_object *, json_object_put)

/* Escaped as for a terminal, and so valid UTF-8. NULL gives null. */
json_object *json_text(const char *text);

static inline void json_set_text(json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, json_text(text));
}

static inline void json_set_number(json_object *object, const char *key, u64 number)
{
	json_object_object_add(object, key, json_object_new_uint64(number));
}

static inline void json_set_flag(json_object *object, const char *key, bool flag)
{
	json_object_object_add(object, key, json_object_new_boolean(flag));
}

static inline json_object *json_add_array(json_object *object, const char *key)
{
	json_object *array = json_object_new_array();

	json_object_object_add(object, key, array);
	return array;
}

static inline json_object *json_push_object(json_object *array)
{
	json_object *object = json_object_new_object();

	json_object_array_add(array, object);
	return object;
}

/* The page has only the functions and binaries that it needs, and numbers them from 0. */
struct page {
	struct report *report;
	const struct profile *profile;
	json_object *data, *functions, *objects;
	u32 *function_numbers, *binary_numbers; /* plus 1; 0 for what it does not have yet */
	u64 *input_starts; /* on the timeline, where the inputs lie end to end; and the last's end */
};

/* The number on the page for an index in the profile. What the page lacks is added to it. */
u32 page_function(struct page *page, u32 index);
u32 page_binary(struct page *page, u32 index);

/* Where a moment of an input lies on the timeline, in nanoseconds. */
u64 page_moment(const struct page *page, const struct input *input, u64 time_ns);

/* Each adds its keys to the data. The samples come first: they decide what the page has. */
void page_add_samples(struct page *page);
void page_add_modules(struct page *page);
void page_add_code(struct page *page);
void page_add_comparison(struct page *page);

#endif
