// SPDX-License-Identifier: GPL-2.0
/* Goes through libdwfl, which loads the client and its HTTP libraries only when they are needed. */
#include "symbols/debuginfod.h"

#include <elfutils/libdwfl.h>

#include "base/alloc.h"

DEFINE_CLEANUP(Dwfl *, dwfl_end)

bool debuginfod_is_set_up(void)
{
	const char *servers = getenv("DEBUGINFOD_URLS");

	return servers && *servers;
}

int debuginfod_fetch(const struct build_id *id, char **path)
{
	static char no_directories[1], *search_path = no_directories;
	static const Dwfl_Callbacks callbacks = { .debuginfo_path = &search_path };
	CLEANUP(dwfl_end_p) Dwfl *session = dwfl_begin(&callbacks);
	Dwfl_Module *module = session ? dwfl_report_module(session, "", 0, 1) : NULL;
	AUTO_FREE char *unused = NULL;
	AUTO_FREE char *link = NULL;
	int fd;

	if (!module || dwfl_module_report_build_id(module, id->bytes, id->size, 0))
		return -1;
	fd = dwfl_standard_find_debuginfo(module, NULL, "", 0, NULL, NULL, 0, &unused);
	if (fd < 0)
		return -1;
	link = xasprintf("/proc/self/fd/%d", fd);
	*path = realpath(link, NULL) ?: xstrdup("debuginfod");
	return fd;
}
