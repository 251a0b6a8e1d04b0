/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What files add to a capture: source lines, their text, and the instructions of programs. Lines
 * that the capture kept come first; any other file must match by build ID. Nothing is looked for
 * until it is asked for, and then once. Results last as long as the sources. For one thread.
 */
#ifndef PROFILE_SOURCE_H
#define PROFILE_SOURCE_H

#include "capture/reader.h"
#include "symbols/build.h"

struct function;
struct profile;
struct site;
struct sources;

/* The paths in @debug_dirs are borrowed. Fails if one of them does not exist. */
struct error *sources_create(const char *const *debug_dirs, size_t count, struct sources **result);
void sources_destroy(struct sources *sources);
DEFINE_CLEANUP(struct sources *, sources_destroy)

/* An instruction, in the terms of a capture, which must stay open as long as the sources. */
struct code_place {
	const struct capture *capture;
	u32 object;
	u32 symbol; /* that covers it, or 0 */
	u64 address;
};

/* Of a return address, the call before it. */
struct code_place site_place(const struct profile *profile, const struct site *site);
/* @distance counts from the start of @function, which must have a symbol. */
struct code_place function_place(const struct profile *profile, const struct function *function,
				 u64 distance);

/* The innermost frame, or NULL. All loads and inputs of a build share their frames. */
const struct source_frame *source_at(struct sources *sources, const struct code_place *place);

/* The text of a frame at @place, or of one of its callers; NULL unless it is known to be current. */
const char *source_text(struct sources *sources, const struct code_place *place,
			const struct source_frame *frame);

/* @size bytes as the file has them, which in a module is before relocation; or NULL. */
const u8 *source_code(struct sources *sources, const struct code_place *place, u64 size);

/* The files of the place's object; NULL for code that has none. */
struct build *source_build(struct sources *sources, const struct code_place *place);
/* What @file, one of that build's, calls the place's address. */
bool source_file_address(struct build *build, const struct elf_file *file,
			 const struct code_place *place, u64 *address);

/* Sets the file and line of the sites of selected functions. */
void sources_fill_sites(struct sources *sources, struct profile *profile);
/* Sets text_vma of each kernel whose file is found. */
void sources_fill_kernel_vma(struct sources *sources, struct profile *profile);

/* Why the place's object had no lines when they were asked for. Given once; otherwise NULL. */
const char *source_complaint(struct sources *sources, const struct code_place *place);

#endif
