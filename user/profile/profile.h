/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One or more captures, merged, filtered and counted: what every view starts from.
 *
 *   event->self[frame]  the samples that ended in a frame
 *   frame               a site and the frame that called it; frames form a tree
 *   site                one location of one input, in a function
 *   function            shared by all loads and inputs that ran the same build
 *   binary              one build of the kernel, a module or a program
 *
 * Things refer to each other by their index in the profile's tables, and entry 0 of each stands for
 * "none". Work per frame, site or function is cheap; only a view that needs times or tasks goes
 * back to the samples, through profile/walk.h. profile/groups.h and profile/tree.h add figures up.
 *
 * A profile borrows its captures and is a snapshot: make a new one after reading more of them.
 * Strings last as long as the profile, come from the profiled machine, and are not escaped.
 */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "base/intern.h"
#include "capture/reader.h"
#include "profile/filter.h"
#include "profile/weight.h"

/* Objects with one name and one build ID. An object without a build ID has a binary to itself. */
struct binary {
	const char *name; /* NULL in entry 0, which has the addresses that no object covers */
	const char *label; /* tells it from others of that name: "xfs", "xfs@1f0c22d4", "a.out#2" */
	const char *build_id; /* in hex, or NULL */
	const struct object *object; /* the first that was seen */
	u64 text_vma; /* of the kernel: where .text was linked, or 0 if no debug file has said so */
};

/*
 * A symbol at an offset in a section of a binary. All the code of a section that has no symbol
 * makes up one more function, as does each kind of marker frame.
 */
struct function {
	u32 binary;
	u32 input; /* where it was first seen, */
	u32 symbol; /* and its ID there; 0 if it has no symbol */
	bool marker; /* stands for frames that are not known */
	bool selected; /* passes --object and --symbol */
	const char *name; /* demangled; NULL without a symbol; "[cut]" and the like for markers */
	const char *raw_name;
	/* Unique in its binary and never NULL: "probe", "probe@pci.c", "xfs:.text+0x40". */
	const char *label;
	const char *file; /* the symbol table's name for its source, or NULL */
	const char *section; /* NULL if not known; equal names are equal pointers */
	u64 offset; /* in the section; without a symbol, of the first site */
	u64 size; /* without a symbol, up to the last site's first byte */
	u64 vma_bias; /* see function_vma() */
};

struct site {
	u32 function;
	u32 input;
	u64 offset; /* of the location's address, counted from the same place as its function's */
	const struct location *location;
	/* NULL and 0 until source lines are looked up. Equal paths must be equal pointers. */
	const char *file;
	u32 line;
};

struct frame {
	u32 caller; /* a frame with a lower index; 0 at the outermost */
	u32 site;
};

/* The events of one name. Figures of different events never add up. */
struct profile_event {
	const char *name; /* NULL if not known */
	bool is_time; /* periods are nanoseconds */
	bool scaled; /* it took turns on the counters, and its periods make up for that */
	u64 recorded; /* samples before any filter */
	struct weight whole; /* passes all filters but --object and --symbol: this is 100% */
	struct weight selected; /* passes those two as well */
	u64 unresolved; /* selected samples without a symbol */
	/* By frame; adds up to @whole. frame_selected() says which belong to @selected. */
	struct weight *self;
};

#define EVENT_NONE UINT32_MAX

struct input {
	const struct capture *capture;
	u32 first_frame; /* plus a stack's ID gives its frame */
	u32 first_site; /* plus a location's ID gives its site */
	u32 *binary_of; /* by object ID */
	u32 *event_of; /* by event ID: an index into the profile's events, or EVENT_NONE */
	struct weight *by_event; /* by event ID, before any filter */
	u64 samples; /* that could be read */
	u64 last_sample_ns;
	u32 bad_chunks; /* of samples, that could not be decoded */

	/* The filter, as it applies here. */
	bool *thread_kept; /* by thread ID */
	u64 from_ns, until_ns; /* on the samples' clock; both ends count */
};

struct profile {
	const struct filter *filter;
	VEC(struct input) inputs; /* from 0, in the order given */
	VEC(struct profile_event) events; /* from 0; those that pass --event, and at least one */
	VEC(struct binary) binaries;
	VEC(struct function) functions;
	VEC(struct site) sites;
	VEC(struct frame) frames;
	bool *frame_kept; /* by frame, for --under; NULL if all are */
	struct intern strings;
};

/* @filter is borrowed too. Names in it that match nothing are for filter_check() to refuse. */
struct profile *profile_create(struct capture *const *captures, size_t count,
			       const struct filter *filter);
void profile_destroy(struct profile *profile);
DEFINE_CLEANUP(struct profile *, profile_destroy)

/* A copy that lasts as long as the profile, the same pointer for equal texts. NULL stays NULL. */
const char *profile_string(struct profile *profile, const char *text);

/* Samples of all events, before any filter. */
u64 profile_recorded(const struct profile *profile);

/* The selected samples of each site, to be freed. */
struct weight *profile_site_weights(const struct profile *profile,
				    const struct profile_event *event);

/*
 * The address in the binary's file of what lies at @offset, which is the function's own or a
 * site's. In a module it counts from the section, and in the kernel from .text while text_vma is 0.
 * False for code that has no file.
 */
bool function_vma(const struct profile *profile, const struct function *function, u64 offset,
		  u64 *vma);

/* An order that does not depend on the order of the inputs' records, for ties between rows. */
int function_compare(const struct profile *profile, const struct function *a,
		     const struct function *b);

/* When the recording ended, or else when its last sample was taken. */
u64 input_end_ns(const struct input *input);

/* Samples that were taken, or due, and could not be read. */
u64 input_lost(const struct input *input);

/* A sample's period, scaled up if its event did not count all the time. */
static inline u64 input_period(const struct input *input, const struct sample *sample)
{
	const struct event *event = &input->capture->events.at[sample->event];

	if (likely(!event->running_ns || event->running_ns >= event->enabled_ns))
		return sample->period;
	return scale(sample->period, event->enabled_ns, event->running_ns);
}

static inline const struct function *site_function(const struct profile *profile, u32 site)
{
	return &profile->functions.at[profile->sites.at[site].function];
}

/* From the start of its symbol, or else of its section. Without an object it is the address. */
static inline u64 site_distance(const struct profile *profile, const struct site *site)
{
	const struct function *function = &profile->functions.at[site->function];

	return function->symbol ? site->offset - function->offset : site->offset;
}

static inline const struct function *frame_function(const struct profile *profile, u32 frame)
{
	return site_function(profile, profile->frames.at[frame].site);
}

static inline bool frame_selected(const struct profile *profile, u32 frame)
{
	return frame_function(profile, frame)->selected;
}

static inline const struct binary *function_binary(const struct profile *profile,
						   const struct function *function)
{
	return &profile->binaries.at[function->binary];
}

#endif
