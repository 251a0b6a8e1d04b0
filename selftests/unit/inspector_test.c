// SPDX-License-Identifier: GPL-2.0
/* The inspector, mostly on this very program: the dynamic linker knows where its functions are. */
#include <dirent.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/wait.h>

#include "base/file.h"
#include "ingest/ingest.h"
#include "ingest/inspector.h"
#include "ktap.h"

#define AUTO_INSPECTOR CLEANUP(inspector_destroy_p) struct inspector *
#define AUTO_FILE CLEANUP(inspector_close_p) struct inspected_file *

static const u32 landmark_line = __LINE__ + 1;
static __attribute__((noinline)) int landmark(int value)
{
	return value * 3;
}

static int first_object_bias(struct dl_phdr_info *info, size_t size, void *bias)
{
	*(u64 *)bias = info->dlpi_addr;
	return 1;
}

static u64 landmark_address(void)
{
	u64 bias = 0;

	dl_iterate_phdr(first_object_bias, &bias);
	return (uintptr_t)landmark - bias;
}

static struct inspector *create(void)
{
	struct inspector *inspector = NULL;

	if (!CHECK_OK(inspector_create(&(struct ingest_options){}, &inspector)))
		exit(EXIT_FAILURE);
	return inspector;
}

static struct inspected_file *open_self(struct inspector *inspector)
{
	struct inspected_file *file = NULL;

	if (!CHECK_OK(inspector_open(inspector, open("/proc/self/exe", O_RDONLY), &file)))
		exit(EXIT_FAILURE);
	return file;
}

static const char *landmark_name(struct inspected_file *file)
{
	const struct table_symbol *symbol = inspector_symbol(file, landmark_address());

	return symbol ? symbol->name : NULL;
}

/* The child that was started last, or 0. */
static pid_t child_pid(void)
{
	AUTO_FREE char *children = file_read_line("/proc/self/task/%d/children", getpid());
	char *rest = children;
	pid_t last = 0, next;

	while (rest && (next = strtol(rest, &rest, 10)))
		last = next;
	return last;
}

static void answers_about_a_program(void)
{
	AUTO_INSPECTOR inspector = create();
	AUTO_FILE file = open_self(inspector);
	CLEANUP(vec_free) struct line_runs runs = {};
	struct table_symbol *symbol = inspector_symbol(file, landmark_address());
	const struct rule *rule = inspector_frame_rule(file, landmark_address());

	REQUIRE(CHECK(symbol));
	CHECK_STR(symbol->name, "landmark");
	CHECK_STR(symbol->file, "inspector_test.c");
	CHECK_EQ(symbol->address, landmark_address());
	CHECK(inspector_symbol(file, symbol->address + symbol->size - 1) == symbol);
	CHECK(inspector_symbol(file, symbol->address + symbol->size) != symbol);
	CHECK(inspector_next_symbol(file, symbol->address, ~0U) == symbol);
	CHECK(!inspector_symbol(file, 0) && !inspector_symbol(file, ~0ULL));
	CHECK(rule && range_contains(rule->start, rule->size, symbol->address));
	CHECK(!inspector_frame_rule(file, 0));

	inspector_lines(file, symbol->address, symbol->size, &runs);
	REQUIRE(CHECK(runs.len && runs.at[0].frame));
	CHECK_STR(runs.at[0].frame->function, "landmark");
	CHECK(range_contains(landmark_line, 4, runs.at[0].frame->line));
}

static void has_no_child_until_it_is_asked(void)
{
	struct inspector *inspector = create();

	CHECK_EQ(child_pid(), 0);
	inspector_close(open_self(inspector));
	CHECK(child_pid());
	inspector_destroy(inspector);
	CHECK_EQ(child_pid(), 0);
}

static void check_child_file_has(const char *name, const char *words)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/%s", child_pid(), name);
	AUTO_BUFFER content = {};

	if (CHECK_OK(file_read(path, 1 << 16, &content)))
		CHECK_THAT(strstr((char *)content.at, words), "no \"%s\" in %s", words, path);
}

static void child_has_no_privilege(void)
{
	AUTO_CLOSE int inheritable = fcntl(STDOUT_FILENO, F_DUPFD, 200);
	AUTO_INSPECTOR inspector = create();
	AUTO_FILE file = open_self(inspector);
	AUTO_FREE char *fds = xasprintf("/proc/%d/fd", child_pid());
	struct dirent **entries;
	int count;

	check_child_file_has("status", "CapPrm:\t0000000000000000\nCapEff:\t0000000000000000\n");
	check_child_file_has("status", "NoNewPrivs:\t1\n");
	check_child_file_has("limits", "Max processes             0  ");
	check_child_file_has("limits", "Max file size             0  ");
	CHECK(getsid(child_pid()) != getsid(0));
	if (geteuid())
		return;
	check_child_file_has("status", "Uid:\t65534\t65534\t65534\t65534\n");
	check_child_file_has("status", "Gid:\t65534\t65534\t65534\t65534\n");
	count = scandir(fds, &entries, NULL, NULL);
	CHECK_EQ(count, 2 + 4); /* the dots; three times /dev/null and the socket */
	for (int i = 0; i < count; i++)
		free(entries[i]);
	if (count >= 0)
		free(entries);
}

static void a_killed_child_is_replaced(void)
{
	AUTO_INSPECTOR inspector = create();
	AUTO_FILE file = open_self(inspector);
	pid_t first = child_pid();

	REQUIRE(CHECK(first));
	kill(first, SIGKILL);
	CHECK_STR(landmark_name(file), "landmark");
	CHECK(child_pid() != first);
}

static void a_stall_costs_one_file(void)
{
	AUTO_INSPECTOR inspector = create();
	AUTO_FILE stalled = open_self(inspector);
	AUTO_FILE other = open_self(inspector);
	pid_t first = child_pid();

	REQUIRE(CHECK(first));
	kill(first, SIGSTOP);
	waitid(P_PID, first, &(siginfo_t){}, WSTOPPED);
	CHECK_STR(landmark_name(stalled), NULL);
	CHECK_STR(landmark_name(other), "landmark");
	CHECK_STR(landmark_name(stalled), NULL);
}

static void a_rewritten_file_gives_no_names(void)
{
	AUTO_INSPECTOR inspector = create();
	AUTO_CLOSE int fd = open(getenv("TMPDIR") ?: "/tmp", O_TMPFILE | O_RDWR, 0600);
	AUTO_BUFFER image = {};
	AUTO_FILE file = NULL;

	REQUIRE(CHECK_OK(file_read("/proc/self/exe", SIZE_MAX, &image)));
	REQUIRE(CHECK_OK(file_write_all(fd, image.at, image.len)));
	futimens(fd, (struct timespec[2]){ { 1 }, { 1 } });
	REQUIRE(CHECK_OK(inspector_open(inspector, dup(fd), &file)));
	CHECK_EQ(pwrite(fd, image.at, 1, 0), 1);
	CHECK_STR(landmark_name(file), NULL);
}

static void refuses_what_is_not_elf(void)
{
	AUTO_INSPECTOR inspector = create();
	struct inspected_file *file;

	CHECK_FAILS(inspector_open_bytes(inspector, "", 0, &file), "not an ELF file");
	CHECK_FAILS(inspector_open_bytes(inspector, "#!/bin/sh\n", 10, &file), "not an ELF file");
	CHECK_FAILS(inspector_open_bytes(inspector, "!<arch>\n", 8, &file), "not an ELF file");
	CHECK_FAILS(inspector_open_bytes(inspector, "\x28\xb5\x2f\xfd..", 6, &file), "damaged");
	CHECK_FAILS(inspector_open(inspector, open("/dev/null", O_RDONLY), &file), "not a regular");
}

/* Returns how many addresses had a name. */
static size_t ask_everything(struct inspected_file *file)
{
	size_t named = 0;

	for (u64 address = 0; address < 0x2000; address += 0x40) {
		const struct table_symbol *symbol = inspector_symbol(file, address);
		const struct rule *rule = inspector_frame_rule(file, address);

		CHECK(!symbol || range_contains(symbol->address, symbol->size, address));
		CHECK(!rule || range_contains(rule->start, rule->size, address));
		named += symbol != NULL;
	}
	return named;
}

static void damaged_files_harm_no_others(void)
{
	const ElfW(Ehdr) *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);
	AUTO_INSPECTOR inspector = create();
	AUTO_FILE healthy = open_self(inspector);
	size_t size, named = 0;

	if (!vdso)
		SKIP("there is no vDSO");
	size = vdso->e_shoff + (size_t)vdso->e_shnum * vdso->e_shentsize;
	for (int round = 0; round < 150; round++) {
		AUTO_FREE u8 *image = xmemdup(vdso, size);
		AUTO_FILE file = NULL;

		for (int i = 0; i < round; i++)
			image[ktap_random(size)] = ktap_random(256);
		if (!error_discard(inspector_open_bytes(inspector, image, size, &file)))
			named += ask_everything(file);
		CHECK(round || named);
	}
	CHECK_STR(landmark_name(healthy), "landmark");
}

int main(void)
{
	return KTAP_RUN(
		KTAP_TEST(answers_about_a_program), KTAP_TEST(has_no_child_until_it_is_asked),
		KTAP_TEST(child_has_no_privilege), KTAP_TEST(a_killed_child_is_replaced),
		KTAP_TEST(a_rewritten_file_gives_no_names), KTAP_TEST(refuses_what_is_not_elf),
		KTAP_TEST(damaged_files_harm_no_others), KTAP_TEST(a_stall_costs_one_file));
}
