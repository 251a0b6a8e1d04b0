#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Filters as people type them, and calls that must be refused.
# shellcheck disable=SC2317

# shellcheck source=selftests/views/report.sh
. "$(dirname "$0")/report.sh"

spellings_of_an_object() {
	local name

	for name in my_fs my-fs MY_FS ' my_fs ' $'my_fs\r' my_fs.ko my-fs.ko.xz fs/my/my-fs.ko.zst \
		'[my_fs]' 'my_*' my_fs@bb11 my_fs@0xBB11 BB11BB11BB11BB11 'my_fs,' 'idle_mod, my_fs'; do
		equal "$name: 68" "$name: $(kept --object "$name")"
	done
	for name in vmlinux kernel '[kernel.kallsyms]'; do
		equal "$name: 21" "$name: $(kept --object "$name")"
	done
	equal 10 "$(kept --dso /usr/bin/dd)"
}

spellings_of_a_function() {
	local name

	for name in my_write ' my_write' my_fs:my_write my-fs.ko:my_write 'my_write()' 'my_wr*' \
		my_write+0x1c 'my_write+0x1c/0x100 [my_fs]' 'my_write [my_fs]' my_write@0x0; do
		equal "$name: 35" "$name: $(kept --symbol "$name")"
	done
	equal 8 "$(kept --symbol probe)"
	equal 7 "$(kept --symbol my_fs:probe)"
	equal 3 "$(kept --symbol probe@drivers/pci.c)"
	equal 2 "$(kept --symbol flush)"
	equal 8 "$(kept --symbol io::copy)"
	equal 5 "$(kept --symbol 'dd:io::copy(int)')"
	equal 5 "$(kept --symbol _ZN2io4copyEi)"
	equal 13 "$(kept --symbol 'io::copy(char*), walk')"
}

under_takes_in_callees() {
	equal 88 "$(kept --under my-fs)"
	equal 18 "$(kept --under my_init)"
	equal 20 "$(kept --under my_fs --object vmlinux)"
}

picking_code_leaves_its_figures_whole() {
	equal '[["my_write",35,61,61]]' \
		"$(query 'map([.symbol, .self, .total, .total_percent])' --symbol my_write)"
	says '^0.068 s +68.00% +0.088 s +88.00% +68 +<Total>$' --object my_fs
}

tasks_and_cpus() {
	equal 18 "$(kept --comm modprobe)"
	equal 9 "$(kept --comm a-very-long-name-indeed)"
	equal 91 "$(kept --comm dd --comm modprobe)"
	equal 82 "$(kept --pid ' 200 ')"
	equal 9 "$(kept --tid 201)"
	equal 53 "$(kept --cpu '0, 2-3')"
	equal 26 "$(kept --cpu 0,2-3 --comm dd)"
	says '^18 of 100 samples .* 100%' --pid 100
}

time_ranges() {
	equal 10 "$(kept --time 0.0005,0.0105)"
	equal 10 "$(kept --time '500us, 10.5ms')"
	equal 20 "$(kept --time ,0.02)"
	equal 41 "$(kept --time 0.08,)"
	equal 41 "$(kept --time @10.08,)"
	says 'no samples pass the filters' --time 5,6
}

percent_limit() {
	equal '["my_write","main","system_call","vfs_write"]' \
		"$(query 'map(.symbol)' --percent-limit 61%)"
	says '12 rows below 61% left out' --percent-limit 61
}

filters_work_on_every_view() {
	local view

	for view in "${VIEWS[@]}"; do
		kprofx-report "$view" --object my_fs --cpu 1 --comm dd --time 0,1 >/dev/null
		refuses 1 'did you mean my_fs' kprofx-report "$view" --object myfs
	done
}

unknown_names_get_suggestions() {
	refuses 1 "'my_wirte'.*did you mean my_write" kprofx-report --callers my_wirte
	refuses 1 'did you mean walk' kprofx-report --symbol wlak
	refuses 1 'did you mean my_write' kprofx-report --symbol MY_WRITE
	refuses 1 'did you mean my_fs:my_write' kprofx-report --symbol vmlinux:my_write
	refuses 1 'did you mean my_write or vfs_write' kprofx-report --under write
	refuses 1 '--functions lists' kprofx-report --symbol zzzzzz
	refuses 1 'did you mean modprobe' kprofx-report --comm modprob
	refuses 1 'did you mean cpu-clock' kprofx-report --event cpu_clok
	refuses 2 'did you mean symbol' kprofx-report -s symbl
	refuses 2 'did you mean --modules' kprofx-report --moduels
}

an_ambiguous_name_lists_candidates_that_work() {
	local candidates='my_fs:probe@pci.c, my_fs:probe@usb.c, vmlinux:probe'
	local total='map(select(.role == "function").total)'

	refuses 1 "pick one of $candidates\$" kprofx-report --callers probe
	equal '[3,4,1]' "$(query "$total" --callers "$candidates")"
	equal '[1]' "$(query "$total" --callers probe --object kernel)"
	refuses 1 'dd:io::copy\(int\), dd:io::copy\(char\*\)' kprofx-report --callers io::copy
}

wrong_calls_are_refused_before_any_input_is_read() {
	local call

	for call in --format=xml --time=3,1 --time=x '--time=1,2,3' --cpu=a --pid=-1 --object= \
		--percent-limit=101 --percent-limit=0,5 --sort= --callers= --callers --all -Z; do
		refuses 2 '; ' kprofx-report -i absent.data "$call"
	done
}

options_of_perf_name_their_counterparts() {
	refuses 2 'Self and Total' kprofx-report --no-children
	refuses 2 "'-g'.*--tree" kprofx-report --stdio -gcaller
	refuses 2 '--debug-dir' kprofx-report --vmlinux=vmlinux
}

an_export_alone_takes_no_format() {
	refuses 2 '--folded has a format of its own' kprofx-report --folded --format=json
	equal 100 "$(query 'map(.self) | add' --functions --svg flames.svg)"
}

bad_inputs_are_refused() {
	echo hello, this is not a capture >foreign.data
	: >empty.data
	refuses 1 'absent.data.*; ' kprofx-report -i absent.data
	refuses 1 'foreign.data.*; ' kprofx-report -i foreign.data
	refuses 1 'empty.data' kprofx-report -i empty.data
	refuses 1 'directory' kprofx-report -i .
	printf 'event name=e%d\n' {1..257} | "$HERE/make_capture" >crowded.data
	refuses 1 'more than 256 events' kprofx-report -i crowded.data
}

help_and_version() {
	local view

	for view in "${VIEWS[@]}"; do
		says "^  ${view%=*} " --help
	done
	says '^kprofx-report [0-9]' --version
}

check_all
