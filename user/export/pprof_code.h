/* SPDX-License-Identifier: GPL-2.0 */
/* The locations, functions and mappings of a pprof file, written as samples come to need them. */
#ifndef EXPORT_PPROF_CODE_H
#define EXPORT_PPROF_CODE_H

#include "export/pprof_writer.h"
#include "profile/profile.h"
#include "profile/source.h"

struct pprof_code *pprof_code_create(struct pprof_writer *writer, const struct profile *profile,
				     struct sources *sources);
void pprof_code_destroy(struct pprof_code *code);
DEFINE_CLEANUP(struct pprof_code *, pprof_code_destroy)

/* The ID of a site's location. @samples are those that ended there: they rank the mappings. */
u64 pprof_code_location(struct pprof_code *code, u32 site, u64 samples);

/* After the last location. */
void pprof_code_put_mappings(struct pprof_code *code);

#endif
