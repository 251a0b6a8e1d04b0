// SPDX-License-Identifier: GPL-2.0
/* The side of the inspector that parses files. */
#include <errno.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/file.h"
#include "ingest/inspector_confine.h"
#include "ingest/inspector_protocol.h"
#include "symbols/elf_symbols.h"
#include "symbols/lines.h"
#include "unwind/cfi_files.h"

#define OPEN_FILES_MAX 128

struct open_file {
	u64 number;
	u64 last_use;
	struct elf_file *file, *debug;
	bool has_symbols, has_rules, has_lines;
	struct symbol_table symbols;
	struct cfi_files rules;
	struct lines *lines;
};

struct child {
	struct open_file files[OPEN_FILES_MAX];
	u64 requests;
};

static void put_string(struct buffer *answer, const char *text)
{
	buffer_put(answer, text ?: "", strlen(text ?: "") + 1);
}

static void answer_description(int fd, struct buffer *answer)
{
	CLEANUP(elf_file_close_p) struct elf_file *file = NULL;
	CLEANUP(error_free_p) struct error *error = elf_file_open(fd, &file);

	put_string(answer, error ? error->message : NULL);
	if (error)
		return;
	buffer_put_varint(answer, file->build_id.size);
	buffer_put(answer, file->build_id.bytes, file->build_id.size);
	buffer_put_varint(answer, file->header.e_machine);
	buffer_put_varint(answer, file->header.e_ident[EI_CLASS] == ELFCLASS64);
	buffer_put_varint(answer, file->has_dwarf);
	buffer_put_varint(answer, file->header.e_entry);
	put_string(answer, file->debuglink);
	buffer_put_varint(answer, file->sections.len);
	vec_for_each(section, &file->sections) {
		put_string(answer, section->name);
		buffer_put_varint(answer, section->address);
		buffer_put_varint(answer, section->size);
		buffer_put_varint(answer, section->code);
	}
	buffer_put_varint(answer, file->segments.len);
	vec_for_each(segment, &file->segments) {
		buffer_put_varint(answer, segment->address);
		buffer_put_varint(answer, segment->file_offset);
		buffer_put_varint(answer, segment->file_size);
		buffer_put_varint(answer, segment->executable);
	}
}

static void answer_symbols(struct open_file *open, const struct request *request,
			   struct buffer *answer)
{
	const struct symbol_table *table = &open->symbols;

	if (!open->has_symbols)
		elf_symbols_read(open->file, open->debug, &open->symbols);
	open->has_symbols = true;
	for (u64 done = 0, size; done < request->size; done += size) {
		u64 at = request->address + done;
		const struct table_symbol *symbol = symbol_table_find(table, at);
		size_t next = vec_upper_bound(&table->symbols, address, at);

		size = request->size - done;
		if (next < table->symbols.len)
			size = min(size, table->symbols.at[next].address - at);
		if (symbol)
			size = min(size, symbol->address + symbol->size - at);
		buffer_put_varint(answer, size);
		put_string(answer, symbol ? symbol->name : NULL);
		if (!symbol)
			continue;
		put_string(answer, symbol->file);
		buffer_put_varint(answer, symbol->address);
		buffer_put_varint(answer, symbol->size);
		buffer_put_varint(answer, symbol->size_exact);
		buffer_put_varint(answer, symbol->binding);
		buffer_put_varint(answer, symbol->type);
	}
}

static void answer_rules(struct open_file *open, const struct request *request,
			 struct buffer *answer)
{
	if (!open->has_rules)
		cfi_files_begin(&open->rules, open->file, open->debug);
	open->has_rules = true;
	cfi_rules_around(&open->rules.source, request->address, answer);
}

static void put_frames(struct buffer *answer, const struct source_frame *frame, u64 inner_count)
{
	if (!frame) {
		buffer_put_varint(answer, inner_count);
		return;
	}
	put_frames(answer, frame->caller, inner_count + 1);
	put_string(answer, frame->function);
	put_string(answer, frame->file);
	buffer_put_varint(answer, frame->line);
}

static void answer_lines(struct open_file *open, const struct request *request,
			 struct buffer *answer)
{
	CLEANUP(vec_free) struct line_runs runs = {};

	if (!open->has_lines)
		open->lines = lines_create(open->debug ?: open->file, NULL);
	open->has_lines = true;
	if (open->lines)
		lines_of_function(open->lines, request->address, request->size, &runs);
	vec_for_each(run, &runs) {
		buffer_put_varint(answer, run->size);
		put_frames(answer, run->frame, 0);
	}
}

static void open_file_reset(struct open_file *open)
{
	cfi_source_end(&open->rules.source);
	lines_destroy(open->lines);
	symbol_table_free(&open->symbols);
	elf_file_close(open->file);
	elf_file_close(open->debug);
	*open = (struct open_file){};
}

static struct open_file *file_for(struct child *child, u64 number, const int *fds)
{
	struct open_file *oldest = child->files;

	array_for_each(open, child->files) {
		if (open->number == number)
			return open;
		if (open->last_use < oldest->last_use)
			oldest = open;
	}
	open_file_reset(oldest);
	/* It could be read before. Perhaps memory is short now, which a fresh child cures. */
	if (elf_file_open(fds[0], &oldest->file) ||
	    (fds[1] >= 0 && elf_file_open(fds[1], &oldest->debug)))
		_exit(EXIT_FAILURE);
	oldest->number = number;
	return oldest;
}

static void answer_request(struct child *child, const struct request *request, const int *fds,
			   struct buffer *answer)
{
	static void (*const answers[])(struct open_file *, const struct request *,
				       struct buffer *) = {
		[ASK_SYMBOLS] = answer_symbols,
		[ASK_RULES] = answer_rules,
		[ASK_LINES] = answer_lines,
	};
	struct open_file *open;

	/* Most files that are described are candidates in a search, and never come again. */
	if (request->question == ASK_DESCRIPTION) {
		answer_description(fds[0], answer);
		return;
	}
	open = file_for(child, request->file, fds);
	open->last_use = ++child->requests;
	answers[request->question](open, request, answer);
}

static bool receive_request(struct request *request, int fds[INSPECTOR_DESCRIPTORS])
{
	union {
		char bytes[CMSG_SPACE(INSPECTOR_DESCRIPTORS * sizeof(int))];
		struct cmsghdr header;
	} control = {};
	struct msghdr message = {
		.msg_iov = &(struct iovec){ request, sizeof(*request) },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};

	if (TEMP_FAILURE_RETRY(recvmsg(INSPECTOR_SOCKET, &message, MSG_WAITALL)) !=
		    sizeof(*request) ||
	    !message.msg_controllen)
		return false;
	fds[1] = -1;
	memcpy(fds, CMSG_DATA(&control.header), control.header.cmsg_len - CMSG_LEN(0));
	return true;
}

void inspector_serve(void)
{
	static struct child child;
	int fds[INSPECTOR_DESCRIPTORS];
	struct buffer answer = {};
	struct request request;

	prctl(PR_SET_NAME, INSPECTOR_NAME);
	if (!inspector_confine())
		_exit(EXIT_FAILURE);
	while (receive_request(&request, fds)) {
		u32 size = 0;

		/* The parent ends a stalled child, unless it was killed itself. */
		alarm(2 * INSPECTOR_TIMEOUT_SECONDS);
		answer.len = 0;
		buffer_put(&answer, &size, sizeof(size));
		answer_request(&child, &request, fds, &answer);
		alarm(0);
		array_for_each(fd, fds)
			close_p(fd);
		size = min(answer.len - sizeof(size), (size_t)UINT32_MAX);
		memcpy(answer.at, &size, sizeof(size));
		if (file_write_all(INSPECTOR_SOCKET, answer.at, answer.len))
			break;
	}
	_exit(EXIT_SUCCESS);
}
