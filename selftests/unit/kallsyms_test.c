// SPDX-License-Identifier: GPL-2.0
/* kallsyms in any order or without addresses, and what it proves of a module's extent. */
#include <sys/mman.h>

#include "base/file.h"
#include "ktap.h"
#include "record/sysfs_module.h"

#define AUTO_KALLSYMS CLEANUP(kallsyms_free) struct kallsyms

static struct kallsyms kallsyms_of(const char *text)
{
	AUTO_CLOSE int fd = memfd_create("kallsyms", MFD_CLOEXEC);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	struct kallsyms kallsyms = {};

	CHECK_OK(file_write_all(fd, text, strlen(text)));
	kallsyms_read(&kallsyms, path, true);
	return kallsyms;
}

static const char *name_at(const struct symbol_table *table, u64 address)
{
	static struct kernel_symbol symbol;

	return kallsyms_table_symbol(table, 0x100000, address + 0x100000, &symbol) ? symbol.name :
										     NULL;
}

static void order_does_not_matter(void)
{
	const char *lines[] = {
		"0010 A percpu\n",	 "1000 T _stext\n",	      "1000 t first\n",
		"1100 t __pfx_second\n", "1110 T second\n",	      "1200 T __sched_text_start\n",
		"1200 t __schedule\n",	 "1300 T __sched_text_end\n", "1400 W last\n",
		"1480 t $x\n",		 "1500 D _etext\n",	      "2000 t freed_init\n",
		"3000 D data\n",	 "9000 t in_module\t[m]\n",   "rubbish\n",
	};

	for (int round = 0; round < 50; round++) {
		CLEANUP(symbol_table_free) struct symbol_table table = {};
		AUTO_KALLSYMS kallsyms = {};
		AUTO_BUFFER text = {};

		for (size_t i = ARRAY_SIZE(lines); i; i--) {
			size_t pick = round ? ktap_random(i) : 0;
			const char *line = lines[pick];

			buffer_put(&text, line, strlen(line));
			memmove(lines + pick, lines + pick + 1, (i - pick - 1) * sizeof(*lines));
			lines[i - 1] = line;
		}
		vec_push(&text, '\0');
		kallsyms = kallsyms_of((char *)text.at);
		kallsyms_core_table(&kallsyms, &table);
		CHECK_STR(name_at(&table, 0x0fff), NULL);
		CHECK_STR(name_at(&table, 0x1000), "first");
		CHECK_STR(name_at(&table, 0x1108), NULL);
		CHECK_STR(name_at(&table, 0x11ff), "second");
		CHECK_STR(name_at(&table, 0x1200), "__schedule");
		CHECK_STR(name_at(&table, 0x1300), NULL);
		CHECK_STR(name_at(&table, 0x14ff), "last");
		CHECK_STR(name_at(&table, 0x1500), NULL);
		CHECK_STR(name_at(&table, 0x2000), NULL);
		CHECK_STR(name_at(&table, 0x9000), NULL);
	}
}

static void hidden_addresses_name_nothing(void)
{
	AUTO_KALLSYMS kallsyms =
		kallsyms_of("0000 T _stext\n0000 T one\n0000 T _etext\n0 t f\t[m]\n");
	CLEANUP(symbol_table_free) struct symbol_table table = {};

	kallsyms_core_table(&kallsyms, &table);
	CHECK(!table.symbols.len && !kallsyms.others.len);
}

static void modules_reach_as_far_as_is_sure(void)
{
	static const struct section sections[] = {
		{ ".init.text", 0x100000 },
		{ ".text", 0x200040 },
		{ "custom", 0x230000 },
		{ ".data", 0x900000 },
	};
	const char *listing = "100010 t setup\t[m]\n200040 t one\t[m]\n240000 t two\t[m]\n"
			      "900000 w weak_data\t[m]\n500000 t other\t[n]\n";
	AUTO_KALLSYMS whole = kallsyms_of(listing), skipped = kallsyms_of(strchr(listing, '\n'));
	CLEANUP(sysfs_module_free)
	struct sysfs_module module = { .layout = { "m", .base = 0x200000 } };
	struct module_layout layout = {};

	array_for_each(section, sections)
		vec_push(&module.layout.sections, *section);
	sysfs_module_take_symbols(&module, &skipped, &whole);
	CHECK(!module.has_symbols && !module.symbols.len);
	sysfs_module_take_symbols(&module, &whole, &whole);
	CHECK_EQ(module.symbols.len, 4);

	sysfs_module_layout(&module, &layout);
	if (CHECK_EQ(layout.regions.len, 2)) {
		CHECK_EQ(layout.regions.at[0].address, 0x200000);
		CHECK_EQ(layout.regions.at[0].size, 0x40000 + getpagesize());
		CHECK_EQ(layout.regions.at[1].address, 0x100000);
		CHECK_EQ(layout.regions.at[1].size, getpagesize());
		CHECK_EQ(layout.regions.at[1].flags, SECTION_CODE | SECTION_INIT);
	}
	vec_free(&layout.regions);
	vec_free(&layout.sections);
	arena_free(&layout.names);
}

int main(void)
{
	return KTAP_RUN(KTAP_TEST(order_does_not_matter), KTAP_TEST(hidden_addresses_name_nothing),
			KTAP_TEST(modules_reach_as_far_as_is_sure));
}
