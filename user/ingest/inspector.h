/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads ELF files that anybody may have written, in a child without privilege. A file that makes
 * the child crash, stall or talk nonsense gives no more answers; the others get a fresh child.
 * Answers are cached, and come a neighbourhood at a time. For one thread.
 */
#ifndef INGEST_INSPECTOR_H
#define INGEST_INSPECTOR_H

#include "base/error.h"
#include "capture/model.h"
#include "symbols/segment.h"
#include "symbols/table.h"

struct cfi_row;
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

/* NULL if no function covers @address. The symbol, with its ID, lasts as long as the file. */
struct table_symbol *inspector_symbol(struct inspected_file *file, u64 address);

/* The unwind rule at @address, or NULL. It is good until the next call. */
const struct cfi_row *inspector_frame_rule(struct inspected_file *file, u64 address);

#endif
