// SPDX-License-Identifier: GPL-2.0
#include <elf.h>

#include "lib/ktap.h"
#include "symbols/table.h"

#define SECTION_END 0x200
#define FUNCTION(n, a, s)                                                                         \
	{                                                                                         \
		.name = (n), .address = (a), .size = (s), .type = STT_FUNC, .binding = STB_GLOBAL \
	}
#define STATIC(n, a, s)                                                                          \
	{                                                                                        \
		.name = (n), .address = (a), .size = (s), .type = STT_FUNC, .binding = STB_LOCAL \
	}
#define LABEL(n, a)                         \
	{                                   \
		.name = (n), .address = (a) \
	}

static const struct table_symbol symbols[] = {
	LABEL("$x", 0x10),
	FUNCTION("init_module", 0x10, 0x10),
	STATIC("_driver_init", 0x10, 0x10),
	LABEL(".L12", 0x14),
	LABEL("retry", 0x18),
	FUNCTION("__pfx_work", 0x30, 0x10),
	FUNCTION("work", 0x40, 0x10),
	STATIC("work.localalias", 0x40, 0x10),
	FUNCTION("__work", 0x40, 0x10),
	LABEL("asm_entry", 0x60),
	LABEL("L0\001", 0x64),
	LABEL("$d", 0x68),
	LABEL("__kcfi_typeid_work", 0x6c),
	LABEL("__cfi_outer", 0x70),
	FUNCTION("outer", 0x80, 0x40),
	FUNCTION("inner", 0x90, 0x10),
	FUNCTION("L0cal", 0xc0, 0x10),
	FUNCTION("too_long", 0x1f0, 0x100),
	LABEL("section_end", SECTION_END),
};

static const struct {
	u64 address;
	const char *name;
} expected[] = {
	{ 0x0f, NULL },		  { 0x10, "_driver_init" }, { 0x18, "_driver_init" },
	{ 0x1f, "_driver_init" }, { 0x20, NULL },	    { 0x3f, NULL },
	{ 0x40, "work" },	  { 0x50, NULL },	    { 0x6f, "asm_entry" },
	{ 0x70, NULL },		  { 0x8f, "outer" },	    { 0x90, "inner" },
	{ 0xa0, "outer" },	  { 0xc0, "L0cal" },	    { 0x1ff, "too_long" },
	{ SECTION_END, NULL },
};

static void names_do_not_depend_on_the_order(void)
{
	for (int round = 0; round < 200; round++) {
		CLEANUP(symbol_table_free) struct symbol_table table = {};
		struct table_symbol shuffled[ARRAY_SIZE(symbols)] = {};

		for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
			size_t other = ktap_random(i + 1);

			shuffled[i] = shuffled[other];
			shuffled[other] = symbols[i];
			shuffled[other].limit = SECTION_END;
		}
		array_for_each(symbol, shuffled)
			symbol_table_add(&table, symbol);
		symbol_table_seal(&table);

		array_for_each(want, expected) {
			const struct table_symbol *found = symbol_table_find(&table, want->address);

			REQUIRE(CHECK_STR(found ? found->name : NULL, want->name));
		}
		CHECK(symbol_table_find(&table, 0x40)->size_exact);
		CHECK(!symbol_table_find(&table, 0x60)->size_exact);
		CHECK(!symbol_table_find(&table, 0x1f0)->size_exact);
	}
}

static void a_last_label_without_a_limit_covers_nothing(void)
{
	CLEANUP(symbol_table_free) struct symbol_table table = {};

	symbol_table_add(&table, &(struct table_symbol)LABEL("first", 0x10));
	symbol_table_add(&table, &(struct table_symbol)LABEL("last", 0x20));
	symbol_table_seal(&table);
	CHECK(symbol_table_find(&table, 0x1f));
	CHECK(!symbol_table_find(&table, 0x20));
}

int main(void)
{
	return KTAP_RUN(KTAP_TEST(names_do_not_depend_on_the_order),
			KTAP_TEST(a_last_label_without_a_limit_covers_nothing));
}
