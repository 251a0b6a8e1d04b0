#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The recorder is late, lives in other namespaces, or comes and goes during a long init.
# targets: *-6.1 x86_64-new
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/e2e.sh"

RECORD=(with-pid kprofx-rec --sampler=module -e cpu-clock)

# churn_is_named NAME: for the steps init and reuse.
churn_is_named() {
	capture_judge "$1"
	never_wrong "$1" all
	named "$1" M3/kpx_places:places_init
	named "$1" M3-failed/kpx_places:places_init
	named "$1" reused-core/M5
	each named "$1" M5/kpx_one one_work common_work
	each named "$1" M5/kpx_two common_work two_work
}

drained_late() {
	"${RECORD[@]}" -o late.data -m 16M -- scenario stop init reuse continue
	churn_is_named late
	holds late header '.[0].lost == 0'
	holds late functions 'any(.object != null and (.object | test("libc|ld-|bash")))'
}

in_namespaces() {
	unshare --time --monotonic=1000000 --pid --fork --mount-proc \
		"${RECORD[@]}" -o inside.data -- with-pid --file scenario.pid scenario init reuse
	churn_is_named inside
}

own_view_of_pids() {
	local pid

	pid=$(<scenario.pid)
	((pid < 10))
	grep -F '"one_work"' inside.samples.json >spins.samples.json
	holds spins samples "length > 0 and all(.pid == $pid and .tid == $pid and .comm == \"scenario\")"
}

long_init_start() {
	row T3
	echo Y >"$WITNESS/hold"
	insmod "$TEST_MODULES/kpx_places.ko" &
	loader=$!
}

long_init_end() {
	echo N >"$WITNESS/hold"
	wait "$loader" && rmmod kpx_places
}

# The init outlasts the recording on both sides.
started_during_init() {
	scenario await
	"${RECORD[@]}" -o during.data -p "$loader" -- scenario await
	capture_judge during
	never_wrong during all
	named during T3/kpx_places:init_round
}

has_samples_in_init() {
	report killed --functions --format=json 2>/dev/null |
		jq -se "map(select(.object == \"kpx_places\") | .self) | add >= 2 * $SPIN_MINIMUM"
}

killed_during_init() {
	capture_judge killed
	never_wrong killed all
	named killed T3/kpx_places:init_round
	holds killed header '.[0].cut_short'
}

witness_start
ktap_plan 5
kallsyms_snapshot
ktap_check "T1 all streams are drained late" drained_late
ktap_check "T2 the recorder is in time and PID namespaces" in_namespaces
ktap_check "T2 PIDs are the recorder's own" own_view_of_pids

ktap_defer long_init_end
"${RECORD[@]}" -o killed.data -a -F 499 &>killed.log &
recorder=$!
ktap_defer kill -KILL "$recorder"
must wait_until test -s killed.data
long_init_start
wait_until has_samples_in_init >/dev/null
kill -KILL "$recorder"
wait "$recorder" 2>/dev/null
ktap_check "T3 recording starts during a long init" started_during_init
long_init_end
ktap_check "T3 the recorder is killed during a long init" killed_during_init
ktap_done
