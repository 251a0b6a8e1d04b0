#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Records a module before and after it is made slower. cross/rebuilt_test.sh compares the captures.
# targets: *-6.1 riscv64-6.12
# shellcheck source-path=SCRIPTDIR disable=SC2317
. "$(dirname "$0")/e2e.sh"

SOURCE=/run/kpx_pace.c
SAMPLES_WANTED=150
rounds=20000000

# record VERSION CAPTURE
record() {
	kprofx-rec -q -e cpu-clock -o "$2.data" -- \
		insmod "$TEST_MODULES/$1/kpx_pace.ko" rounds="$rounds" && rmmod kpx_pace
}

# record_with_text VERSION: the source is edited in place, as a driver's would be.
record_with_text() {
	cp "$TEST_MODULES/$1/source" "$SOURCE" && cp "$SOURCE" "$1.c" &&
		touch -r "$TEST_MODULES/$1/source" "$SOURCE" && record "$1" "$1-text" && rm "$SOURCE"
}

module_samples() {
	report "$1" --format=json 2>/dev/null | jq -s 'map(select(.object == "kpx_pace").self) | add // 0'
}

second_loop_is_slower() {
	kprofx-report --diff base-text.data -i slower-text.data --format=json | jq -es \
		'.[0] | .object == "kpx_pace" and .symbol == "pace_loops" and .change > 0 and .significant'
}

require_kprofx
[[ -e $TEST_MODULES/slower/kpx_pace.ko ]] || ktap_skip_all "kpx_pace.ko was not built"
ktap_defer rmmod kpx_pace
ktap_defer rm -f "$SOURCE"
ktap_plan 1

# Every capture has the same amount of work: the least that gives enough samples on this machine.
while must record base base-bare && samples=$(module_samples base-bare) &&
	((samples < SAMPLES_WANTED)); do
	((rounds < 1 << 34)) || ktap_bail "kpx_pace gets no samples"
	((rounds = rounds * (SAMPLES_WANTED * 5 / 4) / (samples + 10) + rounds / 4))
done
must record slower slower-bare
must record_with_text base
must record_with_text slower
ktap_check "the function that was made slower is the top row" second_loop_is_slower
if [[ ${KPROFX_ARTIFACTS:-} ]]; then
	mkdir -p "$KPROFX_ARTIFACTS/rebuilt"
	cp {base,slower}{-bare.data,-text.data,.c} "$KPROFX_ARTIFACTS/rebuilt/"
fi
ktap_done
