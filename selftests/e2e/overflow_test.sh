#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A stopped recorder and a tiny ring: every sample is accounted for, and layouts are not lost.
# targets: x86_64-6.1
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/e2e.sh"

PERIOD=1000000

# A timer that is served late skips periods; the header counts those beside the lost samples.
# Each CPU's last period is not over when the recording ends.
adds_up() {
	local written lost late count cpus missing

	read -r written lost late count cpus < <(query tiny header '[.samples, .lost,
		([.losses[] | select(.reason == "timer_late").count] | add // 0),
		.events[0].count, .cpus] | @tsv')
	missing=$((count / PERIOD - written - lost - late))
	echo "$written written, $lost lost, $late late; the counter has $missing periods more"
	equal "$written" "$(wc -l <tiny.samples.json)"
	((missing >= -cpus && missing <= 2 * cpus + STALL_PERIODS))
	# The witness's ticks came as often as samples, and bound what was produced from below.
	((lost > 0 && (written + lost) * 10 >= $(<"$WITNESS/spins") * $(<"$WITNESS/ticks") * 9))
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
	report_json tiny modules --all
	holds tiny modules 'map(.name) | contains(["kpx_one", "kpx_two", "kpx_places"])'
}

witness_start
ktap_plan 4
must with-pid kprofx-rec -o tiny.data --sampler=module -a -e cpu-clock -c "$PERIOD" -m 16K -- \
	scenario stop late reuse init arrive continue resident
mv must.log recorder.log
must capture_judge tiny
ktap_check "written + lost = produced" adds_up
ktap_check "losses have reasons and CPUs" holds tiny header \
	'.[0] | (.losses | map(select(.reason == "ring_full").count) | add) == .lost and
		.events[0].lost == .lost and
		all(.losses[]; .reason != null and .cpu != null)'
ktap_check "R1 every view tells of the loss" every_view_tells
ktap_check "modules loaded meanwhile still resolve" layouts_survive
ktap_done
