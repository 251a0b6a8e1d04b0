// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "base/parse.h"
#include "base/text.h"
#include "lib/ktap.h"

static void map_agrees_with_an_array(void)
{
	CLEANUP(map_free) struct map map = {};
	u64 model[300] = {};

	for (int step = 0; step < 50000; step++) {
		size_t index = ktap_random(ARRAY_SIZE(model)), present = 0;
		u64 key = (u64)index << 56 | index >> 8;

		REQUIRE(CHECK_EQ(map_get(&map, key), model[index]));
		model[index] = ktap_random(2) ? step + 1 : 0;
		if (model[index])
			map_insert(&map, key)->value = model[index];
		else
			map_remove(&map, key);
		array_for_each(value, model)
			present += *value != 0;
		REQUIRE(CHECK_EQ(map.len, present));
	}
}

static void strings_with_one_checksum_stay_apart(void)
{
	CLEANUP(intern_free) struct intern intern = {};

	/* These two have the same CRC-32. */
	CHECK_EQ(intern_string(&intern, "plumless"), 1);
	CHECK_EQ(intern_string(&intern, "buckeroo"), 2);
	CHECK_EQ(intern_string(&intern, ""), 3);
	CHECK_EQ(intern_string(&intern, "buckeroo"), 2);
	CHECK_STR(intern_data(&intern, 1), "plumless");
}

#define PARSED(call)            \
	({                      \
		u64 value = 0;  \
		CHECK_OK(call); \
		value;          \
	})

static void numbers_as_people_type_them(void)
{
	static const char *const four_thousand[] = {
		"4000",	  " 4000\r\n", "4k",  "4K",    "4 kHz",
		"4000Hz", "0xfa0",     "4e3", "04000", "0.004M"
	};
	static const char *const refused[] = { "",	"-1",  "4,000", "4.000", "1.5",
					       "4 000", "inf", "nan",	"4x",	 "1e30" };
	u64 unused;

	array_for_each(text, four_thousand)
		CHECK_THAT(PARSED(parse_count(*text, &value)) == 4000, "'%s'", *text);
	array_for_each(text, refused)
		CHECK_FAILS(parse_count(*text, &unused), *text);
	CHECK_EQ(PARSED(parse_count("9007199254740993", &value)), 9007199254740993ULL);
	CHECK_EQ(PARSED(parse_size("8", 4096, &value)), 32768);
	CHECK_EQ(PARSED(parse_size("1.5MiB", 4096, &value)), 1572864);
	CHECK_EQ(PARSED(parse_size("4096B", 4096, &value)), 4096);
	CHECK_EQ(PARSED(parse_duration(".1", &value)), 100000000);
	CHECK_EQ(PARSED(parse_duration("250 ms", &value)), 250000000);
	CHECK_EQ(PARSED(parse_duration("2min", &value)), 120000000000);
	CHECK_FAILS(parse_duration("0,5", &unused), "like 10, 0.5");
}

static void lists_as_people_type_them(void)
{
	static const char *const forms[] = { "0,2-3", "3,2,0", "0, 2 - 3", "0 2 3\n", "0,2-3,3," };
	static const u32 expected[] = { 0, 2, 3 };
	CLEANUP(vec_free) struct number_list list = {};

	array_for_each(text, forms) {
		list.len = 0;
		CHECK_OK(parse_number_list(*text, 3, &list));
		CHECK_THAT(list.len == 3 && !memcmp(list.at, expected, sizeof(expected)), "'%s'",
			   *text);
	}
	CHECK_FAILS(parse_number_list("3-1", 9, &list), "not a list");
	CHECK_FAILS(parse_number_list("", 9, &list), "not a list");
	CHECK_FAILS(parse_number_list("0-99999999999", 9, &list), "beyond 9");
}

static void text_stays_text(void)
{
	static const char *const cases[][2] = {
		{ "kworker/0:1", "kworker/0:1" },
		{ "gr\xc3\xbc\xc3\x9f \xf0\x9f\x90\xa7", "gr\xc3\xbc\xc3\x9f \xf0\x9f\x90\xa7" },
		{ "a\033[2J\n", "a\\x1b[2J\\x0a" },
		{ "\xc2\x9b", "\\xc2\\x9b" }, /* the one-character CSI */
		{ "cut\xe2\x82", "cut\\xe2\\x82" },
		{ "\xc0\xaf\xff", "\\xc0\\xaf\\xff" },
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" }, /* a surrogate */
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_BUFFER plain = {};

		text_escape(&plain, cases[i][0]);
		CHECK_STR((char *)plain.at, cases[i][1]);
	}
}

static void commands_are_quoted_for_a_shell(void)
{
	char sh[] = "sh", option[] = "-c", script[] = "echo 'a b'", empty[] = "";
	AUTO_FREE char *line = text_quote_command((char *[]){ sh, option, script, empty, NULL });

	CHECK_STR(line, "sh -c 'echo '\\''a b'\\''' ''");
}

int main(void)
{
	return KTAP_RUN(KTAP_TEST(map_agrees_with_an_array),
			KTAP_TEST(strings_with_one_checksum_stay_apart),
			KTAP_TEST(numbers_as_people_type_them),
			KTAP_TEST(lists_as_people_type_them), KTAP_TEST(text_stays_text),
			KTAP_TEST(commands_are_quoted_for_a_shell));
}
