/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads ELF files that anybody may have written, in a child without privilege. A file that makes
 * the child crash, stall or talk nonsense gives no more answers; the others get a fresh child.
 * Answers are cached, and come a neighbourhood at a time. For one thread.
 */
#ifndef INGEST_INSPECTOR_H
#define INGEST_INSPECTOR_H

#include <sys/stat.h>

#include "base/error.h"
#include "capture/model.h"
#include "symbols/finder.h"
#include "symbols/lines.h"
#include "symbols/segment.h"
#include "symbols/table.h"
#include "unwind/rule.h"

struct ingest_options;
struct inspector;

/* Addresses are the file's own. */
struct inspected_file {
	struct build_id build_id;
	u16 machine; /* EM_* */
	bool is_64_bit;
	bool has_dwarf;
	u64 entry;
	LIST(struct section) sections; /* those that are loaded, sorted, with exact sizes */
	LIST(struct segment) segments;
};

/* The child starts when it is first needed. */
struct error *inspector_create(const struct ingest_options *options, struct inspector **result);
/* Close the files first. */
void inspector_destroy(struct inspector *inspector);
DEFINE_CLEANUP(struct inspector *, inspector_destroy)

/* Takes over @fd, even when it fails, and holds it until the file is closed. */
struct error *inspector_open(struct inspector *inspector, int fd, struct inspected_file **result);
struct error *inspector_open_bytes(struct inspector *inspector, const void *bytes, size_t size,
				   struct inspected_file **result);
void inspector_close(struct inspected_file *file);
DEFINE_CLEANUP(struct inspected_file *, inspector_close)

/*
 * Looks for a separate debug file with the same build ID, and says whether there is one. It must
 * come before the first question. @path, which may be NULL, is where the file is under the
 * directory @root; @root is the process's own root, or -1 for ours.
 */
bool inspector_attach_debug(struct inspected_file *file, int root, const char *path);

/*
 * The file that @query describes, by preference one with DWARF, or NULL. The caller fills in all of
 * @query but examine(), and frees @path.
 */
struct inspected_file *inspector_find(struct inspector *inspector, const struct file_query *query,
				      char **path);

/* Of the file as it was when it was opened. */
const struct stat *inspector_status(const struct inspected_file *file);

/* Whether it, or its debug file, was written to since. It then gives no new answers. */
bool inspector_was_rewritten(const struct inspected_file *file);

/* NULL if no function covers @address. The symbol, with its ID, lasts as long as the file. */
struct table_symbol *inspector_symbol(struct inspected_file *file, u64 address);
/* The first that starts at or after @address and before @end, or NULL. */
struct table_symbol *inspector_next_symbol(struct inspected_file *file, u64 address, u64 end);

/* The unwind rule at @address, or NULL. It is good until the next call. */
const struct rule *inspector_frame_rule(struct inspected_file *file, u64 address);

/* Appends runs that cover a function, or nothing. Their frames last as long as the file. */
void inspector_lines(struct inspected_file *file, u64 address, u64 size, struct line_runs *runs);

#endif
