#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A series of captures: each is whole by itself, and together they miss nothing.
# targets: x86_64-6.1
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/e2e.sh"

PERIOD=1000000

series_record() {
	local file

	kprofx-rec --sampler=module -e cpu-clock -c "$PERIOD" -C 0 -o series --rotate 0.5 -- \
		taskset -c 0 bash -c 'until [[ -e series.000004 ]]; do scenario init reuse; done'
	for file in series.0*; do
		kprofx-report -i "$file" --samples --format=json >>series.samples.json
		kprofx-report -i "$file" --header --format=json >>series.header.json
	done
}

names_are_right_in_each() {
	capture_judge series
	never_wrong series all
	named series M3/kpx_places:places_init
	each named series M5/kpx_one one_work common_work
	holds series header 'length >= 4 and all(.cut_short | not)'
	holds series samples '.[-100:] | any(.object != null and (.object | test("libc|ld-|bash")))'
}

# The truth is the counter's own value.
no_sample_is_missing() {
	local missing

	holds series samples 'map(.time_ns) | . == unique'
	missing=$(query series header --slurp "(map(.events[0].count) | add / $PERIOD | floor) -
		(map(.samples, (.losses[] | select(.reason == \"timer_late\") | .count)) | add)")
	echo "the counter has $missing periods more"
	((missing >= -2 && missing <= STALL_PERIODS))
}

only_the_newest_stay() {
	mkdir kept
	touch kept/{data.000041,data.41,data.000007.old,other.000001}
	kprofx-rec -F 99 -o kept/data --rotate 0.5 --keep 2 -- \
		bash -c 'until compgen -G "kept/data.00004[4-9]" >/dev/null; do sleep 0.1; done'
	ls kept/{data.000007.old,data.41,other.000001}
	equal 2 "$(compgen -G 'kept/data.0000??' | wc -l)"
	[[ ! -e kept/data.000042 ]]
}

witness_start
ktap_plan 4
kallsyms_snapshot
must series_record
ktap_check "each capture has its own names" names_are_right_in_each
ktap_check "no sample falls between two captures" no_sample_is_missing
ktap_check "--keep removes the oldest of the series, and nothing else" only_the_newest_stay
ktap_check "a pipe cannot be rotated" refuses 2 'series of files' kprofx-rec --rotate 1 -o - -- true
ktap_done
