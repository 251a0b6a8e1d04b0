/* SPDX-License-Identifier: GPL-2.0 */
/* The listing of given bytes, as a module's function "f" that a capture has kept. */
#ifndef SELFTESTS_LISTED_H
#define SELFTESTS_LISTED_H

#include <sys/mman.h>
#include <unistd.h>

#include "capture/writer.h"
#include "lib/ktap.h"
#include "profile/listing.h"

#define LISTED_TEXT_SIZE 0x100000
#define LISTED_KERNEL 1
#define LISTED_MODULE 2

struct listed_input {
	const char *arch;
	u64 address; /* of the function, and of its module's .text */
	const void *bytes;
	size_t size;
	u64 sampled; /* the offset of the one sample */
	void (*define_more)(struct writer *writer);
};

struct listed {
	struct capture *capture;
	struct sources *sources;
	struct profile *profile;
	struct lister *lister;
	struct listing *listing;
};

static inline void listed_write(const struct listed_input *input, int fd)
{
	CLEANUP(writer_destroy_p) struct writer *writer = writer_create(fd);
	const struct section text = { ".text", input->address, LISTED_TEXT_SIZE, SECTION_CODE };
	struct location location = { input->address + input->sampled, LISTED_MODULE };
	u32 id;

	writer_define(writer, RECORD_RECORDING, &(struct recording){ input->arch });
	writer_define(writer, RECORD_EVENT, &(struct event){ "made-up" });
	writer_define(writer, RECORD_OBJECT, &(struct object){ OBJECT_KERNEL, .name = "vmlinux" });
	writer_define(writer, RECORD_OBJECT,
		      &(struct object){ OBJECT_MODULE, .name = "m", .sections = { &text, 1 },
					.since_ns = 100, .until_ns = 200 });
	location.symbol = writer_define(writer, RECORD_SYMBOL,
					&(struct symbol){ LISTED_MODULE, SYMBOL_SIZE_EXACT,
							  input->address, input->size, "f" });
	writer_define(writer, RECORD_CODE,
		      &(struct code){ location.symbol, { input->bytes, input->size } });
	if (input->define_more)
		input->define_more(writer);
	id = writer_location(writer, &location, input->address);
	writer_sample(writer, &(struct sample){ 150, 1, writer_stack(writer, &id, 1), .event = 1 });
	CHECK_OK(writer_finish(writer, 200));
}

/* Fills a zeroed @listed. */
static inline struct error *listed_create(const struct listed_input *input, struct listed *listed)
{
	static const struct filter everything;
	int fd = memfd_create("capture", 0);

	listed_write(input, fd);
	lseek(fd, 0, SEEK_SET);
	TRY(capture_open(fd, "capture", &listed->capture));
	TRY(capture_read_all(listed->capture));
	TRY(sources_create(NULL, 0, &listed->sources));
	listed->profile = profile_create(&listed->capture, 1, &everything);
	listed->lister = lister_create(listed->profile, listed->sources);
	return listing_create(listed->lister, vec_last(&listed->profile->sites)->function,
			      &listed->listing);
}

static inline void listed_free(struct listed *listed)
{
	listing_destroy_p(&listed->listing);
	lister_destroy_p(&listed->lister);
	profile_destroy_p(&listed->profile);
	sources_destroy_p(&listed->sources);
	capture_close_p(&listed->capture);
}

#define AUTO_LISTED CLEANUP(listed_free) struct listed

#endif
