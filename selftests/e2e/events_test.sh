#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Events, the PMU's interrupt, and what the header says of the machine.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/e2e.sh"

# The sum over all CPUs, or nothing if the PMU has no interrupt.
pmu_interrupts() {
	[[ $HOSTTYPE != x86_64 || -e /sys/bus/event_source/devices/cpu ]] || return 0
	awk '/arm-pmu|riscv-pmu|PMI:/ { for (i = 2; $i ~ /^[0-9]+$/; i++) sum += $i; print sum }' \
		/proc/interrupts | tail -n 1
}

# event_is_named EVENT: its samples alone are right, and the header counts them.
event_is_named() {
	grep -E "\"event\": ?\"$1\"" several.samples.json >"$1.samples.json"
	capture_judge "$1"
	never_wrong "$1" all
	each named "$1" M4/kpx_one one_work common_work
	holds several header ".[0].events | map(select(.name == \"$1\")) | length == 1 and
		(.[0] | .samples == $(wc -l <"$1.samples.json") and .period == 1000000 and
			.count >= .samples * .period * 0.9 and .running_ns > 0 and
			.running_ns <= .enabled_ns)"
}

cycles_come_from_pmu() {
	event_is_named cycles
	holds several header '.[0].sampler == "module"'
	((interrupts_after - interrupts_before >= $(wc -l <cycles.samples.json)))
	[[ $HOSTTYPE == aarch64 ]] || return 0
	kprofx-rec -q -o own.data --sampler=module -c 1000000 \
		-e "$(basename /sys/bus/event_source/devices/armv8*)/cpu_cycles/" -- scenario late
	holds own header '.[0].samples > 0'
}

events_are_listed() {
	kprofx-rec --list-events >events.txt
	grep -w cpu-clock events.txt
	grep -w task-clock events.txt
	if [[ $interrupts_before ]]; then
		grep -E '(^|\s)cycles\b' events.txt
	else
		fails grep -E '^\s*cycles\b' events.txt
	fi
}

default_event_fits() {
	local event=${interrupts_before:+cycles}

	holds brief header ".[0].events | length == 1 and
		.[0].name == \"${event:-cpu-clock}\" and .[0].frequency == 999"
}

cpuinfo() {
	sed -n "/^$1\s*:/ { s/^[^:]*: *//p; q }" /proc/cpuinfo
}

machine_is_described() {
	local arch

	arch=$(uname -m)
	holds brief header ".[0] | .kernel == \"$(uname -r)\" and
		.cpus == $(getconf _NPROCESSORS_ONLN) and
		(.arch == \"$arch\" or .arch == \"${arch/aarch/arm}\") and
		(.cpu_mhz == null or .cpu_mhz > 0) and .cpu_model != \"\" and .cpu_vendor != \"\""
	case $arch in
	x86_64) equal "$(cpuinfo 'model name')" "$(query brief header .cpu_model)" ;;&
	x86_64 | s390x) equal "$(cpuinfo vendor_id)" "$(query brief header .cpu_vendor)" ;;
	esac
	if ! grep -qi mhz /proc/cpuinfo && [[ ! -e /sys/devices/system/cpu/cpu0/cpufreq ]]; then
		holds brief header '.[0].cpu_mhz == null'
		report brief --header | grep -iE '(clock|mhz).*unknown'
	fi
}

# A period of a thousand seconds makes sure that it is too short, however slow the machine.
empty_views_explain() {
	local view format

	equal 1 "$(kprofx-rec -q -o empty.data -e cpu-clock -c 1000000000000 -- echo 1)"
	holds empty header '.[0] | .samples == 0 and .lost == 0'
	for view in functions modules header samples; do
		report empty "--$view" &>view.txt
		grep -iE 'no samples' view.txt
		for format in json csv; do
			report empty "--$view" "--format=$format" >"view.$format"
		done
		jq . view.json
	done
}

witness_start
ktap_plan 7
interrupts_before=$(pmu_interrupts)
must kprofx-rec -o several.data --sampler=module -c 1000000 -e cpu-clock -e task-clock \
	${interrupts_before:+-e cycles} --call-graph=none -- scenario late
interrupts_after=$(pmu_interrupts)
must report_json several samples
must kprofx-rec -o brief.data -- echo 1

ktap_check "several events in one recording" eval \
	"event_is_named cpu-clock; event_is_named task-clock"
if [[ $interrupts_before ]]; then
	ktap_check "cycles come from the PMU's interrupt" cycles_come_from_pmu
else
	ktap_skip "cycles come from the PMU's interrupt" "this machine has none"
fi
ktap_check "--list-events lists what can be sampled" events_are_listed
ktap_check "the default event is the best there is" default_event_fits
ktap_check "R2 the machine is described, or unknown" machine_is_described
ktap_check "R6 echo 1 can be reported on" report brief --functions --modules --header --samples
ktap_check "R6 every view says why it is empty" empty_views_explain
ktap_done
