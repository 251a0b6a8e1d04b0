// SPDX-License-Identifier: GPL-2.0
/* A perf.data's kernel is named from a vmlinux with its build ID. This program plays that part. */
#include <fcntl.h>
#include <sys/mman.h>

#include "base/file.h"
#include "ktap.h"
#include "record/perf_kernel.h"
#include "symbols/elf_file.h"

#define RAN_AT 0xffffffffa7000000

/* The anchor, _stext, comes 16 bytes before a function of 32. */
asm(".pushsection .text; .balign 16; _stext: .skip 16; kernel_work: .skip 32; _etext: .popsection");

static const char *name_at(const struct build_id *id, u64 address)
{
	static struct kernel_symbol symbol;
	char directory[] = "/tmp/kprofx-vmlinux-XXXXXX";
	char *const debug_dirs[] = { mkdtemp(directory), NULL };
	AUTO_FREE char *link = xasprintf("%s/vmlinux", directory);
	AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
	AUTO_CLOSE int capture = memfd_create("capture", MFD_CLOEXEC);
	CLEANUP(writer_destroy_p) struct writer *writer = writer_create(capture);
	const struct perf_kernel_image image = { *id, .anchor = "_stext",
						 .anchor_address = RAN_AT };
	const struct ingest_options options = { .debug_dirs = debug_dirs };
	CLEANUP(perf_kernel_free) struct perf_kernel kernel;
	bool found;

	CHECK(!symlink(self, link));
	perf_kernel_init(&kernel, &image, &options, writer);
	found = kernel.source.ops->core_symbol(&kernel.source, address, &symbol);
	unlink(link);
	rmdir(directory);
	return found ? symbol.name : NULL;
}

static void only_the_same_build_gives_names(void)
{
	AUTO_CLOSE int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	CLEANUP(elf_file_close_p) struct elf_file *self = NULL;
	struct build_id id;

	REQUIRE(CHECK_OK(elf_file_open(fd, &self)));
	id = self->build_id;
	CHECK_STR(name_at(&id, RAN_AT + 15), NULL);
	CHECK_STR(name_at(&id, RAN_AT + 16), "kernel_work");
	CHECK_STR(name_at(&id, RAN_AT + 47), "kernel_work");
	CHECK_STR(name_at(&id, RAN_AT + 48), NULL);
	id.bytes[0] ^= 1;
	CHECK_STR(name_at(&id, RAN_AT + 16), NULL);
}

int main(void)
{
	unsetenv("DEBUGINFOD_URLS");
	return KTAP_RUN(KTAP_TEST(only_the_same_build_gives_names));
}
