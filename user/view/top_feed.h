/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A capture that is read as far as it has come, without ever waiting. A thread empties a pipe into
 * a file in memory, so the recorder is not held up by a terminal or a search for debug files.
 */
#ifndef VIEW_TOP_FEED_H
#define VIEW_TOP_FEED_H

#include "view/view.h"

struct feed {
	struct capture *capture; /* lasts as long as the report */
	bool ended; /* all that will ever come has been read */
	bool behind; /* more can be read at once */
	struct spool *spool; /* NULL for a saved capture */
};

/* Waits for the capture's first bytes, so that sudo or ssh can ask for a password until then. */
struct error *feed_open(struct feed *feed, struct report *report, const char *path);
void feed_close(struct feed *feed);

/* Tables move if @grown is set. Chunks of samples from earlier calls can no longer be decoded. */
struct error *feed_read(struct feed *feed, bool *grown);

#endif
