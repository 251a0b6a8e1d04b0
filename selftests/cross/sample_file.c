// SPDX-License-Identifier: GPL-2.0
/*
 * sample_file FILE CAPTURE COUNT: makes a capture with one sample at the start of about COUNT
 * functions of a program, a .ko or vmlinux, spread evenly. Prints their names.
 */
#include <fcntl.h>

#include "arch/arch.h"
#include "base/file.h"
#include "base/intern.h"
#include "capture/writer.h"
#include "symbols/elf_symbols.h"

static u32 define_object(struct writer *writer, const struct elf_file *file, const char *path)
{
	AUTO_VEC(struct section) sections = {};
	struct object object = { OBJECT_FILE, .name = "file", .path = path,
				 .build_id = file->build_id };

	vec_for_each(section, &file->sections)
		vec_push(&sections,
			 (struct section){ section->name, section->address, section->size,
					   section->code ? SECTION_CODE : 0 });
	object.sections = (typeof(object.sections)){ sections.at, sections.len };
	if (file->header.e_type == ET_REL)
		object.kind = OBJECT_MODULE;
	return writer_define(writer, RECORD_OBJECT, &object);
}

static void sample_symbol(struct writer *writer, u32 object, const struct table_symbol *found)
{
	struct symbol symbol = { object, SYMBOL_SIZE_EXACT, found->address, found->size,
				 found->name };
	struct location location = { found->address, object,
				     writer_define(writer, RECORD_SYMBOL, &symbol) };
	u32 id = writer_location(writer, &location, found->address);

	writer_sample(writer, &(struct sample){ 1, 1, writer_stack(writer, &id, 1), .event = 1 });
	puts(found->name);
}

static struct error *sample_file(const char *path, int out, size_t count)
{
	CLEANUP(writer_destroy_p) struct writer *writer = writer_create(out);
	CLEANUP(elf_file_close_p) struct elf_file *file = NULL;
	CLEANUP(symbol_table_free) struct symbol_table table = {};
	CLEANUP(intern_free) struct intern names = {};
	AUTO_CLOSE int fd = open(path, O_RDONLY);
	u32 object;

	TRY(elf_file_open(fd, &file));
	elf_symbols_read(file, NULL, &table);
	writer_define(writer, RECORD_RECORDING,
		      &(struct recording){ arch_by_elf_machine(file->header.e_machine)->name });
	writer_define(writer, RECORD_EVENT, &(struct event){ "made-up" });
	object = define_object(writer, file, path);
	for (size_t i = 0; i < table.symbols.len; i += table.symbols.len / count + 1) {
		const struct table_symbol *symbol = &table.symbols.at[i];
		size_t known = names.items.len;

		if (symbol->size_exact && intern_string(&names, symbol->name) > known)
			sample_symbol(writer, object, symbol);
	}
	return writer_finish(writer, 1);
}

int main(int argc, char **argv)
{
	CLEANUP(error_free_p) struct error *error = NULL;

	if (argc != 4)
		return 2;
	error = sample_file(argv[1], creat(argv[2], 0600), strtoul(argv[3], NULL, 10));
	if (error)
		fprintf(stderr, "%s: %s\n", argv[1], error->message);
	return error != NULL;
}
