#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A stopped recorder and a tiny ring: every sample is accounted for, and layouts are not lost.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/e2e.sh"

PERIOD=1000000

# A timer that is served late skips periods, so the counter is an upper bound, and the witness's
# timer, which skips the same ones, a lower. $KPROFX_STEADY_CLOCK says that none is ever late.
adds_up() {
	local written lost count cpus produced periods ticks

	read -r written lost count cpus < <(query tiny header \
		'"\(.samples) \(.lost) \(.events[0].count) \(.cpus)"')
	produced=$((written + lost)) periods=$((count / PERIOD))
	ticks=$(($(<"$WITNESS/spins") * $(<"$WITNESS/ticks")))
	echo "$written written, $lost lost; $periods periods counted, $ticks ticks witnessed"
	equal "$written" "$(wc -l <tiny.samples.json)"
	((lost > 0 && produced <= periods + cpus && produced * 10 >= ticks * 9))
	[[ ! ${KPROFX_STEADY_CLOCK:-} ]] || ((produced * 200 >= periods * 199))
}

every_view_tells() {
	local lost view

	lost=$(query tiny header .lost)
	for view in functions modules header samples; do
		report tiny "--$view" 2>&1 | tr -d , >view.txt
		grep -iE "$lost .*lost|lost.* $lost" view.txt
	done
	tr -d , <recorder.log | grep -E "$lost .*lost|lost.* $lost"
}

# kpx_places came while the recorder was stopped, and spun once it went on.
layouts_survive() {
	never_wrong tiny all
	named tiny 'resident/*' 1
	report tiny --modules --all --format=json >all.modules.json
	holds all modules 'map(.name) | contains(["kpx_one", "kpx_two", "kpx_places"])'
}

witness_start
ktap_plan 4
must with-pid kprofx-rec -o tiny.data --sampler=module -a -e cpu-clock -c "$PERIOD" -m 16K -- \
	scenario stop late reuse init arrive continue resident
mv must.log recorder.log
must capture_judge tiny
ktap_check "written + lost = produced" adds_up
ktap_check "losses have reasons and CPUs" holds tiny header \
	'.[0] | (.losses | map(.count) | add) == .lost and .events[0].lost == .lost and
		all(.losses[]; .reason != null and .cpu != null)'
ktap_check "R1 every view tells of the loss" every_view_tells
ktap_check "modules loaded meanwhile still resolve" layouts_survive
ktap_done
