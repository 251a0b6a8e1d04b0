// SPDX-License-Identifier: GPL-2.0
/*
 * A JIT in small. Usage: generate own | reuse | symlink | foreign | stale | linger, which says
 * what becomes of its perf map. It prints the map's path, for the test to remove.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "spin.h"

#define NOBODY 65534

extern const char __start_template[], __stop_template[];

static const char *label;

/* Refers to nothing by address, so a copy runs anywhere. */
static __attribute__((used, section("template"))) void template_call(void (*next)(void))
{
	next();
	NO_TAIL_CALL();
}

static INTACT void inner(void)
{
	SPIN(label);
}

static INTACT void generate_and_run(char *code, int map, const char *name, const char *as)
{
	size_t size = __stop_template - __start_template;

	memcpy(code, __start_template, size);
	__builtin___clear_cache(code, code + size);
	if (map >= 0)
		dprintf(map, "%lx %zx %s\n", (unsigned long)code, size, name);
	label = as;
	((void (*)(void (*)(void)))code)(inner);
	NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *path, *elsewhere = NULL;
	int map;

	MUST(argc == 2 && code != MAP_FAILED && asprintf(&path, "/tmp/perf-%d.map", getpid()) > 0);
	puts(path);
	unlink(path);
	if (!strcmp(argv[1], "symlink"))
		MUST(asprintf(&elsewhere, "%s/elsewhere.map", get_current_dir_name()) > 0 &&
		     !symlink(elsewhere, path));
	map = open(elsewhere ?: path, O_WRONLY | O_CREAT | O_EXCL, 0644);
	MUST(map >= 0);
	if (!strcmp(argv[1], "foreign"))
		MUST(!fchown(map, NOBODY, NOBODY));
	if (!strcmp(argv[1], "stale")) {
		dprintf(map, "%lx 1000 stale\n", (unsigned long)code);
		MUST(!futimens(map, (struct timespec[2]){ { .tv_sec = 1 }, { .tv_sec = 1 } }));
		map = -1;
	}
	generate_and_run(code, map, "JS:first", argv[1]);
	if (!strcmp(argv[1], "reuse"))
		generate_and_run(code, map, "JS:second", "reused");
	if (!strcmp(argv[1], "linger"))
		MUST(!fclose(stdout) && getchar() == EOF);
	return 0;
}
