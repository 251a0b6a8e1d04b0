kprofx-rec(1) "kprofx" "kprofx manual"

; SPDX-License-Identifier: GPL-2.0

# NAME

kprofx-rec - record where the kernel, its modules and programs spend CPU time

# SYNOPSIS

*kprofx-rec* [_OPTION_]... [[*--*] _COMMAND_...]

# DESCRIPTION

Samples _COMMAND_ and its descendants until it ends or, without one, all CPUs
until Ctrl-C. With *-a*, *-C* or *-p*, a command only sets how long to record.
Flags mean what they mean to *perf-record*(1), except that *-d* is a duration.

The capture has each module load and unload, the names of all that was sampled
and the code of sampled module functions. *kprofx-report*(1) reads it after an
rmmod, a rebuild or a reboot, and on any other machine.

The recorder uses the kernel module kprofx.ko, and loads it if it is installed.
That takes root. Where it cannot, it says why and samples through
*perf_event_open*(2), which leaves most init code and brief modules unknown.

SIGINT, SIGTERM and SIGHUP end a recording cleanly. A command that is still
running then gets SIGTERM.

# OPTIONS

## What to sample

*-a*, *--all-cpus*
	Everything that runs. This includes work that a command hands to kernel
	threads, such as write-back.

*-C*, *--cpu* _CPUS_
	Everything on these CPUs, such as 0,2-3.

*-p*, *--pid* _PIDS_
	All threads of these running processes, and what they start.

*-d*, *--duration* _TIME_
	Stop after _TIME_, such as 10 (seconds) or 250ms.

## How to sample

*-e*, *--event* _EVENT_
	May be repeated. The default is cycles, or cpu-clock where cycles cannot
	be sampled. Other forms are branch-misses, cycles:k, r01c2,
	cpu/event=0xc2,umask=1/ and libpfm4's names.

*--list-events*
	Show what this machine can sample, and exit.

*-F*, *--freq* _HZ_
	Take _HZ_ samples a second, or the most allowed with *max*. The default
	is 999.

*-c*, *--count* _PERIOD_
	Take a sample every _PERIOD_ events instead.

*--call-graph* _MODE_
	*kernel*, the default, keeps the kernel's stack and the user address that
	entered it. *dwarf*[,_SIZE_] also unwinds the user stack, from a copy of
	16K or _SIZE_, up to 60K. *fp* follows user frame pointers. *none* keeps
	the sampled address alone.

*-g*
	Follow user stacks too, as *--call-graph=dwarf* does.

*-m*, *--mmap-pages* _SIZE_
	The ring of each CPU and event, in pages or such as 4M. The default holds
	half a second of samples. Raise it if samples are lost.

*--sampler* *module*|*perf*
	Use this sampler, or fail.

*--debug-dir* _DIR_
	Also look under _DIR_ for .ko and debug files, which add exact section
	sizes and source lines. They count only if their build ID matches. May be
	repeated.

## Output

*-o*, *--output* _FILE_
	Write to _FILE_ in place of kprofx.data, or to standard output with *-*.
	An existing file becomes _FILE_.old. A capture reveals kernel addresses,
	so its mode is 0600; under *sudo*(8) it belongs to the caller.

*--rotate* _TIME_
	Start a new capture every _TIME_: _FILE_.000001, _FILE_.000002 and so on,
	going on after the highest number that is there. Each is whole by itself.

*--keep* _N_
	With *--rotate*, remove all but the newest _N_ of the series.

*-q*, *--quiet*
	Print errors only.

*-h*, *--help*, *--version*
	Show a summary of the options, or the version, and exit.

# EXIT STATUS

That of _COMMAND_, or 0 if there is none or *-d* ended it. 1 means that
recording failed, and 2 a wrong call.

# EXAMPLES

What a module's init spends its time on:

	kprofx-rec -- modprobe raid6_pq

The whole machine for ten seconds, with user stacks:

	kprofx-rec -a -g -d 10

Always the last hour, a minute to a file:

	kprofx-rec -a -F 99 --rotate 60 --keep 60

# SEE ALSO

*kprofx-report*(1), *perf-record*(1)

The manual and an example systemd unit are in share/doc/kprofx, under /usr or
the prefix of the installation.
