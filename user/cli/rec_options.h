/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CLI_REC_OPTIONS_H
#define CLI_REC_OPTIONS_H

#include "record/session.h"

enum rec_action {
	REC_RECORD,
	REC_LIST_EVENTS,
	REC_HELP,
	REC_VERSION,
};

struct rec_options {
	enum rec_action action;
	bool quiet;
	struct session_options session;
	VEC(char *) debug_dirs;
};

extern const char rec_help[];

/* Fills the zeroed @options, which need freeing either way. */
struct error *rec_options_parse(int argc, char **argv, struct rec_options *options);
void rec_options_free(struct rec_options *options);

#endif
