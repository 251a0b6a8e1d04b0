// SPDX-License-Identifier: GPL-2.0
/* One file that needs no other: the sources in page/, with the profile as JSON between them. */
#include "export/embed.h"
#include "export/file.h"
#include "export/html_data.h"

EMBED(html_template, PAGE_FILE("page.html"));
EMBED(html_style, PAGE_FILE("page.css"));
/* clang-format off */
EMBED(html_script,
      PAGE_FILE("search.js") PAGE_FILE("data.js") PAGE_FILE("tally.js") PAGE_FILE("widgets.js")
      PAGE_FILE("timeline.js") PAGE_FILE("flame.js") PAGE_FILE("stacks.js")
      PAGE_FILE("comparison.js") PAGE_FILE("functions.js") PAGE_FILE("code.js")
      PAGE_FILE("modules.js") PAGE_FILE("main.js"));
/* clang-format on */

static void add_input(struct page *page, json_object *inputs, const struct input *input)
{
	const struct recording *recording = &input->capture->recording;
	u64 *start = &page->input_starts[input - page->profile->inputs.at];
	json_object *entry = json_push_object(inputs);

	start[1] = start[0] + max(input_end_ns(input), recording->start_ns) - recording->start_ns;
	json_set_text(entry, "name", basename(input->capture->name));
	json_set_text(entry, "command", recording->command);
	json_set_text(entry, "kernel", recording->kernel);
	json_set_text(entry, "arch", recording->arch);
	json_set_text(entry, "cpuModel", recording->cpu_model);
	json_set_number(entry, "cpus", recording->cpus);
	json_set_number(entry, "unixMs", recording->start_unix_ns / NSEC_PER_MSEC);
	json_set_number(entry, "startNs", start[0]);
	json_set_number(entry, "endNs", start[1]);
}

static void add_words(json_object *filters, const char *option, const struct word_list *words)
{
	vec_for_each(word, words) {
		AUTO_FREE char *text = xasprintf("%s %s", option, *word);

		json_object_array_add(filters, json_text(text));
	}
}

static void add_numbers(json_object *filters, const char *option, const struct number_list *numbers)
{
	AUTO_BUFFER text = {};

	vec_for_each(number, numbers)
		buffer_printf(&text, "%s%s%u", text.len ? "" : option, text.len ? "," : " ",
			      *number);
	vec_push(&text, '\0');
	if (numbers->len)
		json_object_array_add(filters, json_text((char *)text.at));
}

/* Whoever gets the page sees neither how this run was called nor what it printed. */
static void add_notes(struct page *page)
{
	const struct filter *filter = page->profile->filter;
	json_object *notes = json_add_array(page->data, "notes");
	json_object *filters = json_add_array(page->data, "filters");

	vec_for_each(note, &page->report->notes)
		json_object_array_add(notes, json_text(*note));
	add_words(filters, "--object", &filter->objects);
	add_words(filters, "--symbol", &filter->symbols);
	add_words(filters, "--under", &filter->under);
	add_words(filters, "--comm", &filter->comms);
	add_numbers(filters, "--pid", &filter->pids);
	add_numbers(filters, "--tid", &filter->tids);
	add_numbers(filters, "--cpu", &filter->cpus);
	json_set_number(page->data, "limit", filter->limit);
}

/* Inside a script element, only '<' can start markup. In JSON it occurs only in strings. */
static void put_data(struct buffer *out, json_object *data)
{
	const char *text = json_object_to_json_string_ext(data, JSON_C_TO_STRING_NOSLASHESCAPE);

	if (!text)
		out_of_memory();
	while (*text) {
		size_t length = strcspn(text, "<");

		buffer_put(out, text, length);
		text += length;
		for (; *text == '<'; text++)
			buffer_puts(out, "\\u003c");
	}
}

/* Copies the template up to @mark, and returns what follows that. */
static const char *put_until(struct buffer *out, const char *template, const char *mark)
{
	const char *found = strstr(template, mark);

	buffer_put(out, template, found - template);
	return found + strlen(mark);
}

static void put_page(struct buffer *out, json_object *data)
{
	const char *rest = put_until(out, html_template, "/* STYLE */");

	buffer_puts(out, html_style);
	rest = put_until(out, rest, "/* DATA */");
	put_data(out, data);
	rest = put_until(out, rest, "/* SCRIPT */");
	buffer_puts(out, html_script);
	buffer_puts(out, rest);
}

static struct error *run_html(struct report *report, const struct arguments *paths)
{
	const struct profile *profile = report->profile;
	CLEANUP(json_object_put_p) json_object *data = json_object_new_object();
	AUTO_FREE u32 *function_numbers = xcalloc(profile->functions.len, sizeof(u32));
	AUTO_FREE u32 *binary_numbers = xcalloc(profile->binaries.len, sizeof(u32));
	AUTO_FREE u64 *input_starts = xcalloc(profile->inputs.len + 1, sizeof(u64));
	json_object *inputs = json_add_array(data, "inputs");
	struct page page = {
		.report = report,
		.profile = profile,
		.data = data,
		.functions = json_add_array(data, "functions"),
		.objects = json_add_array(data, "objects"),
		.function_numbers = function_numbers,
		.binary_numbers = binary_numbers,
		.input_starts = input_starts,
	};
	AUTO_BUFFER content = {};

	json_set_text(data, "version", KPROFX_VERSION);
	vec_for_each(input, &profile->inputs)
		add_input(&page, inputs, input);
	page_add_samples(&page);
	page_add_modules(&page);
	page_add_code(&page);
	if (report->comparison)
		page_add_comparison(&page);
	add_notes(&page);
	put_page(&content, data);
	return export_write(report, paths, &content);
}

VIEW(html, .argument = "FILE", .help = "one page with flame graph, timeline, tables and code",
     .rank = 200, .flags = VIEW_EXPORTS | VIEW_COMPARES, .check = export_check, .run = run_html);
