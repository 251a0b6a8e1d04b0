#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The lines of a module that the real loader placed, with and without its .ko.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/e2e.sh"

# record NAME FILE: the file's name is kept off the command line, where the recorder would see it.
record() {
	# shellcheck disable=SC2016
	must env FILE="$2" kprofx-rec -e cpu-clock -o "$1.data" -- \
		bash -ec '. witness.sh; insmod "$FILE"; trigger kpx_one work; rmmod kpx_one'
}

lines() {
	report "$1" --lines --object kpx_one --format=json "${@:2}"
}

# By DWARF, each line's outermost function must be the one that the kernel's symbols name.
lines_fit_symbols() {
	lines "$@" | tee lines.json
	jq -se 'map(select(.self > 0 and (.symbol | IN("one_work", "common_work")))) |
		(map(.self) | add >= 40) and
		all(([.] + .inlined_at | last) as $outer |
			.line > 0 and $outer.function == .symbol and ($outer.file | endswith("/pair.h")))' \
		lines.json
}

witness_start
ktap_plan 3
mkdir build .away
cp "$TEST_MODULES/kpx_one.ko" build
record kept build/kpx_one.ko
mv build/kpx_one.ko .away
record bare .away/kpx_one.ko
cp "$TEST_MODULES/kpx_two.ko" build/kpx_one.ko

ktap_check "R5 the capture keeps its lines when the .ko is replaced" lines_fit_symbols kept
ktap_check "M9 lines come from a file with the build ID" lines_fit_symbols bare --debug-dir .away
ktap_check "M9 lines come from no other build" holds bare lines \
	'map(select(.object == "kpx_one")) | length > 0 and all(.line == null)'
ktap_done
