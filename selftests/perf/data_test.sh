#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Files from the perf that is installed here give the counts that it reports itself.
# targets: host x86_64-6.1 s390x-6.1 x86_64-new
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/perf.sh"

command -v perf >/dev/null || ktap_skip_all "needs perf"
# perf's cache, and ours, is ~/.debug.
export HOME=$SCRATCH
unset PERF_BUILDID_DIR DEBUGINFOD_URLS

# record FILE [OPTION]...
record() {
	perf record -q -o "$1" -e cpu-clock -F 999 --no-bpf-event "${@:2}" -- ./work 150
}

# Sums "OBJECT SYMBOL COUNT" lines. perf may choose another alias, so kernel names become addresses.
# Padding and the linker's labels are functions to perf, and count only as another name for one.
by_function() {
	awk 'FILENAME == "kallsyms" {
			if (!($3 in address)) address[$3] = "" $1
			if ($3 !~ /^(__pfx_.*|__cfi_.*|_.*_text_(start|end)|_s?text)$/) is_function["" $1]
			next
		}
		$1 == "work" && $2 ~ /^(first|second|in_kernel|outer)$/ { sum[$2] += $3 }
		$1 == "vmlinux" && $2 in address && address[$2] in is_function { sum[address[$2]] += $3 }
		{ all += $3 }
		END { for (name in sum) print name, sum[name]; print "all", all }' kallsyms - | sort
}

counts_are_perfs() {
	perf report -i "$1" -q -n --no-children -g none -s dso,sym 2>/dev/null |
		awk 'NF >= 5 { print $4 == "[k]" ? "vmlinux" : $3, $5, $2 }' | by_function >theirs
	kprofx-report -i "$1" --format=json 2>/dev/null |
		jq -r 'select(.self > 0) | "\(.object) \(.symbol) \(.self)"' | by_function >ours
	diff theirs ours
	grep -q '^first ' ours
	grep -q '^[0-9a-f]\{8,\} ' ours
}

plain() {
	record plain.data
	counts_are_perfs plain.data
	# An interrupt may take a sample into a module.
	holds plain.data header ".[0] | .arch == \"$(uname -m)\" and .kernel == \"$(uname -r)\" and
		.sampler == \"perf.data\" and .lost == 0 and (.warnings | all(contains(\"in modules\")))"
}

# With -z or a pipe, perf lists no build IDs unless it is told to.
compressed_with_chains() {
	record z.data -z --buildid-mmap -g -e task-clock
	equal "$(perf script -i z.data -G -F event | sort | uniq -c | awk '{ print $2 $1 }')" \
		"$(kprofx-report -i z.data --header --format=json |
			jq -r '.events[] | "\(.name):\(.samples)"')"
	# perf has no user frame pointers for s390x.
	[[ $HOSTTYPE == s390x ]] || has_chains z.data '["outer", "main"]'
}

dwarf_chains() {
	record dwarf.data -z -m 4M --buildid-mmap --call-graph=dwarf,4096
	has_chains dwarf.data '["outer", "main"]'
}

through_a_pipe() {
	record - --buildid-mmap | tee pipe.data | kprofx-report -i - --format=json >piped
	work_is_named pipe.data
	cmp piped rows.json
	holds pipe.data header '.[0] | .events[0].name == "cpu-clock" and .arch != null'
}

without_build_ids() {
	record bare.data --no-buildid --no-buildid-mmap 2>/dev/null || record bare.data --no-buildid
	work_is_unnamed bare.data
	warns bare.data "no build IDs"
}

rebuilt_program() {
	rm work # the cache has a hard link to it
	cp /bin/true work
	work_is_named plain.data
	HOME=/nonexistent work_is_unnamed plain.data
}

cut_short() {
	head -c $(($(stat -c %s pipe.data) - 1001)) pipe.data >cut.data
	warns cut.data "cut short"
	holds cut.data header '.[0].samples >= 100'
}

unsupported() {
	record threads.data --threads
	refuses 1 "directory data" kprofx-report -i threads.data
	perf stat record -o stat.data -e task-clock -- true
	refuses 1 "perf stat" kprofx-report -i stat.data
}

grep -v '\]$' /proc/kallsyms >kallsyms
ktap_plan 8
ktap_check "counts equal perf report's" plain
ktap_check "two events, compressed, with frame pointers" compressed_with_chains
ktap_check "DWARF chains" dwarf_chains
ktap_check "through a pipe" through_a_pipe
ktap_check "without build IDs nothing is named" without_build_ids
ktap_check "a file that is cut short" cut_short
ktap_check "what is not supported is named" unsupported
ktap_check "a rebuilt program is named from perf's cache, or not at all" rebuilt_program
ktap_done
