#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each failure is one line with cause and remedy, and leaves an earlier capture as it was.
# targets: x86_64-6.1
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/e2e.sh"

CPU=/sys/devices/system/cpu/cpu1/online

# harmless STATUS CAUSE REMEDY COMMAND...: both patterns match the one line, in this order.
harmless() {
	refuses "$1" "($2).*($3)" "${@:4}"
	cmp earlier out/kprofx.data
	equal kprofx.data "$(ls -A out)"
}

record() {
	kprofx-rec -o out/kprofx.data "$@" -- touch out/ran
}

record_as_nobody() {
	cp "$(command -v kprofx-rec)" .
	setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps=-all \
		./kprofx-rec -o out/kprofx.data --sampler=module -- touch out/ran
}

record_without_installed_modules() {
	unshare --mount sh -c 'mount -t tmpfs none /lib/modules &&
		exec kprofx-rec -o out/kprofx.data --sampler=module -- touch out/ran'
}

cpu_online() {
	echo "$1" >"$CPU"
}

require_kprofx
require_test_modules kpx_future
ktap_plan 8
mkdir -m 777 out
chmod 755 .
must kprofx-rec -o out/kprofx.data -- true
cp out/kprofx.data earlier
chmod 666 out/kprofx.data

ktap_check "no privilege" harmless 1 'CAP_SYS_ADMIN|privilege' 'sudo|root' record_as_nobody
if [[ -e /sys/bus/event_source/devices/cpu ]]; then
	ktap_skip "an event that the machine lacks" "it has a PMU"
else
	ktap_check "an event that the machine lacks" \
		harmless 1 cache-misses '--list-events|cpu-clock' record -e cache-misses
fi
ktap_check "an event that no machine has" harmless 2 cylces '--list-events|cycles' record -e cylces
if [[ -e $CPU ]]; then
	ktap_defer cpu_online 1
	must cpu_online 0
	ktap_check "an offline CPU" harmless 1 'CPU 1 .*(offline|not online)' 'online|-C' record -C 1
	must cpu_online 1
else
	ktap_skip "an offline CPU" "none can be taken offline"
fi

ktap_check "a missing input file" harmless 1 'absent.data' 'kprofx-rec|-i' kprofx-report -i absent.data
ktap_check "a foreign input file" harmless 1 'kprofx-rec.* not a.* capture' 'kprofx-rec|-i' \
	kprofx-report -i "$(command -v kprofx-rec)"

must rmmod kprofx
ktap_check "no module" harmless 1 'kprofx(\.ko| module)' 'insmod|install|modprobe' \
	record_without_installed_modules
must test_module_load kpx_future
ktap_check "R3 a module of another protocol" harmless 1 '99\.0\.0' 'rmmod|rebuild|build|install' \
	record --sampler=module
ktap_done
