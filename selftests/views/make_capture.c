// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the capture that standard input describes, so that a test knows the truth about it.
 * A line is a verb and KEY=VALUE words; %XX in a value is that byte. IDs count from 1 in each verb.
 *
 *   recording arch= kernel= cpus= khz= start= date=
 *   event name= period= frequency= time=1 count= enabled= running=
 *   object kind= name= id= base= since= live= until= found=1 failed=1 loader=
 *   section name= address= size= exact=1 data=1 init=1     of the object before it
 *   symbol name= address= size= file= code= lines=         the same; code in hex, lines SIZE:ID,...
 *   mapping process= bias= start= size=                    the same
 *   line function= file= number= text= caller=
 *   thread comm= pid= tid= process=
 *   loss reason= cpu= event= count=
 *   warning text=
 *   samples stack= n= thread= cpu= event= period= time=
 *   flush                                                  for a reader at the other end of a pipe
 *   end time=                                              without it, the capture is cut short
 *
 * A stack is frames with commas, innermost first: OBJECT:ADDRESS, an address alone, cut or missing.
 * Samples are 1 ms apart, from "time" or from where the last ones ended.
 */
#include <stdio.h>
#include <unistd.h>

#include "base/vec.h"
#include "capture/writer.h"

struct word {
	const char *key, *value;
};

static VEC(struct word) words;
static VEC(struct section) sections;
static VEC(struct symbol) symbols;
static struct arena strings;
static struct writer *writer;
static struct object object;
static u32 object_id;
static u64 now_ns;

static const char *text(const char *key)
{
	vec_for_each(word, &words)
		if (!strcmp(word->key, key))
			return word->value;
	return NULL;
}

static u64 number_or(const char *key, u64 otherwise)
{
	return text(key) ? strtoull(text(key), NULL, 0) : otherwise;
}

static u64 number(const char *key)
{
	return number_or(key, 0);
}

static u32 flag(const char *key, u32 bit)
{
	return number(key) ? bit : 0;
}

static u8 hex_byte(const char *digits)
{
	return strtoul((char[]){ digits[0], digits[1], '\0' }, NULL, 16);
}

static void add_recording(void)
{
	now_ns = number("start");
	writer_define(writer, RECORD_RECORDING,
		      &(struct recording){
			      .arch = text("arch"),
			      .kernel = text("kernel"),
			      .command = text("command"),
			      .sampler = "module",
			      .recorder_version = text("recorder"),
			      .module_version = text("module"),
			      .cpus = number("cpus"),
			      .cpu_khz = number("khz"),
			      .start_ns = now_ns,
			      .start_unix_ns = number("date") * NSEC_PER_SEC,
		      });
}

static void add_event(void)
{
	writer_define(writer, RECORD_EVENT,
		      &(struct event){
			      .name = text("name"),
			      .flags = flag("time", EVENT_IS_TIME) | flag("enabled", EVENT_COUNTED),
			      .frequency = number("frequency"),
			      .period = number("period"),
			      .count = number("count"),
			      .enabled_ns = number("enabled"),
			      .running_ns = number("running"),
		      });
}

static void add_object(void)
{
	static const char *const kinds[] = {
		[OBJECT_KERNEL] = "kernel",
		[OBJECT_MODULE] = "module",
		[OBJECT_GENERATED] = "generated",
		[OBJECT_FILE] = "file",
	};

	sections.len = 0;
	object = (struct object){
		.flags = flag("found", OBJECT_FOUND_LOADED) | flag("failed", OBJECT_INIT_FAILED),
		.name = text("name"),
		.base = number("base"),
		.loader_pid = number("loader"),
		.since_ns = number("since"),
		.live_ns = number("live"),
		.init_until_ns = number("found") ? number("since") : number("live"),
		.until_ns = number("until"),
	};
	for (u32 kind = 1; kind < ARRAY_SIZE(kinds); kind++)
		if (!strcmp(kinds[kind], text("kind") ?: "module"))
			object.kind = kind;
	for (const char *digits = text("id") ?: ""; *digits; digits += 2)
		object.build_id.bytes[object.build_id.size++] = hex_byte(digits);
	object_id = writer_define(writer, RECORD_OBJECT, &object);
}

static void add_section(void)
{
	vec_push(&sections, (struct section){ text("name"), number("address"), number("size"),
					      (number("data") ? 0 : SECTION_CODE) |
						      flag("init", SECTION_INIT) |
						      flag("exact", SECTION_SIZE_EXACT) });
	object.sections.at = sections.at;
	object.sections.len = sections.len;
	writer_redefine(writer, RECORD_OBJECT, object_id, &object);
}

static void add_code(u32 symbol, const char *digits)
{
	AUTO_VEC(u8) bytes = {};

	for (; *digits; digits += 2)
		vec_push(&bytes, hex_byte(digits));
	writer_define(writer, RECORD_CODE, &(struct code){ symbol, { bytes.at, bytes.len } });
}

static void add_line_table(u32 symbol, char *list)
{
	AUTO_VEC(struct line_row) rows = {};

	while (list) {
		u32 size = strtoul(strsep(&list, ":"), NULL, 0);

		vec_push(&rows, (struct line_row){ size, strtoul(strsep(&list, ","), NULL, 0) });
	}
	writer_define(writer, RECORD_LINE_TABLE,
		      &(struct line_table){ symbol, { rows.at, rows.len } });
}

static void add_line(void)
{
	writer_define(writer, RECORD_LINE,
		      &(struct line){ number("caller"), number("number"), text("function"),
				      text("file"), text("text") });
}

static void add_symbol(void)
{
	vec_push(&symbols, (struct symbol){ object_id, SYMBOL_SIZE_EXACT, number("address"),
					    number_or("size", 0x100), text("name"), text("file") });
	writer_define(writer, RECORD_SYMBOL, vec_last(&symbols));
	if (text("code"))
		add_code(symbols.len, text("code"));
	if (text("lines"))
		add_line_table(symbols.len, arena_strdup(&strings, text("lines")));
}

static void add_mapping(void)
{
	writer_define(writer, RECORD_MAPPING,
		      &(struct mapping){ number("process"), object_id, number("bias"),
					 number("start"), number("size") });
}

static void add_thread(void)
{
	writer_define(writer, RECORD_THREAD,
		      &(struct thread){ number("pid"), number_or("tid", number("pid")),
					number("process"), text("comm") });
}

static void add_loss(void)
{
	writer_define(writer, RECORD_LOSS,
		      &(struct loss){ number("reason"), number_or("cpu", CPU_NONE), number("event"),
				      number("count") });
}

static void add_warning(void)
{
	writer_warn(writer, "%s", text("text") ?: "");
}

static u32 add_location(const char *frame, bool is_caller)
{
	struct location location = { .flags = is_caller ? LOCATION_RETURN : 0 };
	const char *colon = strchr(frame, ':');
	u64 symbol_address = 0;

	if (!strcmp(frame, "cut") || !strcmp(frame, "missing")) {
		location.flags = *frame == 'c' ? LOCATION_CUT : LOCATION_MISSING_CALLER;
		return writer_location(writer, &location, 0);
	}
	location.object = colon ? strtoul(frame, NULL, 10) : 0;
	location.address = strtoull(colon ? colon + 1 : frame, NULL, 0);
	vec_for_each(symbol, &symbols)
		if (symbol->object == location.object &&
		    range_contains(symbol->address, symbol->size,
				   location_instruction(&location))) {
			location.symbol = symbol - symbols.at + 1;
			symbol_address = symbol->address;
		}
	return writer_location(writer, &location, symbol_address);
}

static void add_samples(void)
{
	char *frames = arena_strdup(&strings, text("stack") ?: "0");
	AUTO_VEC(u32) chain = {};
	struct sample sample = {
		.period = number_or("period", NSEC_PER_MSEC),
		.thread = number_or("thread", 1),
		.cpu = number("cpu"),
		.event = number_or("event", 1),
	};

	while (frames)
		vec_push(&chain, add_location(strsep(&frames, ","), chain.len));
	sample.stack = writer_stack(writer, chain.at, chain.len);
	now_ns = number_or("time", now_ns);
	for (u64 left = number_or("n", 1); left; left--, now_ns += NSEC_PER_MSEC) {
		sample.time_ns = now_ns;
		writer_sample(writer, &sample);
	}
}

static void add_ending(void)
{
	error_discard(writer_finish(writer, number_or("time", now_ns)));
}

static void flush(void)
{
	error_discard(writer_flush(writer));
}

static const char *unquote(const char *value)
{
	char *plain = arena_strdup(&strings, value), *to = plain;

	for (; *value; value += *value == '%' ? 3 : 1)
		*to++ = (char)(*value == '%' ? hex_byte(value + 1) : *value);
	*to = '\0';
	return plain;
}

static bool take_line(char *line)
{
	static const struct {
		const char *name;
		void (*add)(void);
	} verbs[] = {
		{ "recording", add_recording },
		{ "event", add_event },
		{ "object", add_object },
		{ "section", add_section },
		{ "symbol", add_symbol },
		{ "mapping", add_mapping },
		{ "thread", add_thread },
		{ "loss", add_loss },
		{ "warning", add_warning },
		{ "samples", add_samples },
		{ "line", add_line },
		{ "end", add_ending },
		{ "flush", flush },
	};
	char *rest, *name = strtok_r(line, " \t\n", &rest), *word;

	if (!name || *name == '#')
		return true;
	words.len = 0;
	while ((word = strtok_r(NULL, " \t\n", &rest))) {
		const char *key = strsep(&word, "=");

		vec_push(&words, (struct word){ key, unquote(word ?: "") });
	}
	array_for_each(verb, verbs)
		if (!strcmp(verb->name, name)) {
			verb->add();
			return true;
		}
	fprintf(stderr, "make_capture: no verb '%s'\n", name);
	return false;
}

int main(void)
{
	AUTO_FREE char *line = NULL;
	bool good = true;
	size_t room;

	writer = writer_create(STDOUT_FILENO);
	while (good && getline(&line, &room, stdin) > 0)
		good = take_line(line);
	return !good || error_discard(writer_flush(writer));
}
