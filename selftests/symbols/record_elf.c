// SPDX-License-Identifier: GPL-2.0
/*
 * Records a made-up run of an ELF file through the real ingest, and writes the capture to standard
 * output. The kernel that it stands in for knows no symbols, so they all come from files.
 *
 *   record_elf module|kernel|program NAME BUILD_ID [--debug-dir DIR] [-- COMMAND...]
 *
 * Standard input has lines with numbers in hex, sections first:
 *
 *   section ADDRESS SIZE NAME     of a module, or the kernel's .text
 *   map ADDRESS SIZE OFFSET       of the program at the path NAME
 *   sample ADDRESS
 */
#include <stdio.h>
#include <unistd.h>

#include "ingest/ingest.h"

#define PID 100

static struct module_layout module;
static struct kernel_source kernel;
static struct batch batch;
static u64 now_ns = NSEC_PER_SEC;

static bool core_symbol(struct kernel_source *source, u64 address, struct kernel_symbol *symbol)
{
	return false;
}

static bool module_layout(struct kernel_source *source, u64 load, struct module_layout *layout)
{
	memcpy(layout->name, module.name, sizeof(module.name));
	layout->build_id = module.build_id;
	layout->base = module.sections.at[0].address;
	vec_for_each(section, &module.sections) {
		vec_push(&layout->regions,
			 (struct region){ section->address, section->size, SECTION_CODE });
		vec_push(&layout->sections, (struct section){ section->name, section->address });
	}
	return true;
}

/* Any instructions but nops will do: the tests are of the lines beside them. */
static bool module_code(struct kernel_source *source, u64 load, u64 address, u64 size,
			struct buffer *code)
{
	memset(vec_extend(code, size), 0x12, size);
	return true;
}

static void add_mapping(const char *path, const struct build_id *id, const u64 *numbers)
{
	struct mmap_input *map =
		batch_add(&batch, INPUT_MMAP, now_ns++, sizeof(*map) + strlen(path) + 1);

	*map = (struct mmap_input){ PID, numbers[0], numbers[1], numbers[2], *id };
	memcpy(map->path, path, strlen(path) + 1);
}

static void add_sample(u64 address, bool in_user)
{
	struct sample_input *sample =
		batch_add(&batch, INPUT_SAMPLE, now_ns++, sizeof(*sample) + sizeof(address));

	*sample = (struct sample_input){ .period = NSEC_PER_MSEC,
					 .event = 1,
					 .pid = PID,
					 .tid = PID,
					 .flags = in_user ? SAMPLE_USER : 0,
					 .kernel_depth = !in_user,
					 .user_depth = in_user };
	sample->words[0] = address;
}

static void read_lines(const char *kind, const char *name, const struct build_id *id)
{
	AUTO_FREE char *line = NULL;
	size_t room;

	while (getline(&line, &room, stdin) > 0) {
		char *rest = line, *verb = strsep(&rest, " ");
		u64 numbers[3] = { strtoull(rest, &rest, 16) };

		numbers[1] = strtoull(rest, &rest, 16);
		if (!strcmp(verb, "sample")) {
			add_sample(numbers[0], !strcmp(kind, "program"));
		} else if (!strcmp(verb, "map")) {
			numbers[2] = strtoull(rest, NULL, 16);
			add_mapping(name, id, numbers);
		} else {
			vec_push(&module.sections,
				 (struct section){ arena_strdup(&module.names, strtok(rest, " \n")),
						   numbers[0], numbers[1] });
		}
	}
}

static struct error *record(const struct ingest_options *options)
{
	CLEANUP(writer_destroy_p) struct writer *writer = writer_create(STDOUT_FILENO);
	struct ingest *ingest;

	writer_define(writer, RECORD_RECORDING,
		      &(struct recording){ .arch = options->arch->name, .start_ns = NSEC_PER_SEC });
	writer_define(writer, RECORD_EVENT, &(struct event){ "cpu-clock", EVENT_IS_TIME });
	TRY(ingest_create(options, writer, &ingest));
	ingest_batch(ingest, &batch, ~0ULL);
	ingest_destroy(ingest);
	return writer_finish(writer, now_ns);
}

int main(int argc, char **argv)
{
	static const struct kernel_source_ops ops = { core_symbol, module_layout,
						      .module_code = module_code };
	const char *kind = argv[1], *name = argv[2];
	struct ingest_options options = { .arch = arch_host(), .kernel = &kernel };
	char *debug_dirs[2] = {}, **rest = argv + 4;
	CLEANUP(error_free_p) struct error *error = NULL;
	struct build_id id = {};

	for (const char *digits = argv[3]; *digits; digits += 2)
		id.bytes[id.size++] = strtoul((char[]){ digits[0], digits[1], '\0' }, NULL, 16);
	if (*rest && !strcmp(*rest, "--debug-dir")) {
		debug_dirs[0] = rest[1];
		rest += 2;
	}
	options.debug_dirs = debug_dirs;
	options.command = *rest ? rest + 1 : rest;
	kernel.ops = &ops;

	if (!strcmp(kind, "module")) {
		snprintf(module.name, sizeof(module.name), "%s", name);
		module.build_id = id;
		*(struct layout_input *)batch_add(&batch, INPUT_MODULE_FOUND, now_ns++,
						  sizeof(struct layout_input)) =
			(struct layout_input){ .load = 1 };
	}
	read_lines(kind, name, &id);
	if (!strcmp(kind, "kernel")) {
		kernel.build_id = id;
		kernel.text_start = module.sections.at[0].address;
		kernel.text_size = module.sections.at[0].size;
	}
	error = record(&options);
	if (error)
		fprintf(stderr, "record_elf: %s\n", error->message);
	return error != NULL;
}
