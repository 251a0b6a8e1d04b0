/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the inspector's own side share. */
#ifndef INGEST_INSPECTOR_FILE_H
#define INGEST_INSPECTOR_FILE_H

#include "ingest/inspector.h"
#include "ingest/inspector_protocol.h"

/* In each cache of one file. Rules are forgotten beyond it; symbols and lines stay unknown. */
#define INSPECTOR_CACHE_MAX (64 << 20)

struct symbol_cache {
	struct map windows; /* by address / SYMBOL_WINDOW */
	struct map symbols; /* by address */
	struct arena arena;
	size_t bytes;
};

struct rule_cache {
	struct map addresses; /* that were asked for */
	struct map blocks; /* by address / RULE_BLOCK */
	struct arena arena;
	size_t bytes;
};

struct file_state {
	struct inspected_file public;
	struct inspector *inspector;
	u64 number;
	int fds[INSPECTOR_DESCRIPTORS];
	struct stat statuses[INSPECTOR_DESCRIPTORS];
	bool failed;
	const char *debuglink;
	struct arena description;
	struct symbol_cache symbols;
	struct rule_cache rules;
	struct intern frames;
	size_t frame_bytes;
};

static inline struct file_state *file_state_of(const struct inspected_file *file)
{
	return container_of(file, struct file_state, public);
}

/* False if the file gives no more answers. @answer is aligned, and good until the next question. */
bool file_state_ask(struct file_state *state, enum question question, u64 address, u64 size,
		    struct cursor *answer);

/* For an answer that makes no sense: neither the file nor that child is asked again. */
void file_state_distrust(struct file_state *state);

void file_state_free_caches(struct file_state *state);

#endif
