/* SPDX-License-Identifier: GPL-2.0 */
/* The ways to a file that a process has mapped, and the proof that one leads to that very file. */
#ifndef INGEST_USER_REACH_H
#define INGEST_USER_REACH_H

#include <sys/stat.h>

#include "base/buffer.h"
#include "ingest/ingest.h"
#include "ingest/user_clock.h"

#define VDSO_PATH "[vdso]"

/* In the order in which they are tried. The first three go through /proc. */
enum route {
	ROUTE_MAP_FILES,
	ROUTE_PROCESS_ROOT,
	ROUTE_EXECUTABLE,
	ROUTE_OUR_ROOT,
	ROUTE_PERF_CACHE,
	ROUTES
};

enum proof {
	PROOF_NONE,
	PROOF_TOO_NEW, /* the right inode, changed too lately to tell: a later sample may do */
	PROOF_HOLDS,
};

/* A descriptor of the regular file that @route leads to, or -1. @path is without "(deleted)". */
int route_open(enum route route, const struct ingest_options *options, const struct mmap_input *map,
	       const char *path);

/* The process's root directory, or -1. */
int process_root_open(u32 pid);

/* Is the file at @fd what a sample at @time_ns ran, going by @map's inode? */
enum proof route_prove(enum route route, const struct mmap_input *map, int fd,
		       const struct stat *status, const struct user_clock *clock, u64 time_ns);

/* Appends the image of the vDSO that @map shows, if that can be had. */
void vdso_read(const struct mmap_input *map, bool live, struct buffer *image);

#endif
