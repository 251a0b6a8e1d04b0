// SPDX-License-Identifier: GPL-2.0
/*
 * A seeded history of modules and BPF programs that fight over a few pages is fed to ingest, with
 * its streams out of step (T1). Each name must be that of the page's owner at the sample's time.
 */
#include <elf.h>
#include <sys/mman.h>

#include "base/file.h"
#include "capture/reader.h"
#include "ingest/ingest.h"
#include "lib/ktap.h"

#define PAGES 12
#define PAGE 0x1000
#define FUNCTION_SIZE 0xf00 /* the rest of a page is padding */
#define AREA 0xffffffffc0000000ULL
#define STEPS 6000
#define CPUS 3

enum {
	LAYOUTS = CPUS,
	TEXTS,
	STREAMS
}; /* after one of samples for each CPU */

struct load {
	int text_page, init_page;
};

struct page {
	enum {
		FREE,
		TEXT,
		INIT,
		BPF
	} use;
	u64 owner;
	bool announced;
};

static struct {
	struct page pages[PAGES];
	VEC(struct load) loads;
	struct batch streams[STREAMS];
	VEC(char *) names; /* of the samples, in time order */
	u64 now;
} world;

static u64 page_address(int page)
{
	return AREA + (u64)page * PAGE;
}

static char *function_name(int use, u64 owner)
{
	return xasprintf("%s_%llu", use == BPF ? "bpf_prog" : use == INIT ? "init" : "work", owner);
}

static bool module_layout(struct kernel_source *source, u64 id, struct module_layout *layout)
{
	u64 text = page_address(world.loads.at[id].text_page),
	    init = page_address(world.loads.at[id].init_page);

	snprintf(layout->name, sizeof(layout->name), "module_%llu", id);
	vec_push(&layout->regions, (struct region){ text, PAGE, SECTION_CODE });
	vec_push(&layout->regions, (struct region){ init, PAGE, SECTION_CODE | SECTION_INIT });
	vec_push(&layout->sections, (struct section){ ".text", text });
	vec_push(&layout->sections, (struct section){ ".init.text", init });
	return true;
}

static void module_symbols(struct kernel_source *source, u64 id, struct symbol_table *table)
{
	for (int use = TEXT; use <= INIT; use++) {
		const struct load *load = &world.loads.at[id];
		AUTO_FREE char *name = function_name(use, id);

		symbol_table_add(table,
				 &(struct table_symbol){
					 .address = page_address(use == TEXT ? load->text_page :
									       load->init_page),
					 .size = FUNCTION_SIZE,
					 .name = name,
					 .type = STT_FUNC });
	}
}

static bool no_core_symbol(struct kernel_source *source, u64 address, struct kernel_symbol *symbol)
{
	return false;
}

static void layout_event(enum input_kind kind, u64 load)
{
	struct layout_input *input =
		batch_add(&world.streams[LAYOUTS], kind, world.now, sizeof(*input));

	input->load = load;
}

static void text_event(enum input_kind kind, int page)
{
	AUTO_FREE char *name = function_name(BPF, world.pages[page].owner);
	struct text_input *input = batch_add(&world.streams[TEXTS], kind, world.now,
					     sizeof(*input) + strlen(name) + 1);

	input->start = page_address(page);
	input->size = FUNCTION_SIZE;
	memcpy(input->name, name, strlen(name));
}

static void page_change(int number)
{
	struct page *page = &world.pages[number], *other = &world.pages[ktap_random(PAGES)];

	if (page->use == FREE && other->use == FREE && other != page) {
		*page = (struct page){ TEXT, world.loads.len, true };
		*other = (struct page){ INIT, world.loads.len, true };
		vec_push(&world.loads, (struct load){ number, other - world.pages });
		layout_event(INPUT_MODULE_COMING, page->owner);
	} else if (page->use == FREE) {
		*page = (struct page){ BPF, world.now, true };
		text_event(INPUT_TEXT_ADD, number);
	} else if (page->use == BPF) {
		text_event(INPUT_TEXT_REMOVE, number);
		page->use = FREE;
	} else if (page->use == INIT) {
		layout_event(INPUT_MODULE_LIVE, page->owner);
		layout_event(INPUT_MODULE_INIT_GONE, page->owner);
		page->use = FREE;
	} else {
		layout_event(INPUT_MODULE_GOING, page->owner);
		array_for_each(any, world.pages)
			if (any->use != BPF && any->owner == page->owner)
				any->use = FREE;
	}
}

static void gap_make(bool of_modules)
{
	batch_add(&world.streams[of_modules ? LAYOUTS : TEXTS],
		  of_modules ? INPUT_MODULE_GAP : INPUT_TASK_GAP, world.now, 0);
	array_for_each(page, world.pages)
		if ((page->use != BPF) == of_modules)
			page->announced = false;
}

static void sample_take(int number)
{
	static const u64 offsets[] = { 0, 1, FUNCTION_SIZE - 1, FUNCTION_SIZE, PAGE - 1 };
	u64 cpu = ktap_random(CPUS), offset = offsets[ktap_random(ARRAY_SIZE(offsets))];
	struct sample_input *sample = batch_add(&world.streams[cpu], INPUT_SAMPLE, world.now,
						sizeof(*sample) + sizeof(u64));
	const struct page *page = &world.pages[number];
	bool named = page->use != FREE && page->announced && offset < FUNCTION_SIZE;

	*sample = (struct sample_input){ .cpu = cpu, .kernel_depth = 1 };
	sample->words[0] = page_address(number) + offset;
	vec_push(&world.names, named ? function_name(page->use, page->owner) : NULL);
}

static void history_make(void)
{
	for (world.now = 1; world.now <= STEPS; world.now++) {
		if (!ktap_random(300))
			gap_make(ktap_random(2));
		else if (!ktap_random(6))
			page_change(ktap_random(PAGES));
		else
			sample_take(ktap_random(PAGES));
	}
}

/* Every stream is read up to the watermark; all but @late run some way ahead of it. */
static void history_feed(struct ingest *ingest, size_t late)
{
	CLEANUP(vec_free) struct batch batch = {};
	u64 read_until[STREAMS] = {};

	for (u64 watermark = 0; watermark <= STEPS;) {
		watermark += ktap_random(200);
		for (size_t i = 0, first = ktap_random(STREAMS); i < STREAMS; i++) {
			size_t stream = (first + i) % STREAMS;
			u64 until = watermark + (stream == late ? 0 : ktap_random(1000));

			batch_for_each(input, &world.streams[stream])
				if (input->time_ns >= read_until[stream] && input->time_ns < until)
					batch_append(&batch, input);
			read_until[stream] = max(read_until[stream], until);
		}
		ingest_batch(ingest, &batch, watermark);
	}
	ingest_batch(ingest, &batch, ~0ULL);
}

static void names_check(int fd)
{
	CLEANUP(capture_close_p) struct capture *capture = NULL;
	CLEANUP(vec_free) struct sample_list samples = {};
	size_t named = 0;

	lseek(fd, 0, SEEK_SET);
	REQUIRE(CHECK_OK(capture_open(dup(fd), "history", &capture)) &&
		CHECK_OK(capture_read_all(capture)));
	REQUIRE(CHECK_OK(capture_decode_samples(capture, 0, &samples)) &&
		CHECK_EQ(samples.len, world.names.len));
	for (size_t i = 0; i < samples.len; i++) {
		u32 location = capture->stacks.at[samples.at[i].stack].location;

		CHECK_STR(capture->symbols.at[capture->locations.at[location].symbol].name,
			  world.names.at[i]);
		named += world.names.at[i] != NULL;
	}
	CHECK(named > samples.len / 5);
}

static void replay(size_t late)
{
	static const struct kernel_source_ops ops = { no_core_symbol, module_layout,
						      module_symbols };
	static char *const none[] = { NULL };
	struct kernel_source source = { .ops = &ops };
	struct ingest_options options = {
		.arch = arch_host(), .kernel = &source, .debug_dirs = none, .command = none
	};
	AUTO_CLOSE int fd = memfd_create("capture", 0);
	CLEANUP(writer_destroy_p) struct writer *writer = writer_create(fd);
	CLEANUP(ingest_destroy_p) struct ingest *ingest = NULL;

	REQUIRE(CHECK_OK(ingest_create(&options, writer, &ingest)));
	history_feed(ingest, late);
	REQUIRE(CHECK_OK(writer_finish(writer, STEPS)));
	names_check(fd);
}

static void names_are_the_same_whichever_stream_is_late(void)
{
	history_make();
	for (size_t late = 0; late < STREAMS; late++)
		replay(late);
}

int main(void)
{
	return KTAP_RUN(KTAP_TEST(names_are_the_same_whichever_stream_is_late));
}
