// SPDX-License-Identifier: GPL-2.0
#include "export/html_data.h"

#include "base/text.h"
#include "export/names.h"

json_object *json_text(const char *text)
{
	AUTO_BUFFER plain = {};

	if (!text)
		return NULL;
	text_escape(&plain, text);
	return json_object_new_string((char *)plain.at);
}

u32 page_binary(struct page *page, u32 index)
{
	if (!page->binary_numbers[index]) {
		const struct binary *binary = &page->profile->binaries.at[index];
		json_object *object = json_push_object(page->objects);

		json_set_text(object, "name", binary->label);
		json_set_text(object, "kind", code_kind_name(code_kind_of(binary)));
		json_set_text(object, "buildId", binary->build_id);
		page->binary_numbers[index] = json_object_array_length(page->objects);
	}
	return page->binary_numbers[index] - 1;
}

u32 page_function(struct page *page, u32 index)
{
	if (!page->function_numbers[index]) {
		const struct function *function = &page->profile->functions.at[index];
		json_object *object = json_push_object(page->functions);

		json_set_text(object, "name", export_label(page->profile, function));
		json_set_number(object, "object", page_binary(page, function->binary));
		if (function->section && export_has_offsets(page->profile, function)) {
			json_set_text(object, "section", function->section);
			json_set_number(object, "offset", function->offset);
		}
		if (function->marker)
			json_set_flag(object, "marker", true);
		if (!function->selected)
			json_set_flag(object, "leftOut", true);
		page->function_numbers[index] = json_object_array_length(page->functions);
	}
	return page->function_numbers[index] - 1;
}

u64 page_moment(const struct page *page, const struct input *input, u64 time_ns)
{
	const u64 *start = &page->input_starts[input - page->profile->inputs.at];
	u64 began_ns = input->capture->recording.start_ns;

	return start[0] + min(max(time_ns, began_ns) - began_ns, start[1] - start[0]);
}
