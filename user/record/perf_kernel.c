// SPDX-License-Identifier: GPL-2.0
#include "record/perf_kernel.h"

#include "base/file.h"
#include "record/kallsyms.h"
#include "record/kernel_image.h"
#include "symbols/elf_file.h"
#include "symbols/finder.h"

struct vmlinux_query {
	struct file_query query;
	struct perf_kernel *kernel;
};

static bool take_symbols(struct perf_kernel *kernel, const struct kallsyms *kallsyms)
{
	u64 anchor = kallsyms_address_of(kallsyms, kernel->image->anchor);

	if (!anchor)
		return false;
	kernel->shift = kernel->image->anchor_address - anchor;
	kallsyms_core_table(kallsyms, &kernel->symbols);
	return true;
}

static bool try_kallsyms(struct perf_kernel *kernel, const char *path)
{
	CLEANUP(kallsyms_free) struct kallsyms kallsyms = {};

	kallsyms_read(&kallsyms, path, true);
	return take_symbols(kernel, &kallsyms);
}

static bool try_perf_cache(struct perf_kernel *kernel)
{
	char id[BUILD_ID_TEXT_SIZE];
	AUTO_FREE char *path = NULL;

	if (!kernel->options->perf_cache)
		return false;
	path = xasprintf("%s/[kernel.kallsyms]/%s/kallsyms", kernel->options->perf_cache,
			 build_id_format(&kernel->image->build_id, id));
	return try_kallsyms(kernel, path);
}

static bool try_running_kernel(struct perf_kernel *kernel)
{
	struct kernel_source running = {};

	kernel_image_describe(&running);
	return build_id_matches(&running.build_id, &kernel->image->build_id) &&
	       try_kallsyms(kernel, KALLSYMS_PATH);
}

/* The symbols in code, as kallsyms would list them. Their names are @file's. */
static void list_code_symbols(const struct elf_file *file, struct kallsyms *kallsyms)
{
	Elf_Scn *table = elf_file_find(file, ".symtab");
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!table || !gelf_getshdr(table, &header))
		return;
	for (int i = 0; gelf_getsym(elf_getdata(table, NULL), i, &symbol); i++) {
		const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);

		if (name && symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS)
			vec_push(
				&kallsyms->core,
				(struct kallsyms_entry){ symbol.st_value, name,
							 .binding = GELF_ST_BIND(symbol.st_info) });
	}
}

static bool examine_vmlinux(struct file_query *query, int fd, const char *path,
			    struct build_id *build_id)
{
	struct perf_kernel *kernel = container_of(query, struct vmlinux_query, query)->kernel;
	CLEANUP(elf_file_close_p) struct elf_file *file = NULL;
	CLEANUP(kallsyms_free) struct kallsyms kallsyms = {};
	AUTO_CLOSE int owned = fd;

	if (error_discard(elf_file_open(owned, &file)))
		return false;
	*build_id = file->build_id;
	if (!build_id_matches(build_id, &query->build_id))
		return false;
	list_code_symbols(file, &kallsyms);
	return take_symbols(kernel, &kallsyms);
}

static bool try_vmlinux(struct perf_kernel *kernel)
{
	const struct finder_options options = { .debug_dirs = kernel->options->debug_dirs,
						.debuginfod = true };
	struct vmlinux_query search = {
		.query = { .kind = FILE_KERNEL,
			   .build_id = kernel->image->build_id,
			   .name = "vmlinux",
			   .kernel_release = kernel->options->kernel_release,
			   .root = -1,
			   .examine = examine_vmlinux },
		.kernel = kernel,
	};
	CLEANUP(finder_destroy_p) struct finder *finder = NULL;

	return !error_discard(finder_create(&options, &finder)) &&
	       finder_search(finder, &search.query);
}

static void symbols_search(struct perf_kernel *kernel)
{
	const struct perf_kernel_image *image = kernel->image;
	char id[BUILD_ID_TEXT_SIZE];

	if (!image->anchor_address)
		writer_warn(
			kernel->writer,
			"the kernel has no names, because perf could not see where it was; record with sudo");
	else if (!image->build_id.size)
		writer_warn(
			kernel->writer,
			"the kernel has no names, because perf left out its build ID; record with --buildid-mmap");
	else if (!try_perf_cache(kernel) && !try_running_kernel(kernel) && !try_vmlinux(kernel))
		writer_warn(
			kernel->writer,
			"the kernel has no names, because nothing here has its build ID %s; give --debug-dir with its vmlinux, or unpack 'perf archive' into ~/.debug",
			build_id_format(&image->build_id, id));
}

static bool core_symbol(struct kernel_source *source, u64 address, struct kernel_symbol *symbol)
{
	struct perf_kernel *kernel = container_of(source, struct perf_kernel, source);

	if (!kernel->searched)
		symbols_search(kernel);
	kernel->searched = true;
	return kallsyms_table_symbol(&kernel->symbols, kernel->shift, address, symbol);
}

static bool module_layout(struct kernel_source *source, u64 load, struct module_layout *layout)
{
	return false;
}

/* Ingest asks this last, so the address is one that stays unknown. */
static bool generated_symbol(struct kernel_source *source, u64 address, u64 time_ns,
			     struct kernel_symbol *symbol)
{
	struct perf_kernel *kernel = container_of(source, struct perf_kernel, source);

	if (kernel->image->has_modules)
		writer_warn(
			kernel->writer,
			"addresses in modules are unknown, because perf.data says neither where their sections are nor when they came and went; record with kprofx-rec");
	return false;
}

void perf_kernel_init(struct perf_kernel *kernel, const struct perf_kernel_image *image,
		      const struct ingest_options *options, struct writer *writer)
{
	static const struct kernel_source_ops ops = {
		.core_symbol = core_symbol,
		.module_layout = module_layout,
		.generated_symbol = generated_symbol,
	};

	*kernel = (struct perf_kernel){
		.source = { .ops = &ops, .build_id = image->build_id },
		.image = image,
		.options = options,
		.writer = writer,
	};
	/* Where perf finds no end of the text, it maps all that follows, modules included. */
	if (image->anchor_address && image->size < UINT32_MAX / 8) {
		kernel->source.text_start = image->start;
		kernel->source.text_size = image->size;
	}
}

void perf_kernel_free(struct perf_kernel *kernel)
{
	symbol_table_free(&kernel->symbols);
}
