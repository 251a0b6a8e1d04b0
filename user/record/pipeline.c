// SPDX-License-Identifier: GPL-2.0
#include "record/pipeline.h"

#include <pthread.h>

/* Beyond this the rings fill up instead, where every loss is counted. */
#define BACKLOG_WORDS_MAX ((64 << 20) / sizeof(u64))

struct pipeline {
	struct ingest *ingest;
	struct writer *writer;
	u64 flush_ns;
	pthread_t thread;

	pthread_mutex_t lock; /* guards what follows */
	pthread_cond_t changed;
	struct batch backlog;
	u64 watermark_ns;
	bool has_work, working, finishing, failed;
	struct totals totals;
};

static void batch_swap(struct batch *a, struct batch *b)
{
	struct batch held = *a;

	*a = *b;
	*b = held;
}

/* Trades the empty @batch for the backlog. False when there will be no more. */
static bool backlog_take(struct pipeline *pipeline, struct batch *batch, u64 *watermark_ns)
{
	bool has_work;

	pthread_mutex_lock(&pipeline->lock);
	while (!pipeline->has_work && !pipeline->finishing)
		pthread_cond_wait(&pipeline->changed, &pipeline->lock);
	has_work = pipeline->has_work;
	pipeline->working = has_work;
	pipeline->has_work = false;
	batch_swap(batch, &pipeline->backlog);
	*watermark_ns = pipeline->watermark_ns;
	pthread_cond_signal(&pipeline->changed);
	pthread_mutex_unlock(&pipeline->lock);
	return has_work;
}

static void *pipeline_run(void *argument)
{
	struct pipeline *pipeline = argument;
	CLEANUP(vec_free) struct batch batch = {};
	u64 watermark_ns, flushed_ns = 0;
	bool failed = false;

	while (backlog_take(pipeline, &batch, &watermark_ns)) {
		ingest_batch(pipeline->ingest, &batch, watermark_ns);
		if (watermark_ns - flushed_ns >= pipeline->flush_ns) {
			/* The writer keeps the error for whoever finishes it. */
			failed = error_discard(writer_flush(pipeline->writer));
			flushed_ns = watermark_ns;
		}
		pthread_mutex_lock(&pipeline->lock);
		pipeline->working = false;
		pipeline->failed = failed;
		pipeline->totals = totals_of(pipeline->ingest, pipeline->writer);
		pthread_mutex_unlock(&pipeline->lock);
	}
	return NULL;
}

struct totals totals_of(const struct ingest *ingest, const struct writer *writer)
{
	return (struct totals){ writer_samples(writer), ingest_lost_samples(ingest),
				writer_bytes(writer) };
}

struct error *pipeline_start(struct ingest *ingest, struct writer *writer, u64 flush_ns,
			     struct pipeline **result)
{
	AUTO_FREE struct pipeline *pipeline = xcalloc(1, sizeof(*pipeline));
	int code;

	*pipeline = (struct pipeline){
		.ingest = ingest,
		.writer = writer,
		.flush_ns = flush_ns,
		.totals = totals_of(ingest, writer),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	code = pthread_create(&pipeline->thread, NULL, pipeline_run, pipeline);
	if (code)
		return error_new(code, "cannot start a thread: %s; check ulimit -u",
				 strerror(code));
	*result = steal(pipeline);
	return NULL;
}

void pipeline_push(struct pipeline *pipeline, struct batch *batch, u64 watermark_ns)
{
	struct batch *backlog = &pipeline->backlog;

	pthread_mutex_lock(&pipeline->lock);
	while (backlog->len >= BACKLOG_WORDS_MAX)
		pthread_cond_wait(&pipeline->changed, &pipeline->lock);
	if (!backlog->len)
		batch_swap(batch, backlog);
	else if (batch->len)
		memcpy(vec_extend(backlog, batch->len), batch->at, batch->len * sizeof(*batch->at));
	batch->len = 0;
	pipeline->watermark_ns = watermark_ns;
	pipeline->has_work = true;
	pthread_cond_signal(&pipeline->changed);
	pthread_mutex_unlock(&pipeline->lock);
}

bool pipeline_progress(struct pipeline *pipeline, struct totals *totals)
{
	bool failed;

	pthread_mutex_lock(&pipeline->lock);
	*totals = pipeline->totals;
	failed = pipeline->failed;
	pthread_mutex_unlock(&pipeline->lock);
	return !failed;
}

bool pipeline_is_idle(struct pipeline *pipeline)
{
	bool busy;

	pthread_mutex_lock(&pipeline->lock);
	busy = pipeline->has_work || pipeline->working;
	pthread_mutex_unlock(&pipeline->lock);
	return !busy;
}

void pipeline_finish(struct pipeline *pipeline)
{
	pthread_mutex_lock(&pipeline->lock);
	pipeline->finishing = true;
	pthread_cond_signal(&pipeline->changed);
	pthread_mutex_unlock(&pipeline->lock);
	pthread_join(pipeline->thread, NULL);
	vec_free(&pipeline->backlog);
	free(pipeline);
}
