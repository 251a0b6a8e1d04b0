/* SPDX-License-Identifier: GPL-2.0 */
/* The files that processes run, each shared by all that map it, and their objects in the capture. */
#ifndef INGEST_USER_FILES_H
#define INGEST_USER_FILES_H

#include "ingest/context.h"
#include "ingest/inspector.h"
#include "ingest/user_clock.h"

/* A file gets one for each place at which a single process has had it. */
struct user_object {
	u32 id;
	struct location_cache locations;
	struct map symbol_ids; /* by address; they outlast the open file */
};

/* Tells apart the contents that were read. All zeroes if nothing was. */
struct file_stamp {
	u64 device, inode, size, changed_ns;
};

struct user_file {
	u32 kind; /* OBJECT_FILE or OBJECT_VDSO */
	char *path;
	struct build_id build_id;
	struct file_stamp stamp;
	bool is_elf; /* otherwise it is known by name alone, and addresses are file offsets */
	u64 entry;
	VEC(struct segment) code;
	VEC(struct section) sections;
	struct arena names;

	VEC(struct user_object) objects;
	struct inspected_file *open; /* NULL while it is closed to save descriptors */
	u32 users;
	u64 last_use;
};

/* Fill in the first two members and zero the rest. */
struct user_files {
	struct ingest_context *context;
	struct user_clock clock;
	VEC(struct user_file *) all;
	u64 uses;
};

void user_files_free(struct user_files *files);
void user_files_restart(struct user_files *files); /* see ingest_restart() */

/*
 * The file behind @map, as a sample at @time_ns ran it, for the caller to put. Without proof it is
 * one that is not ELF, and @ask_again says whether a later sample might bring the proof.
 */
struct user_file *user_file_get(struct user_files *files, const struct mmap_input *map, u64 time_ns,
				bool *ask_again);

static inline void user_file_put(struct user_file *file)
{
	if (file)
		file->users--;
}

/* Opens it again by way of @map if need be. NULL if it is out of reach; good until the next call. */
struct inspected_file *user_file_inspect(struct user_files *files, struct user_file *file,
					 const struct mmap_input *map);

/* Defines the object if it is the next new one. Good until the next call. */
struct user_object *user_file_object(struct user_files *files, struct user_file *file,
				     size_t place);

const char *user_file_name(const struct user_file *file);

#endif
