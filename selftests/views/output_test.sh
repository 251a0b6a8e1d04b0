#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What holds for every view: caveats, formats, terminals and pipes.
# shellcheck disable=SC2016,SC2317

# shellcheck source=selftests/views/report.sh
. "$(dirname "$0")/report.sh"

R1_every_view_states_losses() {
	local view format

	capture lossy.data '/^end/i loss reason=1 cpu=2 event=1 count=25
		/^end/i loss reason=3 cpu=1 event=1 count=4'
	for view in "${VIEWS[@]}"; do
		says 'lost 25 samples \(20.00%\)' lossy.data "$view"
		says 'throttled 4 times' lossy.data "$view"
		says '3 samples \(3.00%\) unresolved' lossy.data "$view"
		for format in json csv; do
			kprofx-report lossy.data "$view" --format="$format" >rows 2>notes
			grep -q 'lost 25 samples' notes
			fails grep -q 'lost 25' rows
		done
	done
	equal '[25,25,[["ring_full",2,25],["throttled",1,4]]]' \
		"$(query '.[0] | [.lost, .events[0].lost, (.losses | map([.reason, .cpu, .count]))]' \
			--header lossy.data)"
}

a_late_timer_is_mentioned_when_it_matters() {
	capture late.data '/^end/i loss reason=2 event=1 count=25'
	says 'timer missed 25 periods \(20.00%\)' late.data
	capture late.data '/^end/i loss reason=2 event=1 count=1'
	fails says 'timer missed|lost' late.data
}

a_whole_capture_has_no_caveats() {
	kprofx-report --cpu 1 --format=json 2>notes >/dev/null
	equal '' "$(<notes)"
}

R6_every_view_says_why_it_is_empty() {
	local view

	capture idle.data '/^samples\|^symbol/d'
	for view in "${VIEWS[@]}"; do
		says 'no samples: .*too briefly' idle.data "$view" --symbol absent
		kprofx-report idle.data "$view" --format=json 2>notes | jq empty
		grep -q 'no samples' notes
	done
}

a_capture_that_is_cut_short_or_damaged_says_so() {
	local view

	capture cut.data '/^end/d'
	cp kprofx.data hurt.data
	printf XXXX | dd of=hurt.data bs=1 seek=100 conv=notrunc status=none
	for view in "${VIEWS[@]}"; do
		says 'cut short' cut.data "$view"
	done
	equal 100 "$(kept cut.data)"
	equal '[true]' "$(query 'map(.cut_short)' --header cut.data)"
	says 'damaged' hurt.data
}

any_prefix_of_a_capture_is_reported_or_refused() {
	local size status

	for ((size = 0; size < $(stat -c %s kprofx.data); size += 61)); do
		status=0
		head -c "$size" kprofx.data | kprofx-report -i - "${VIEWS[@]}" &>/dev/null || status=$?
		((status <= 1))
	done
}

csv_has_the_keys_and_rows_of_json() {
	local view

	for view in "${VIEWS[@]}"; do
		kprofx-report "$view" --format=csv >rows 2>/dev/null
		equal "$(query '.[0] | keys_unsorted | join(",")' "$view")" "\"$(head -1 rows)\""
		equal "$(query 'length + 1' "$view")" "$(wc -l <rows)"
	done
}

names_stay_plain_text() {
	local view format name='=cmd()%1b[2J%0a%ff%22a;b,c%5c'

	capture odd.data "s/name=walk/name=$name/; s/comm=dd/comm=$name/; s/name=my_fs/name=$name/
		s/name=.init.text/name=$name/; s/name=cpu-clock/name=$name/; s/kernel=6/kernel=$name/
		/^end/i warning text=$name"
	for format in text json csv; do
		for view in "${VIEWS[@]}" -scomm,symbol,section; do
			kprofx-report odd.data "$view" --format="$format" >"rows.$format" 2>notes
			LC_ALL=C fails grep -q '[^ -~]' "rows.$format" notes
			[[ $format != json ]] || jq empty rows.json
			[[ $format != csv ]] || fails grep -Eq '(^|,)"?=' rows.csv
		done
	done
	equal '"=cmd()\\x1b[2J\\x0a\\xff\"a;b,c\\"' "$(query '.[0].comm' odd.data -s comm)"
	grep -qF ",\"'=cmd()\\x1b[2J\\x0a\\xff\"\"a;b,c\\\"," rows.csv
}

output_does_not_depend_on_the_machine() {
	capture long.data 's/^samples n=1\(.\) /samples n=5000\1 /; s/time=100[0-9]*//'
	kprofx-report long.data "${VIEWS[@]}" >expected
	LC_ALL=C.UTF-8 TZ=Asia/Tokyo COLUMNS=20 kprofx-report -i - "${VIEWS[@]}" <long.data >actual
	cmp expected actual
	taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" kprofx-report long.data "${VIEWS[@]}" >actual
	cmp expected actual
	grep -q '^Started  *2023-11-14T22:13:20Z$' actual
}

a_closed_pipe_ends_it_quietly() {
	capture long.data 's/^samples n=1 /samples n=50000 /'
	kprofx-report long.data --samples 2>notes | head -1 >/dev/null
	equal '' "$(<notes)"
}

a_full_disk_is_an_error() {
	refuses 1 'cannot write.*space' bash -c 'kprofx-report >/dev/full'
}

text_fits_the_terminal() {
	local view width

	capture wide.data "s/name=memcpy/name=a$(printf 'very_%.0s' {1..30})long_name/"
	for width in 60 80; do
		for view in "${VIEWS[@]/--samples/-w}"; do
			on_terminal "$width" "NO_COLOR=1 LC_ALL=C kprofx-report --no-pager wide.data $view" >shown
			grep -q 'unresolved' shown
			fails grep -E "^.{$((width + 1))}" shown
		done
	done
	grep -q 'avery_.*\.\..*_name$' shown
}

a_long_name_does_not_cost_the_figures() {
	capture wide.data "s/name=memcpy/name=a$(printf 'very_%.0s' {1..30})long_name/"
	on_terminal 80 'NO_COLOR=1 kprofx-report --no-pager wide.data' >shown
	grep -Eq 'Self +Self% +Total +Total%' shown
}

colour_and_pager_are_for_terminals() {
	export PAGER='sed s/^/paged:/'
	unset NO_COLOR
	on_terminal 80 kprofx-report >shown
	grep -q $'^paged:.*\e\\[' shown
	on_terminal 80 'NO_COLOR=1 kprofx-report --no-pager' >shown
	fails grep -q $'paged\\|\e' shown
	kprofx-report >shown
	fails grep -q $'paged\\|\e' shown
}

check_all
