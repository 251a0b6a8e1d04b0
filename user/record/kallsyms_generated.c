// SPDX-License-Identifier: GPL-2.0
#include "record/kallsyms_generated.h"

#include <elf.h>
#include <linux/bpf.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/map.h"
#include "base/text.h"

#define BPF_FUNCTIONS_MAX 512 /* twice the verifier's limit on subprograms */

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return syscall(SYS_bpf, command, attr, sizeof(*attr));
}

static void add_program_sizes(u32 id, struct map *sizes)
{
	u64 addresses[BPF_FUNCTIONS_MAX] = {};
	u32 lengths[BPF_FUNCTIONS_MAX] = {};
	struct bpf_prog_info info;
	union bpf_attr attr;
	AUTO_CLOSE int fd = -1;

	/* The kernel wants zeroes in all that a command does not use, padding included. */
	memset(&attr, 0, sizeof(attr));
	memset(&info, 0, sizeof(info));
	attr.prog_id = id;
	fd = bpf(BPF_PROG_GET_FD_BY_ID, &attr);
	if (fd < 0)
		return;
	info.nr_jited_ksyms = info.nr_jited_func_lens = BPF_FUNCTIONS_MAX;
	info.jited_ksyms = (uintptr_t)addresses;
	info.jited_func_lens = (uintptr_t)lengths;
	attr.info.bpf_fd = fd;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	if (bpf(BPF_OBJ_GET_INFO_BY_FD, &attr))
		return;
	for (size_t i = 0; i < BPF_FUNCTIONS_MAX && lengths[i]; i++)
		map_insert(sizes, addresses[i])->value = lengths[i];
}

static struct map bpf_function_sizes(void)
{
	struct map sizes = {};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	for (; !bpf(BPF_PROG_GET_NEXT_ID, &attr); attr.start_id = attr.next_id)
		add_program_sizes(attr.next_id, &sizes);
	return sizes;
}

void generated_listing_fill(struct generated_listing *listing, const struct kallsyms *kallsyms,
			    u64 read_ns)
{
	CLEANUP(map_free) struct map bpf_sizes = bpf_function_sizes();

	symbol_table_free(&listing->table);
	listing->read_ns = read_ns;
	vec_for_each(entry, &kallsyms->others) {
		struct table_symbol symbol = { .address = entry->address,
					       .name = entry->name,
					       .type = STT_FUNC };

		/* ftrace and kprobes take whole pages. BPF trampolines share theirs, and stay out. */
		if (!strcmp(entry->owner, "bpf"))
			symbol.size = map_get(&bpf_sizes, entry->address);
		else if (text_has_prefix(entry->owner, "__builtin__"))
			symbol.size = getpagesize() - entry->address % getpagesize();
		if (symbol.size)
			symbol_table_add(&listing->table, &symbol);
	}
	symbol_table_seal(&listing->table);
}

bool generated_listing_find(struct generated_listing *listing, struct sideband *sideband,
			    u64 now_ns, u64 address, u64 time_ns, struct kernel_symbol *symbol)
{
	u64 since_ns = sideband_generated_since(sideband);
	struct kernel_symbol seen;
	bool is_listed;

	if (time_ns < since_ns)
		return false;
	if (listing->read_ns < since_ns) {
		CLEANUP(kallsyms_free) struct kallsyms kallsyms = {};

		kallsyms_read(&kallsyms, KALLSYMS_PATH, false);
		generated_listing_fill(listing, &kallsyms, now_ns);
	}
	is_listed = kallsyms_table_symbol(&listing->table, 0, address, &seen);
	return sideband_generated_symbol(sideband, address, time_ns, is_listed ? &seen : NULL,
					 listing->read_ns, symbol);
}
