// SPDX-License-Identifier: GPL-2.0
/* Layouts against sysfs, /proc/modules and /proc/kallsyms, at every stage of a module's life. */
#include <dirent.h>
#include <elf.h>
#include <linux/bpf.h>
#include <sys/syscall.h>

#include "harness.h"
#include "ktap.h"

#define STAGES "kpx_stages"
#define BPF_JIT "/proc/sys/net/core/bpf_jit_"
#define KEEP_LIMIT "/sys/module/kprofx/parameters/keep_limit"
#define QUEUE_LIMIT "/sys/module/kprofx/parameters/queue_limit"
#define DESCRIPTION CLEANUP(netlink_description_free) struct netlink_description

static const struct netlink_start layouts_only;

struct kallsym {
	u64 address;
	char type;
	const char *name, *module;
};

static VEC(struct kallsym) kallsyms;

/* Its text stays for the names to point into. */
static void read_kallsyms(void)
{
	static struct buffer text;
	char *rest, *line;

	must(file_read("/proc/kallsyms", 1 << 28, &text));
	for (rest = (char *)text.at; *(line = strsep(&rest, "\n"));) {
		struct kallsym symbol = { .address = strtoull(strsep(&line, " "), NULL, 16) };

		symbol.type = *strsep(&line, " ");
		symbol.name = strsep(&line, "\t");
		symbol.module = line ? strtok(line, "[]") : "";
		if ((symbol.type | 0x20) == 't')
			vec_push(&kallsyms, symbol);
	}
}

static const struct kprofx_entry *entry_named(const struct buffer *entries, const char *name)
{
	netlink_entry_for_each(entry, entries) {
		if (!strcmp(entry->name, name))
			return entry;
	}
	return NULL;
}

static bool has_region(const struct kprofx_load *load, u64 address, u32 flags)
{
	for (u32 i = 0; i < load->nr_regions; i++) {
		if (range_contains(load->regions[i].address, load->regions[i].size, address))
			return load->regions[i].flags == flags;
	}
	return false;
}

static void check_against_sysfs(struct session *session, const struct kprofx_load *load)
{
	AUTO_FREE char *notes_path =
		xasprintf("/sys/module/%s/notes/.note.gnu.build-id", load->name);
	AUTO_FREE char *path = xasprintf("/sys/module/%s/sections", load->name);
	DESCRIPTION description = {};
	AUTO_BUFFER notes = {};
	struct build_id id;
	size_t count = 0;
	DIR *dir;

	REQUIRE(CHECK_OK(netlink_describe(session->client, load->id, &description)));
	CHECK(!(description.load.flags & KPROFX_LOAD_PARTIAL));
	netlink_entry_for_each(section, &description.sections) {
		AUTO_FREE char *truth = file_read_line("%s/%s", path, section->name);

		if (section->flags & KPROFX_MEM_LOADER) {
			CHECK(has_region(load, section->address + section->size - 1,
					 KPROFX_MEM_TEXT));
			continue;
		}
		CHECK_THAT(truth && strtoull(truth, NULL, 16) == section->address,
			   "%s %s is not at %llx", load->name, section->name, section->address);
		if (!strcmp(section->name, ".text"))
			CHECK_EQ(section->flags, KPROFX_MEM_TEXT);
		if (!strcmp(section->name, ".init.text"))
			CHECK(section->flags & KPROFX_MEM_INIT);
		count++;
	}
	dir = opendir(path);
	REQUIRE(CHECK(dir));
	for (const struct dirent *file; (file = readdir(dir));)
		count -= file->d_type == DT_REG;
	closedir(dir);
	CHECK_EQ(count, 0);

	must(file_read(notes_path, 4096, &notes));
	id = build_id_from_notes(notes.at, notes.len);
	CHECK(build_id_matches(&id, &description.build_id));
}

/* Both lists are in symbol table order. kallsyms hides some noise, and has some without text. */
static size_t check_against_kallsyms(struct session *session, const struct kprofx_load *load)
{
	AUTO_BUFFER symbols = {};
	size_t at = 0, count = 0;

	must(netlink_symbols(session->client, load->id, &symbols));
	vec_for_each(truth, &kallsyms) {
		const struct kprofx_entry *entry = NULL;

		if (!*truth->module || strcmp(truth->module, load->name) != 0 ||
		    !strncmp(truth->name, ".L", 2) ||
		    !has_region(load, truth->address, KPROFX_MEM_TEXT))
			continue;
		for (; at < symbols.len && (!entry || strcmp(entry->name, truth->name) != 0);
		     at += entry->length)
			entry = (const void *)(symbols.at + at);
		if (!CHECK_THAT(entry && entry->address == truth->address, "%s lacks %s",
				load->name, truth->name))
			break;
		count++;
	}
	return count;
}

static void present_modules_match_the_kernel(void)
{
	SESSION session = session_start(&layouts_only);
	CLEANUP(fclose_p) FILE *modules = fopen("/proc/modules", "re");
	size_t count = 0, symbols = 0;
	char name[64];
	u64 base;

	session_read(&session);
	while (fscanf(modules, "%63s %*u %*s %*s %*s %llx%*[^\n]", name, &base) == 2) {
		const struct kprofx_layout_event *event =
			session_event(&session, name, KPROFX_LAYOUT_PRESENT);

		REQUIRE(CHECK_THAT(event, "%s is missing", name));
		CHECK_EQ(event->load.base, base);
		check_against_sysfs(&session, &event->load);
		symbols += check_against_kallsyms(&session, &event->load);
		count++;
	}
	CHECK_EQ(session.layouts.len, count);
	ktap_note("%zu modules, %zu symbols", count, symbols);
	CHECK(symbols > 50);
}

static void lookup_matches_kallsyms(void)
{
	SESSION session = session_open();
	struct netlink_symbol found;
	size_t checked = 0;

	vec_for_each(truth, &kallsyms) {
		if (strcmp(truth->name, "vfs_write") != 0 && strcmp(truth->name, "schedule") != 0 &&
		    strcmp(truth->name, "sample_overflow") != 0)
			continue;
		must(netlink_lookup(session.client, truth->address + 6, &found));
		CHECK_STR(found.name, truth->name);
		CHECK_EQ(found.address, truth->address);
		CHECK_EQ(found.owner, *truth->module ? KPROFX_OWNER_MODULE : KPROFX_OWNER_KERNEL);
		if (!*truth->module)
			CHECK_EQ(found.size, truth[1].address - truth->address);
		checked++;
	}
	CHECK_EQ(checked, 3);
	must(netlink_lookup(session.client, 1ULL << 62, &found));
	CHECK_EQ(found.owner, KPROFX_OWNER_NONE);
}

static void check_bpf_lookup(void)
{
	struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV },
				   { .code = BPF_JMP | BPF_EXIT } };
	union bpf_attr load = {}, query = {};
	SESSION session = session_open();
	struct bpf_prog_info info = {};
	struct netlink_symbol found;
	AUTO_CLOSE int fd = -1;
	u64 address = 0;

	load.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	load.insns = (uintptr_t)code;
	load.insn_cnt = ARRAY_SIZE(code);
	load.license = (uintptr_t) "GPL";
	fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	info.jited_ksyms = (uintptr_t)&address;
	info.nr_jited_ksyms = 1;
	query.info.bpf_fd = fd;
	query.info.info = (uintptr_t)&info;
	query.info.info_len = sizeof(info);
	REQUIRE(CHECK(!syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &query, sizeof(query))));

	must(netlink_lookup(session.client, address + 4, &found));
	CHECK_EQ(found.owner, KPROFX_OWNER_GENERATED);
	CHECK(!strncmp(found.name, "bpf_prog_", 9));
}

static void lookup_knows_generated_text(void)
{
	AUTO_FREE char *enable = file_read_line(BPF_JIT "enable");
	AUTO_FREE char *named = file_read_line(BPF_JIT "kallsyms");

	if (!enable || !named)
		SKIP("no BPF JIT");
	write_text("1", BPF_JIT "enable");
	write_text("1", BPF_JIT "kallsyms");
	check_bpf_lookup();
	write_text(enable, BPF_JIT "enable");
	write_text(named, BPF_JIT "kallsyms");
}

static bool at_stage(const char *stage)
{
	AUTO_FREE char *now = file_read_line("/sys/module/" STAGES "/parameters/stage");

	return now && !strcmp(now, stage);
}

static void wait_for_stage(const char *stage)
{
	until(at_stage(stage))
		usleep(2000);
}

static void release(pid_t child)
{
	write_text("0", "/sys/module/" STAGES "/parameters/hold");
	CHECK_EQ(child_wait(child), 0);
}

static int load_holding_init(void)
{
	return module_load(STAGES, "hold=1");
}

static int load_holding_async(void)
{
	return module_load(STAGES, "hold=2");
}

static int unload_stages(void)
{
	return module_unload(STAGES);
}

static void reload_kprofx(void)
{
	CHECK_EQ(module_unload("kprofx"), 0);
	CHECK_EQ(module_load("kprofx", ""), 0);
}

/* The function must be known with its size, and its code must be there. */
static void check_function(struct session *session, const struct kprofx_load *load,
			   const char *name, u32 flags, struct buffer *code)
{
	AUTO_BUFFER symbols = {};
	const struct kprofx_entry *symbol;

	REQUIRE(CHECK_OK(netlink_symbols(session->client, load->id, &symbols)));
	symbol = entry_named(&symbols, name);
	REQUIRE(CHECK_THAT(symbol && symbol->size, "%s is missing", name));
	CHECK_EQ(symbol->flags, flags);
	CHECK_EQ(symbol->info, ELF64_ST_INFO(STB_LOCAL, STT_FUNC));
	CHECK(has_region(load, symbol->address, flags));
	CHECK_OK(netlink_code(session->client, load->id, symbol->address, symbol->size, code));
	if (flags & KPROFX_MEM_INIT)
		CHECK(entry_named(&symbols, STAGES ".c"));
}

static void check_init_function(struct session *session, const struct kprofx_load *load,
				const char *name)
{
	AUTO_BUFFER code = {};

	check_function(session, load, name, KPROFX_MEM_TEXT | KPROFX_MEM_INIT, &code);
}

static void copies_last_until_acknowledged(void)
{
	SESSION session = session_start(&layouts_only);
	AUTO_BUFFER before = {}, after = {};
	DESCRIPTION live = {}, gone = {};
	u64 began = now_ns(), first;
	struct kprofx_load load;
	pid_t child;

	session_read(&session);
	first = session.layouts.len;
	child = child_start(load_holding_init);
	wait_for_stage("1");
	session_read(&session);
	REQUIRE(CHECK_EQ(session.layouts.len, first + 1));
	load = session.layouts.at[first].load;
	check_against_sysfs(&session, &load);
	check_function(&session, &load, "kpx_stages_init", KPROFX_MEM_TEXT | KPROFX_MEM_INIT,
		       &before);
	must(netlink_describe(session.client, load.id, &live));
	release(child);
	CHECK_EQ(unload_stages(), 0);

	session_read(&session);
	REQUIRE(CHECK_EQ(session.layouts.len, first + 4));
	for (u32 i = 0; i < 4; i++) {
		const struct kprofx_layout_event *event = &session.layouts.at[first + i];

		CHECK_EQ(event->type, KPROFX_LAYOUT_COMING + i);
		CHECK_EQ(event->load.id, load.id);
		CHECK_EQ(event->load.flags, i ? 0 : KPROFX_LOAD_IN_INIT);
		CHECK(event->time > began && event->time < now_ns());
	}
	CHECK_EQ(session.layouts.at[first].pid, child);
	CHECK_EQ(session.layouts.at[first + 3].pid, getpid());

	must(netlink_ack(session.client, first + 3));
	must(netlink_describe(session.client, load.id, &gone));
	CHECK(build_id_matches(&live.build_id, &gone.build_id));
	CHECK(live.sections.len == gone.sections.len &&
	      !memcmp(live.sections.at, gone.sections.at, live.sections.len));
	check_function(&session, &load, "kpx_stages_init", KPROFX_MEM_TEXT | KPROFX_MEM_INIT,
		       &after);
	CHECK(before.len && before.len == after.len && !memcmp(before.at, after.at, after.len));
	check_function(&session, &load, "kpx_stages_pass", KPROFX_MEM_TEXT, &after);

	CHECK_FAILS(netlink_ack(session.client, first + 5), "not been read");
	must(netlink_ack(session.client, first + 4));
	CHECK_FAILS(netlink_symbols(session.client, load.id, &after), "no such load");
}

static void failed_init_is_kept(void)
{
	SESSION session = session_start(&layouts_only);
	const struct kprofx_layout_event *going;

	CHECK_EQ(module_load(STAGES, "fail=1"), EDOM);
	session_read(&session);
	going = session_event(&session, STAGES, KPROFX_LAYOUT_GOING);
	REQUIRE(CHECK(going && !session_event(&session, STAGES, KPROFX_LAYOUT_LIVE)));
	CHECK_EQ(going->load.flags, KPROFX_LOAD_IN_INIT);
	check_init_function(&session, &going->load, "kpx_stages_init");

	/* This one fails before it has section attributes. */
	CHECK_EQ(module_load(STAGES, "fail=maybe"), EINVAL);
	session_read(&session);
	going = vec_last(&session.layouts);
	CHECK_EQ(going->type, KPROFX_LAYOUT_GOING);
	check_init_function(&session, &going->load, "kpx_stages_init");
}

static void init_older_than_kprofx_is_found(void)
{
	pid_t child = child_start(load_holding_init);
	const struct kprofx_layout_event *event;
	SESSION session = {};

	wait_for_stage("1");
	reload_kprofx();
	session = session_start(&layouts_only);
	session_read(&session);
	event = session_event(&session, STAGES, KPROFX_LAYOUT_PRESENT);
	if (CHECK(event)) {
		CHECK_EQ(event->load.flags, KPROFX_LOAD_IN_INIT);
		check_against_sysfs(&session, &event->load);
		check_init_function(&session, &event->load, "kpx_stages_init");
	}
	release(child);
	session_read(&session);
	CHECK(session_event(&session, STAGES, KPROFX_LAYOUT_INIT_GONE));
	CHECK_EQ(unload_stages(), 0);
}

static void init_text_lasts_through_async_work(void)
{
	pid_t child = child_start(load_holding_async);
	const struct kprofx_layout_event *present, *gone;
	u64 released, finished;
	SESSION session = {};

	wait_for_stage("2");
	session = session_start(&layouts_only);
	/* A READ would look at init memory, so none is made until the work is over. */
	released = now_ns();
	release(child);
	finished = now_ns();

	session_read(&session);
	present = session_event(&session, STAGES, KPROFX_LAYOUT_PRESENT);
	gone = session_event(&session, STAGES, KPROFX_LAYOUT_INIT_GONE);
	if (CHECK(present && gone)) {
		check_init_function(&session, &present->load, "kpx_stages_async");
		CHECK(gone->time > released && gone->time < finished);
	}
	CHECK_EQ(unload_stages(), 0);
}

static void check_running_exit(bool older_than_kprofx)
{
	const struct kprofx_layout_event *event;
	DESCRIPTION description = {};
	AUTO_BUFFER code = {};
	SESSION session = {};
	pid_t child;

	REQUIRE(CHECK_EQ(module_load(STAGES, "hold=3"), 0));
	child = child_start(unload_stages);
	wait_for_stage("3");
	if (older_than_kprofx)
		reload_kprofx();
	session = session_start(&layouts_only);
	session_read(&session);
	event = session_event(&session, STAGES, KPROFX_LAYOUT_PRESENT);
	if (CHECK(event)) {
		for (u32 i = 0; i < event->load.nr_regions; i++)
			CHECK(!(event->load.regions[i].flags & KPROFX_MEM_INIT));
		check_function(&session, &event->load, "kpx_stages_exit", KPROFX_MEM_TEXT, &code);
		if (!older_than_kprofx)
			check_against_sysfs(&session, &event->load);
	}
	release(child);
	session_read(&session);
	event = session_event(&session, STAGES, KPROFX_LAYOUT_GOING);
	REQUIRE(CHECK(event));
	must(netlink_describe(session.client, event->load.id, &description));
	CHECK(entry_named(&description.sections, ".exit.text"));
}

static void running_exit_is_found(void)
{
	check_running_exit(false);
	check_running_exit(true);
}

static void code_comes_only_from_text(void)
{
	SESSION session = session_start(&layouts_only);
	const struct kprofx_load *load;
	AUTO_BUFFER code = {};

	session_read(&session);
	load = &session_event(&session, "kprofx", KPROFX_LAYOUT_PRESENT)->load;
	for (const struct kprofx_region *region = load->regions;
	     region < load->regions + load->nr_regions; region++) {
		u64 start = region->address, end = start + region->size;

		if (region->flags & KPROFX_MEM_TEXT)
			CHECK_OK(
				netlink_code(session.client, load->id, start, region->size, &code));
		else
			CHECK_FAILS(netlink_code(session.client, load->id, start, 1, &code),
				    "not the");
		CHECK_FAILS(netlink_code(session.client, load->id, end - 1, 2, &code), "not the");
	}
	CHECK_FAILS(netlink_code(session.client, load->id, kallsyms.at[99].address, 1, &code),
		    "not the");
}

static void cap_drops_code_before_symbols(void)
{
	AUTO_FREE char *limit = file_read_line(KEEP_LIMIT);
	SESSION session = session_start(&layouts_only);
	const struct kprofx_load *load;
	AUTO_BUFFER bytes = {};

	/* Less than the page that any text takes. */
	write_text("4000", KEEP_LIMIT);
	CHECK_EQ(module_load(STAGES, "fail=1"), EDOM);
	session_read(&session);
	load = &vec_last(&session.layouts)->load;
	CHECK_FAILS(netlink_code(session.client, load->id, load->base, 1, &bytes), "dropped");
	CHECK_OK(netlink_symbols(session.client, load->id, &bytes));

	write_text("0", KEEP_LIMIT);
	CHECK_EQ(module_load(STAGES, "fail=1"), EDOM);
	CHECK_FAILS(netlink_symbols(session.client, load->id, &bytes), "dropped");
	write_text(limit, KEEP_LIMIT);
}

static void full_queue_gives_a_gap(void)
{
	AUTO_FREE char *limit = file_read_line(QUEUE_LIMIT);
	SESSION session = session_start(&layouts_only);
	size_t present;

	session_read(&session);
	present = session.layouts.len;
	must(netlink_ack(session.client, present));
	write_text("1", QUEUE_LIMIT);
	CHECK_EQ(module_load(STAGES, ""), 0);
	write_text(limit, QUEUE_LIMIT);

	session_read(&session);
	CHECK_EQ(session.layouts.len, present + 2);
	CHECK_EQ(vec_last(&session.layouts)->type, KPROFX_LAYOUT_GAP);
	must(netlink_ack(session.client, session.layouts.len));
	session_read(&session);
	CHECK_EQ(session.batch.layouts.len, present + 1);
	if (CHECK(session_event(&session, STAGES, KPROFX_LAYOUT_PRESENT)))
		CHECK_EQ(session_event(&session, STAGES, KPROFX_LAYOUT_PRESENT)->load.id,
			 session_event(&session, STAGES, KPROFX_LAYOUT_COMING)->load.id);
	CHECK_EQ(unload_stages(), 0);
}

int main(void)
{
	harness_init();
	read_kallsyms();
	return KTAP_RUN(
		KTAP_TEST(present_modules_match_the_kernel), KTAP_TEST(lookup_matches_kallsyms),
		KTAP_TEST(lookup_knows_generated_text), KTAP_TEST(copies_last_until_acknowledged),
		KTAP_TEST(failed_init_is_kept), KTAP_TEST(init_older_than_kprofx_is_found),
		KTAP_TEST(init_text_lasts_through_async_work), KTAP_TEST(running_exit_is_found),
		KTAP_TEST(code_comes_only_from_text), KTAP_TEST(cap_drops_code_before_symbols),
		KTAP_TEST(full_queue_gives_a_gap));
}
