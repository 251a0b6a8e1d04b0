kprofx-report(1) "kprofx" "kprofx manual"

; SPDX-License-Identifier: GPL-2.0

# NAME

kprofx-report - show where the time went in a capture

# SYNOPSIS

*kprofx-report* [*-i* _FILE_|*-*]... [_VIEW_]... [_FILTER_]... [_OPTION_]...

# DESCRIPTION

Reads captures of *kprofx-rec*(1) and files of *perf-record*(1). It needs no
privilege. A name is right or unknown: code without a symbol is shown as
a place such as xfs:.text+0x800, and a file is used only if its build ID matches.

*Self* is the samples taken in a function, and *Total* those with it anywhere on
the stack. Figures are seconds for clocks and counts for other events.

A _SYM_ is a function: probe, xfs:probe or probe@pci.c.

# VIEWS

Name as many as you like.

*--functions*
	Self and Total per function. This is the default.

	*-s*, *--sort* _KEYS_
		Group by any of object, section, symbol, file, line, comm, pid,
		tid and cpu, with commas between them.

	*-w*, *--vma*
		Add each function's vma; see *THE VMA COLUMN*.

*--modules*
	Each module load with its base, true .text start, sections and hottest
	functions. *--all* adds loads without samples.

*--loads*
	Module loads and unloads in time order: how long each init took, whether
	it failed, and what ran.

*--header*
	What was recorded, where and how; losses and warnings.

*--callers* _SYM_
	Who calls a function, and what it calls.

*--tree*
	The call tree from the outermost callers down or, with *--bottom-up*,
	from the sampled functions up.

*--lines*
	Figures per source line, with the calls at which it was inlined.

*--details*
	Each function's sampled instructions, with their vma.

*--annotate* _SYM_, *--blocks* _SYM_
	A function's instructions and source, or its basic blocks and loops, with
	their samples. These need LLVM's library.

*--samples*
	Every sample in time order, with its call chain.

*--resolve* [_ADDR_]...
	The object, function, vma, line and frame rule of each _ADDR_, or of each
	line of standard input. It takes what an oops prints, such as
	'probe+0x1c/0x80 [xfs]'.

*--diff* _BASE_
	What got slower or faster since the capture _BASE_, and whether that is
	more than noise. Repeat it and *-i* for several runs a side.

	*-s*, *--sort* _KEY_
		Compare by object, symbol, line or block.

	*--shares*
		Compare shares of the whole, not time or events.

	*--ratios*
		Show new over base in place of the difference.

	*--fail-above* _PERCENT_
		Exit with 3 if the total or a function is significantly slower,
		and by more than _PERCENT_.

*--top*
	A live view in the terminal, of a pipe or a saved capture.

# EXPORTS

Exports do not reveal where the kernel was loaded. A _FILE_ is written whole or
not at all, and *-* is standard output.

*--html* _FILE_
	One offline page with flame graph, timeline, tables and code.

*--svg* _FILE_
	A flame graph that stands alone.

*--folded*
	Stacks for flamegraph.pl, inferno and speedscope. *--periods* counts
	nanoseconds or events, not samples.

*--pprof* _FILE_
	A profile for go tool pprof, Pyroscope and Parca.

# FILTERS

A sample must pass every filter. Lists have commas, and names may have \* and ?.
In module names, - and \_ are equal.

*--object* _NAMES_, *--symbol* _NAMES_
	Samples in these modules, programs or libraries, or in these functions.
	These two choose rows and leave their figures alone; the others change
	what counts as 100%.

*--under* _NAMES_
	Samples with such an object or function anywhere on the stack.

*--comm* _NAMES_, *--pid* _LIST_, *--tid* _LIST_
	Tasks by name, processes, threads.

*-C*, *--cpu* _LIST_
	CPUs, such as 0,2-3.

*-e*, *--event* _NAMES_
	Events. Each has its own table.

*--time* _A_,_B_
	Seconds since the start. Either end may be left out.

*--percent-limit* _N_
	Leave out rows whose total is below _N_ percent.

# OPTIONS

*-i*, *--input* _FILE_
	Read _FILE_ in place of kprofx.data, or standard input with *-*. Several
	are merged.

*--format* *text*|*json*|*csv*
	JSON has one row a line.

*--debug-dir* _DIR_
	Also look under _DIR_ for debug files, by build ID. May be repeated.

*--no-pager*
	Write straight to the terminal.

*-h*, *--help*, *-V*, *--version*
	Show a summary of the options, or the version, and exit.

# THE VMA COLUMN

A vma is an address *in the binary file*, not in memory, so *objdump*(1) and
*addr2line*(1) take it as it is. With *-w* it is where the function starts. With
*--details*, the lines below a function have the vma of each sampled
instruction.

In a program or library
	It is the link address.

In a module
	Each section of a .ko starts anew, so it is the offset in the section
	that is named beside it:

	addr2line -e my_fs.ko -j .init.text 0x10

In vmlinux
	It is the link address if the debug file is found, and else the offset
	from .text. The view says which.

# ENVIRONMENT

*DEBUGINFOD_URLS*
	Servers to ask for debug files.

*KPROFX_LLVM*
	The major version of LLVM to use, in place of the newest.

*NO_COLOR*, *PAGER*
	Turn colour off; name a pager other than *less*(1).

*PERF_BUILDID_DIR*
	perf's cache, for perf.data files. The default is ~/.debug.

# EXIT STATUS

0, or 1 for a failure or an unknown name, 2 for a wrong call, and 3 from
*--fail-above*.

# EXAMPLES

Time per module, and what each init did:

	kprofx-report --modules --loads

A page about xfs and the kernel code that it calls:

	kprofx-report --under xfs --html xfs.html

The machine, live:

	sudo kprofx-rec -a -o - | kprofx-report -i - --top

# SEE ALSO

*kprofx-rec*(1)

The manual, with the keys of JSON and CSV, is in share/doc/kprofx, under /usr or
the prefix of the installation.
