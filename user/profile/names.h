/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds what the user means by a name. Every name may have the wildcards * and ?.
 *
 *   objects    xfs, XFS, [xfs], fs/xfs/xfs.ko.xz, snd-hda, kernel, libc, xfs@1f0c22d4, a build ID
 *   functions  probe, xfs:probe, probe@pci.c, probe+0x1c/0x80 [xfs], ns::run, _ZN2ns3runEv
 *
 * A function's name stands for its clones, such as probe.isra.0, if no function has that very name.
 */
#ifndef PROFILE_NAMES_H
#define PROFILE_NAMES_H

#include "profile/profile.h"
#include "profile/suggest.h"

enum name_kinds {
	NAME_OBJECT = BIT(0),
	NAME_FUNCTION = BIT(1),
};

/* Both take NULL for a name that is not known, which matches nothing. */
bool comm_matches(const char *word, const char *comm);
bool event_matches(const char *word, const char *name);

bool binary_matches(const char *word, const struct binary *binary);

/* Sets @marks, by function, for all that @word names. False if it names nothing at all. */
bool names_mark(const struct profile *profile, const char *word, enum name_kinds kinds,
		bool *marks);

/* The error for a word that names nothing, with near names. */
struct error *names_unknown(const struct profile *profile, const char *word, enum name_kinds kinds);

/*
 * For a view of one function. Fails with ENOENT for an unknown name, and with ENOTUNIQ, listing how
 * to spell each candidate, for an ambiguous one. --object and --symbol settle that too.
 */
struct error *names_find_function(const struct profile *profile, const char *word, u32 *function);

/* strcmp() that sorts NULL last. */
static inline int text_compare(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) : COMPARE(!a, !b);
}

#endif
