// SPDX-License-Identifier: GPL-2.0
#include "view/top_feed.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/file.h"
#include "capture/stream.h"

#define PIECE_SIZE (64 << 10)
#define BACKLOG_MAX (512LL << 20) /* beyond it the recorder waits, and counts what it loses */
#define BACKLOG_WAIT_MS 100
#define SAMPLES_AT_ONCE (256 << 10) /* keys are answered in between */

struct spool {
	int pipe, file;
	pthread_t thread;
	bool started;
	off_t written;
	off_t needless; /* what comes before it belongs to chunks that have been handed out */
	off_t released; /* atomic */
	bool ended; /* atomic; the thread's last write, which publishes @failure */
	int failure; /* an errno value */
	u8 piece[PIECE_SIZE];
};

static void spool_copy_piece(struct spool *spool)
{
	ssize_t size;

	/* ssh leaves descriptors that it shares with others non-blocking. */
	poll(&(struct pollfd){ spool->pipe, POLLIN }, 1, -1);
	size = read(spool->pipe, spool->piece, PIECE_SIZE);
	if (size < 0 && (errno == EAGAIN || errno == EINTR))
		return;
	if (size < 0)
		spool->failure = errno;
	else if (size && pwrite(spool->file, spool->piece, size, spool->written) != size)
		spool->failure = ENOSPC;
	else
		spool->written += size;
	if (!size || spool->failure)
		__atomic_store_n(&spool->ended, true, __ATOMIC_RELEASE);
}

static void *spool_drain(void *argument)
{
	struct spool *spool = argument;

	while (!spool->ended)
		if (spool->written - __atomic_load_n(&spool->released, __ATOMIC_RELAXED) >
		    BACKLOG_MAX)
			poll(NULL, 0, BACKLOG_WAIT_MS);
		else
			spool_copy_piece(spool);
	return NULL;
}

static struct error *spool_start(struct spool *spool)
{
	sigset_t all, before;

	/* Signals are for the thread that has the terminal. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	errno = pthread_create(&spool->thread, NULL, spool_drain, spool);
	spool->started = !errno;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return spool->started ? NULL : error_errno("cannot start a thread to read the pipe");
}

static struct error *feed_open_pipe(struct feed *feed, const char *path)
{
	bool standard = !strcmp(path, "-");
	const char *name = standard ? "standard input" : path;
	struct spool *spool = feed->spool = xcalloc(1, sizeof(*spool));

	spool->file = memfd_create("kprofx-top", MFD_CLOEXEC);
	spool->pipe = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
				 open(path, O_RDONLY | O_CLOEXEC);
	if (spool->file < 0 || spool->pipe < 0)
		return error_errno("cannot read %s", name);
	while (spool->written < CAPTURE_HEADER_SIZE && !spool->ended)
		spool_copy_piece(spool);
	/* The copy shares its position with @file, which is written at explicit offsets. */
	TRY(capture_open(fcntl(spool->file, F_DUPFD_CLOEXEC, 0), name, &feed->capture));
	return spool_start(spool);
}

static bool is_pipe(const char *path)
{
	struct stat status;

	if (strcmp(path, "-") ? stat(path, &status) : fstat(STDIN_FILENO, &status))
		return false;
	return S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
}

struct error *feed_open(struct feed *feed, struct report *report, const char *path)
{
	struct error *error = is_pipe(path) ? feed_open_pipe(feed, path) :
					      report->open(report, path, &feed->capture);

	if (feed->capture)
		vec_push(&report->captures, feed->capture);
	return error;
}

void feed_close(struct feed *feed)
{
	AUTO_FREE struct spool *spool = steal(feed->spool);

	if (!spool)
		return;
	if (spool->started) {
		pthread_cancel(spool->thread);
		pthread_join(spool->thread, NULL);
	}
	close_p(&spool->pipe);
	close_p(&spool->file);
}

static void spool_release(struct spool *spool)
{
	if (spool->needless > spool->released &&
	    !fallocate(spool->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, spool->needless))
		__atomic_store_n(&spool->released, spool->needless, __ATOMIC_RELAXED);
}

static struct error *spool_read_chunk(struct spool *spool, struct capture *capture, bool *at_end)
{
	off_t before = lseek(spool->file, 0, SEEK_CUR);
	size_t chunks = capture->sample_chunks;

	TRY(capture_read_chunk(capture, at_end));
	/* The reader reads ahead, but only when its chunk goes on beyond what it has. */
	if (capture->sample_chunks > chunks && lseek(spool->file, 0, SEEK_CUR) > before)
		spool->needless = before;
	return NULL;
}

struct error *feed_read(struct feed *feed, bool *grown)
{
	struct spool *spool = feed->spool;
	struct capture *capture = feed->capture;
	bool complete = !spool || __atomic_load_n(&spool->ended, __ATOMIC_ACQUIRE);
	u64 enough = capture->samples + SAMPLES_AT_ONCE;
	bool at_end = feed->ended;

	*grown = false;
	if (spool)
		spool_release(spool);
	while (!at_end && capture->samples < enough) {
		TRY(spool ? spool_read_chunk(spool, capture, &at_end) :
			    capture_read_chunk(capture, &at_end));
		*grown |= !at_end;
	}
	feed->behind = !at_end;
	feed->ended = at_end && complete;
	if (feed->ended && spool && spool->failure)
		return error_new(spool->failure, "cannot read %s: %s", capture->name,
				 strerror(spool->failure));
	return NULL;
}
