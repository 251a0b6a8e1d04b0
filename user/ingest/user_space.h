/* SPDX-License-Identifier: GPL-2.0 */
/* The code in one process's address space. Files are opened when they are first asked about. */
#ifndef INGEST_USER_SPACE_H
#define INGEST_USER_SPACE_H

#include "ingest/jit.h"
#include "ingest/user_files.h"
#include "timeline/space.h"
#include "unwind/walk.h"

struct user_mapping;

struct user_placement {
	struct user_file *file;
	u64 bias;
};

/* Fill in the first four members and zero the rest. */
struct user_space {
	struct user_files *files;
	u32 pid;
	u32 process; /* its number in the capture */
	u64 since_ns; /* when the process was forked or last called exec; 0 if that was not seen */
	bool complete; /* no mapping is missing */
	struct space ranges;
	VEC(struct user_mapping *) mappings;
	VEC(struct user_placement) placements; /* of the mappings that the capture has */
	struct jit *jit;
};

/* Forgets the mappings, but not what the capture says of the process. */
void user_space_clear(struct user_space *space);
void user_space_free(struct user_space *space);
/* The other way round, for a new capture. */
void user_space_restart(struct user_space *space);

/* Samples before @trusted_ns do not see the mapping. */
void user_space_map(struct user_space *space, const struct mmap_input *map, u64 time_ns,
		    u64 trusted_ns);
void user_space_inherit(struct user_space *child, const struct user_space *parent, u64 time_ns);

/* @flags is 0 or LOCATION_RETURN. */
u32 user_space_locate(struct user_space *space, u64 time_ns, u64 address, u32 flags);
struct code_facts user_space_facts(struct user_space *space, const struct abi *abi, u64 time_ns,
				   u64 pc, bool is_return);

#endif
