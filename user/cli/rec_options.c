// SPDX-License-Identifier: GPL-2.0
#include "cli/rec_options.h"

#include <errno.h>
#include <getopt.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/message.h"
#include "record/events.h"
#include "record/output.h"
#include "record/target.h"
#include "uapi/kprofx.h"

#define DEFAULT_FREQUENCY 999 /* off the beat of timers, which tick at round rates */
#define ROTATE_NS_MIN (NSEC_PER_SEC / 2)
#define DEFAULT_STACK_COPY_SIZE (16 << 10)

const char rec_help[] =
	"Usage: kprofx-rec [OPTION]... [[--] COMMAND...]\n"
	"Records where the CPU spends its time: in COMMAND and its descendants, or without\n"
	"one on all CPUs until Ctrl-C. kprofx-report reads the result.\n"
	"\n"
	"  -o, --output FILE      write to FILE, or to a pipe with '-' (kprofx.data)\n"
	"  -e, --event EVENT      sample EVENT; may be repeated (cycles, or else cpu-clock)\n"
	"  -F, --freq HZ          take HZ samples a second, or 'max' (999)\n"
	"  -c, --count PERIOD     take a sample every PERIOD events instead\n"
	"  -a, --all-cpus         sample everything that runs\n"
	"  -C, --cpu CPUS         sample everything on CPUS, such as 0,2-3\n"
	"  -p, --pid PIDS         sample running processes and their new children\n"
	"  -d, --duration TIME    stop after TIME, such as 10 or 250ms\n"
	"  -m, --mmap-pages SIZE  buffer SIZE on each CPU, in pages or such as 4M\n"
	"  -g                     follow user stacks too: --call-graph=dwarf\n"
	"      --call-graph=MODE  kernel (the default), dwarf[,STACK_SIZE], fp or none\n"
	"      --rotate TIME      begin a new capture, FILE.000001 and so on, every TIME\n"
	"      --keep N           remove all but the newest N of those\n"
	"      --sampler=WHICH    module or perf (the module if it can be used)\n"
	"      --debug-dir DIR    look for .ko and debug files under DIR too\n"
	"  -q, --quiet            print errors only\n"
	"      --list-events      show what this machine can sample\n"
	"  -h, --help, --version\n"
	"\n"
	"Examples:\n"
	"  kprofx-rec -- modprobe raid6_pq      what a module's init spends its time on\n"
	"  kprofx-rec -a -d 10                  the whole machine for ten seconds\n"
	"  kprofx-rec -g -p 1234 -F 4k          one process, with its user stacks\n";

enum {
	OPTION_CALL_GRAPH = 0x100,
	OPTION_ROTATE,
	OPTION_KEEP,
	OPTION_SAMPLER,
	OPTION_DEBUG_DIR,
	OPTION_LIST_EVENTS,
	OPTION_VERSION
};

static const struct option long_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "event", required_argument, NULL, 'e' },
	{ "freq", required_argument, NULL, 'F' },
	{ "count", required_argument, NULL, 'c' },
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "cpu", required_argument, NULL, 'C' },
	{ "pid", required_argument, NULL, 'p' },
	{ "duration", required_argument, NULL, 'd' },
	{ "mmap-pages", required_argument, NULL, 'm' },
	{ "call-graph", required_argument, NULL, OPTION_CALL_GRAPH },
	{ "rotate", required_argument, NULL, OPTION_ROTATE },
	{ "keep", required_argument, NULL, OPTION_KEEP },
	{ "sampler", required_argument, NULL, OPTION_SAMPLER },
	{ "debug-dir", required_argument, NULL, OPTION_DEBUG_DIR },
	{ "quiet", no_argument, NULL, 'q' },
	{ "list-events", no_argument, NULL, OPTION_LIST_EVENTS },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, OPTION_VERSION },
	{}
};

static struct error *within(u64 value, u64 lowest, u64 highest, const char *unit)
{
	if (value >= lowest && value <= highest)
		return NULL;
	return error_new(ERANGE, "%llu is out of range; give %llu to %llu%s", value, lowest,
			 highest, unit);
}

static struct error *frequency_parse(const char *text, u64 *frequency)
{
	if (!strcasecmp(text, "max")) {
		AUTO_FREE char *limit =
			file_read_line("/proc/sys/kernel/perf_event_max_sample_rate");

		TRY(parse_count(limit ?: text, frequency));
		*frequency = min(*frequency, (u64)KPROFX_MAX_FREQUENCY);
		return NULL;
	}
	return parse_count(text, frequency) ?: within(*frequency, 1, KPROFX_MAX_FREQUENCY, " Hz");
}

static struct error *ring_size_parse(const char *text, u64 *size)
{
	u64 asked;

	TRY(parse_size(text, getpagesize(), &asked));
	TRY(within(asked, 1, KPROFX_MAX_RING_SIZE, " bytes, where a bare number counts pages"));
	for (*size = getpagesize(); *size < asked;)
		*size *= 2;
	return NULL;
}

static struct error *call_graph_parse(const char *text, struct sampling *sampling)
{
	AUTO_FREE char *name = xstrndup(text, strcspn(text, ","));
	const char *size_text = strchr(text, ',');
	size_t mode = 0;
	u64 size;

	while (strcasecmp(call_graph_names[mode], name) != 0)
		if (++mode == ARRAY_SIZE(call_graph_names))
			return error_new(EINVAL,
					 "'%s' is not a mode; use kernel, dwarf, fp or none", name);
	sampling->call_graph = mode;
	if (!size_text)
		return NULL;
	if (mode != CALL_GRAPH_DWARF)
		return error_new(EINVAL, "only dwarf takes a size; write just '%s'", name);
	TRY(parse_size(size_text + 1, 1, &size));
	/* People bring perf's largest, 65528, with them. */
	TRY(within(size, 64, 64 << 10, " bytes"));
	sampling->stack_copy_size = ALIGN_UP(min(size, (u64)KPROFX_MAX_STACK_SIZE), sizeof(u64));
	return NULL;
}

static struct error *sampler_parse(const char *text, enum sampler_choice *sampler)
{
	if (!strcasecmp(text, "module"))
		*sampler = SAMPLER_MODULE;
	else if (!strcasecmp(text, "perf"))
		*sampler = SAMPLER_PERF;
	else
		return error_new(EINVAL, "'%s' is not a sampler; use module or perf", text);
	return NULL;
}

static struct error *option_apply(int option, char *value, struct rec_options *options)
{
	struct session_options *session = &options->session;
	struct sampling *sampling = &session->sampling;

	switch (option) {
	case 'o':
		session->output = value;
		return *value ? NULL : error_new(EINVAL, "the name is empty; give a file or '-'");
	case 'e':
		return events_parse(value, &sampling->events);
	case 'F':
		return frequency_parse(value, &session->frequency);
	case 'c':
		return parse_count(value, &session->period) ?:
			       within(session->period, 1, INT64_MAX, "");
	case 'C':
		return parse_number_list(value, TARGET_CPU_MAX, &sampling->target.cpus);
	case 'p':
		return parse_number_list(value, TARGET_PID_MAX, &sampling->target.pids);
	case 'd':
		TRY(parse_duration(value, &session->duration_ns));
		return session->duration_ns ?
			       NULL :
			       error_new(ERANGE,
					 "0 would record nothing; leave it out for no limit");
	case 'm':
		return ring_size_parse(value, &sampling->ring_size);
	case OPTION_CALL_GRAPH:
		return call_graph_parse(value, sampling);
	case OPTION_ROTATE:
		TRY(parse_duration(value, &session->rotate_ns));
		return session->rotate_ns >= ROTATE_NS_MIN ?
			       NULL :
			       error_new(ERANGE, "'%s' is too short; give 0.5 seconds or more",
					 value);
	case OPTION_KEEP:
		return parse_count(value, &session->keep) ?:
							    within(session->keep, 1, INT32_MAX, "");
	case OPTION_SAMPLER:
		return sampler_parse(value, &session->sampler);
	case OPTION_DEBUG_DIR:
		vec_push(&options->debug_dirs, value);
		return access(value, R_OK) ? error_remedy(error_errno("cannot read %s", value),
							  "name a directory") :
					     NULL;
	case 'a':
		session->all_cpus = true;
		break;
	case 'g':
		/* As in perf, it does not undo a --call-graph that already has user stacks. */
		if (sampling->call_graph != CALL_GRAPH_FP)
			sampling->call_graph = CALL_GRAPH_DWARF;
		break;
	case 'q':
		options->quiet = true;
		break;
	case OPTION_LIST_EVENTS:
		options->action = REC_LIST_EVENTS;
		break;
	case OPTION_VERSION:
		options->action = REC_VERSION;
		break;
	default:
		options->action = REC_HELP;
	}
	return NULL;
}

struct error *rec_options_parse(int argc, char **argv, struct rec_options *options)
{
	struct session_options *session = &options->session;
	const struct target *target = &session->sampling.target;
	int option, index;

	session->output = "kprofx.data";
	session->sampling.call_graph = CALL_GRAPH_KERNEL;
	session->sampling.stack_copy_size = DEFAULT_STACK_COPY_SIZE;
	/* The '+' leaves the options after the command's name to the command. */
	while (index = -1, (option = getopt_long(argc, argv, "+:o:e:F:c:aC:p:d:m:gqh", long_options,
						 &index)) >= 0) {
		struct error *error;

		if (option == '?' || option == ':')
			return message_bad_option(option, argv);
		error = option_apply(option, optarg, options);
		if (error)
			return index < 0 ? error_context(error, "-%c", option) :
					   error_context(error, "--%s", long_options[index].name);
	}

	if (session->frequency && session->period)
		return error_new(EINVAL, "-F and -c both set the rate; give one of them");
	if (target->pids.len && (session->all_cpus || target->cpus.len))
		return error_new(EINVAL,
				 "-p follows processes, and -a or -C whole CPUs; give one of them");
	if (session->keep && !session->rotate_ns)
		return error_new(EINVAL, "--keep limits a series of captures; give --rotate too");
	if (session->rotate_ns && output_is_stream(session->output))
		return error_new(EINVAL,
				 "--rotate writes a series of files; give -o a name for them");
	if (!session->frequency && !session->period)
		session->frequency = DEFAULT_FREQUENCY;
	vec_push(&options->debug_dirs, NULL);
	session->debug_dirs = options->debug_dirs.at;
	session->command = argv + optind;
	session->argv = argv;
	return NULL;
}

void rec_options_free(struct rec_options *options)
{
	events_free(&options->session.sampling.events);
	target_free(&options->session.sampling.target);
	vec_free(&options->debug_dirs);
}
