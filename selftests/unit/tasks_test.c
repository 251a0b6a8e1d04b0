// SPDX-License-Identifier: GPL-2.0
/* Orders of task events that a live recording gives only by chance. */
#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/file.h"
#include "capture/reader.h"
#include "ingest/ingest.h"
#include "ingest/user_clock.h"
#include "ktap.h"

/* Above the highest PID that Linux gives out, so that /proc has nothing to say. */
#define PID 5000000
#define TEXT 0x10000000ULL
#define TEXT_SIZE (1 << 27)

static struct {
	int fd;
	struct writer *writer;
	struct ingest *ingest;
	struct batch batch;
	u64 time_ns;
	struct buffer result;
} run;

static void begin(bool live)
{
	static const struct kernel_source_ops no_answers;
	static struct kernel_source kernel = { &no_answers };
	struct ingest_options options = { .arch = arch_host(), .kernel = &kernel, .live = live };
	struct user_clock clock = user_clock_read();

	run.fd = memfd_create("capture", MFD_CLOEXEC);
	run.writer = writer_create(run.fd);
	run.time_ns = user_clock_now(&clock) + 3600 * NSEC_PER_SEC;
	writer_define(run.writer, RECORD_RECORDING, &(struct recording){});
	writer_define(run.writer, RECORD_EVENT, &(struct event){ .name = "test" });
	CHECK_OK(ingest_create(&options, run.writer, &run.ingest));
}

static struct task_input *task(enum input_kind kind, u32 pid, u32 tid, const char *comm)
{
	struct task_input *event = batch_add(&run.batch, kind, ++run.time_ns, sizeof(*event));

	*event = (struct task_input){ pid, tid, PID, PID };
	snprintf(event->comm, sizeof(event->comm), "%s", comm);
	return event;
}

/* At the time of the event before it, as the mappings of a scan are. */
static struct mmap_input *map(u32 pid, u64 start, const char *path)
{
	struct mmap_input *event =
		batch_add(&run.batch, INPUT_MMAP, run.time_ns, sizeof(*event) + strlen(path) + 1);

	*event = (struct mmap_input){ pid, start, TEXT_SIZE };
	memcpy(event->path, path, strlen(path) + 1);
	return event;
}

static void sample(u32 pid, u32 tid, u64 address, u32 flags)
{
	struct sample_input *event =
		batch_add(&run.batch, INPUT_SAMPLE, ++run.time_ns, sizeof(*event) + sizeof(u64));

	*event = (struct sample_input){ 1, 0, 1, pid, tid, flags, .user_depth = 1 };
	event->words[0] = address;
}

static void result_add(const struct capture *capture, const struct sample *taken)
{
	const struct location *at =
		&capture->locations.at[capture->stacks.at[taken->stack].location];
	AUTO_FREE char *word = xasprintf(" %s:%s", capture->threads.at[taken->thread].comm ?: "?",
					 capture->symbols.at[at->symbol].name	      ?:
						 capture->objects.at[at->object].name ?:
											"?");

	buffer_put(&run.result, word, strlen(word));
}

/* "COMM:PLACE" for each sample, where the place is the symbol, or else the object. */
static const char *end(void)
{
	CLEANUP(capture_close_p) struct capture *capture = NULL;
	CLEANUP(vec_free) struct sample_list samples = {};

	ingest_batch(run.ingest, &run.batch, ~0ULL);
	ingest_destroy(run.ingest);
	CHECK_OK(writer_finish(run.writer, run.time_ns));
	writer_destroy(run.writer);
	lseek(run.fd, 0, SEEK_SET);
	if (!CHECK_OK(capture_open(run.fd, "capture", &capture)) ||
	    !CHECK_OK(capture_read_all(capture)))
		return "";
	run.result.len = 0;
	for (size_t chunk = 0; chunk < capture->sample_chunks; chunk++) {
		CHECK_OK(capture_decode_samples(capture, chunk, &samples));
		vec_for_each(taken, &samples)
			result_add(capture, taken);
	}
	buffer_put(&run.result, " ", 2);
	run.result.at[run.result.len - 2] = '\0';
	return (char *)run.result.at + 1;
}

static void start_program(u32 pid, const char *path)
{
	task(INPUT_EXEC, pid, pid, path + 1);
	map(pid, TEXT, path);
}

static void a_child_keeps_what_it_was_born_with(void)
{
	begin(false);
	start_program(PID, "/a");
	task(INPUT_FORK, PID + 1, PID + 1, "");
	task(INPUT_FORK, PID, PID + 2, "");
	map(PID, TEXT, "/b");
	sample(PID + 1, PID + 1, TEXT, SAMPLE_USER);
	sample(PID, PID + 2, TEXT, SAMPLE_USER);
	CHECK_STR(end(), "a:a a:b");
}

static void a_task_is_known_after_its_exit_until_its_id_is_reused(void)
{
	begin(false);
	start_program(PID, "/a");
	start_program(PID + 1, "/b");
	sample(PID + 1, PID + 1, TEXT, SAMPLE_USER);
	task(INPUT_EXIT, PID + 1, PID + 1, "");
	sample(PID + 1, PID + 1, TEXT, 0);
	task(INPUT_FORK, PID + 1, PID + 1, "");
	sample(PID + 1, PID + 1, TEXT, 0);
	CHECK_STR(end(), "b:b b:b a:a");
}

static void nothing_is_known_from_a_gap_to_the_end_of_a_scan(void)
{
	begin(false);
	start_program(PID, "/a");
	batch_add(&run.batch, INPUT_TASK_GAP, ++run.time_ns, 0);
	sample(PID, PID, TEXT, SAMPLE_USER);
	start_program(PID, "/b");
	sample(PID, PID, TEXT, SAMPLE_USER);
	task(INPUT_PROCESS, PID, PID, "")->read_until_ns = run.time_ns + 10;
	map(PID, TEXT, "/c");
	task(INPUT_FORK, PID + 1, PID + 1, "");
	sample(PID, PID, TEXT, SAMPLE_USER);
	run.time_ns += 10;
	sample(PID, PID, TEXT, SAMPLE_USER);
	sample(PID + 1, PID + 1, TEXT, SAMPLE_USER);
	CHECK_STR(end(), "?:? ?:? ?:? ?:c ?:?");
}

static void the_old_address_is_not_looked_up_in_the_new_image(void)
{
	begin(false);
	start_program(PID, "/a");
	sample(PID, PID, TEXT, SAMPLE_USER);
	sample(PID, PID, TEXT, SAMPLE_IN_EXEC);
	start_program(PID, "/b");
	map(PID, TEXT + TEXT_SIZE, "[vdso]");
	sample(PID, PID, TEXT, 0);
	sample(PID, PID, TEXT, SAMPLE_IN_EXEC);
	sample(PID, PID, TEXT + 4, 0);
	sample(PID, PID, TEXT, 0);
	CHECK_STR(end(), "a:a a:a b:? b:? b:b b:b");
}

/* Where main() is in the test's own file. */
static u64 main_offset;
int main(void);

static int find_main(struct dl_phdr_info *self, size_t size, void *unused)
{
	u64 address = (uintptr_t)main - self->dlpi_addr;

	for (const ElfW(Phdr) *at = self->dlpi_phdr; at < self->dlpi_phdr + self->dlpi_phnum; at++)
		if (at->p_type == PT_LOAD && range_contains(at->p_vaddr, at->p_filesz, address))
			main_offset = address - at->p_vaddr + at->p_offset;
	return 1;
}

/* Each @variant is another path to the test's own file. */
static struct mmap_input *map_self(u32 pid, int variant)
{
	AUTO_FREE char *path =
		xasprintf("/proc/self%.*s/exe", variant, (char[128]){ [0 ... 126] = '/' });
	struct mmap_input *event;
	struct stat status;

	task(INPUT_EXEC, pid, pid, "x");
	event = map(pid, TEXT, path);
	CHECK(!stat(path, &status));
	event->device_major = major(status.st_dev);
	event->device_minor = minor(status.st_dev);
	event->inode = status.st_ino;
	return event;
}

static void an_inode_proves_a_file_only_on_this_machine(void)
{
	begin(true);
	map_self(PID, 0)->inode++;
	sample(PID, PID, TEXT + main_offset, SAMPLE_USER);
	map_self(PID, 0)->device_minor++;
	sample(PID, PID, TEXT + main_offset, SAMPLE_USER);
	map_self(PID, 0)->build_id = build_id_from("other", 5);
	sample(PID, PID, TEXT + main_offset, SAMPLE_USER);
	map_self(PID, 0);
	sample(PID, PID, TEXT + main_offset, SAMPLE_USER);
	CHECK_STR(end(), "x:exe x:exe x:exe x:main");

	begin(false);
	map_self(PID, 0);
	sample(PID, PID, TEXT + main_offset, SAMPLE_USER);
	CHECK_STR(end(), "x:exe");
}

static void more_files_than_descriptors_all_have_names(void)
{
	struct rlimit usual;
	const char *result;

	getrlimit(RLIMIT_NOFILE, &usual);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 32, usual.rlim_max });
	begin(true);
	for (int i = 0; i < 40; i++)
		map_self(PID + i, i);
	for (int i = 0; i < 80; i++)
		sample(PID + i % 40, PID + i % 40, TEXT + main_offset + i / 40, SAMPLE_USER);
	result = end();
	setrlimit(RLIMIT_NOFILE, &usual);
	CHECK(!strstr(result, "exe"));
	CHECK_EQ(strlen(result), 80 * strlen("x:main ") - 1);
}

size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static size_t heap_after_processes(u32 first, u32 count)
{
	for (u32 pid = first; pid < first + count; pid++) {
		task(INPUT_FORK, pid, pid, "");
		task(INPUT_FORK, pid, pid + PID, "");
		start_program(pid, "/short");
		sample(pid, pid, TEXT, SAMPLE_USER);
		task(INPUT_EXIT, pid, pid, "");
		map(PID, TEXT, "/again");
		ingest_batch(run.ingest, &run.batch, ~0ULL);
	}
	CHECK_OK(writer_flush(run.writer));
	return __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes() :
							 mallinfo2().uordblks + mallinfo2().hblkhd;
}

static void short_processes_leave_nothing_behind(void)
{
	size_t settled, later;

	begin(false);
	start_program(PID, "/a");
	settled = heap_after_processes(PID + 1, 30000);
	later = heap_after_processes(PID + 30001, 30000);
	CHECK_THAT(later < settled + 100000, "the heap grew from %zu to %zu", settled, later);
	end();
}

int main(void)
{
	dl_iterate_phdr(find_main, NULL);
	return KTAP_RUN(KTAP_TEST(a_child_keeps_what_it_was_born_with),
			KTAP_TEST(a_task_is_known_after_its_exit_until_its_id_is_reused),
			KTAP_TEST(nothing_is_known_from_a_gap_to_the_end_of_a_scan),
			KTAP_TEST(the_old_address_is_not_looked_up_in_the_new_image),
			KTAP_TEST(an_inode_proves_a_file_only_on_this_machine),
			KTAP_TEST(more_files_than_descriptors_all_have_names),
			KTAP_TEST(short_processes_leave_nothing_behind));
}
