// SPDX-License-Identifier: GPL-2.0
#include "record/perf_survey.h"

#include <errno.h>
#include <stdio.h>

#include "base/text.h"
#include "record/perf_losses.h"

#define KERNEL_PATH "[kernel.kallsyms]"
#define RECORD_CALLCHAIN_DEFERRED 22 /* since Linux 6.19 */

/* perf's rounds are as large as all its rings together, which compress well but not endlessly. */
#define DISORDER_BASE (64ULL << 20)
#define DISORDER_PER_BYTE 64

struct mapped_path {
	struct build_id build_id;
	bool ambiguous;
	/* Of the file that was mapped last under this path. */
	u64 time_ns, inode, generation;
	u32 device_major, device_minor;
};

static struct mapped_path *path_get(struct perf_survey *survey, const char *path)
{
	u32 number = intern_string(&survey->paths, path);

	if (number > survey->mapped.len)
		vec_extend(&survey->mapped, 1);
	return &survey->mapped.at[number - 1];
}

static void note_kernel_mapping(struct perf_kernel_image *kernel, const struct perf_mmap *mmap)
{
	if (!text_has_prefix(mmap->path, KERNEL_PATH)) {
		kernel->has_modules |= !text_has_prefix(mmap->path, "__entry_");
		return;
	}
	kernel->build_id = mmap->build_id;
	kernel->start = mmap->start;
	kernel->size = mmap->size;
	kernel->anchor_address = mmap->file_offset;
	snprintf(kernel->anchor, sizeof(kernel->anchor), "%s", mmap->path + strlen(KERNEL_PATH));
}

static void note_mapping(struct perf_survey *survey, const struct perf_record *record)
{
	const struct perf_mmap *mmap = &record->mmap;
	struct mapped_path *path;

	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL) {
		note_kernel_mapping(&survey->kernel, mmap);
		return;
	}
	survey->has_build_ids |= mmap->build_id.size;
	if (!mmap->executable || !mmap->inode)
		return;
	path = path_get(survey, mmap->path);
	if (record->time_ns < path->time_ns)
		return;
	path->time_ns = record->time_ns;
	path->inode = mmap->inode;
	path->generation = mmap->generation;
	path->device_major = mmap->device_major;
	path->device_minor = mmap->device_minor;
}

static void note_time(struct perf_survey *survey, const struct perf_record *record, size_t size)
{
	struct perf_slab *slab = vec_last(&survey->slabs);

	if (!perf_record_is_loss_total(record)) {
		slab->earliest_ns = min(slab->earliest_ns, record->time_ns);
		slab->latest_ns = max(slab->latest_ns, record->time_ns);
	}
	survey->slab_bytes += size;
	if (survey->slab_bytes < PERF_SLAB_SIZE)
		return;
	survey->slab_bytes = 0;
	vec_push(&survey->slabs, (struct perf_slab){ .earliest_ns = ~0ULL });
}

static struct error *survey_visit(void *context, const struct perf_record *record, size_t event,
				  size_t size)
{
	struct perf_survey *survey = context;

	note_time(survey, record, size);
	perf_losses_note(survey->losses, record, event);
	if (likely(record->type == PERF_RECORD_SAMPLE)) {
		survey->first_sample_ns = min(survey->first_sample_ns, record->time_ns);
		survey->last_sample_ns = max(survey->last_sample_ns, record->time_ns);
	} else if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) {
		note_mapping(survey, record);
	} else if (record->type == RECORD_CALLCHAIN_DEFERRED) {
		survey->has_deferred_chains = true;
	}
	return NULL;
}

static void take_build_ids(struct perf_survey *survey)
{
	vec_for_each(listed, &survey->file->build_ids) {
		struct mapped_path *path = path_get(survey, listed->path);

		/* Containers can each have their own file under one path. */
		path->ambiguous |=
			path->build_id.size && !build_id_matches(&path->build_id, &listed->id);
		path->build_id = listed->id;
		survey->has_build_ids = true;
	}
	if (!survey->kernel.build_id.size)
		survey->kernel.build_id = survey->file->kernel_build_id;
}

/* A record waits in memory until all that are older have been read. */
static struct error *settle_order(struct perf_survey *survey)
{
	const struct perf_file *file = survey->file;
	u64 limit = DISORDER_BASE + DISORDER_PER_BYTE * file->size;
	struct perf_slab *slabs = survey->slabs.at;
	size_t waiting = 0;

	for (size_t i = survey->slabs.len - 1; i; i--)
		slabs[i - 1].earliest_ns = min(slabs[i - 1].earliest_ns, slabs[i].earliest_ns);
	for (size_t i = 1; i < survey->slabs.len; i++) {
		while (waiting < i && slabs[waiting].latest_ns <= slabs[i].earliest_ns)
			waiting++;
		if ((i - waiting) * PERF_SLAB_SIZE > limit)
			return error_new(
				E2BIG,
				"%s has over %llu MiB of records out of order; record it without --tail-synthesize, or without -z",
				file->name, limit >> 20);
	}
	return NULL;
}

struct error *perf_survey_take(struct perf_survey *survey, struct perf_file *file)
{
	*survey = (struct perf_survey){ .file = file,
					.first_sample_ns = ~0ULL,
					.losses = perf_losses_create(file) };
	vec_push(&survey->slabs, (struct perf_slab){ .earliest_ns = ~0ULL });
	TRY(perf_file_walk(file, survey_visit, survey));
	survey->first_sample_ns = min(survey->first_sample_ns, survey->last_sample_ns);
	take_build_ids(survey);
	return settle_order(survey);
}

void perf_survey_free(struct perf_survey *survey)
{
	vec_free(&survey->slabs);
	vec_free(&survey->mapped);
	intern_free(&survey->paths);
	perf_losses_destroy(survey->losses);
}

/* perf reads each path's ID when it ends, so that is the ID of the last file to have the path. */
struct build_id perf_survey_build_id(struct perf_survey *survey, const struct perf_mmap *mmap)
{
	const struct mapped_path *path = path_get(survey, mmap->path);
	/* /proc does not show generations, so perf's imitations have none. */
	bool replaced = mmap->inode != path->inode || mmap->device_major != path->device_major ||
			mmap->device_minor != path->device_minor ||
			(mmap->generation && mmap->generation != path->generation);

	if (mmap->build_id.size)
		return mmap->build_id;
	return path->ambiguous || replaced ? (struct build_id){} : path->build_id;
}
