# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # measure() sets them
# User stacks by call-frame information, from 8 KiB copies at 2 kHz.

record_together dwarf 4 2000 dwarf,8192
dwarf=$WORK/dwarf
ours=$(bytes_a_sample "$dwarf.kprofx")

heading "DWARF chains, $(samples_in "$dwarf.kprofx") samples"
row "bytes a sample" B "$(bytes_a_sample "$dwarf.perf")" "$ours" 100
row "bytes a sample, against perf record -z" B "$(bytes_a_sample "$dwarf.perf-z")" "$ours" 5

# cpu_a_sample RECORDER... -- REPORTER...: the workload is no child of theirs, and so not counted.
cpu_a_sample() {
	local recorder=() recording

	while [[ $1 != -- ]]; do
		recorder+=("$1")
		shift
	done
	"$SOURCES/workload" 4 2 &
	measure 1 "${recorder[@]}" -q -e cpu-clock -F 2000 --call-graph=dwarf,8192 \
		-o "$dwarf.timed" -p $!
	recording=$cpu_seconds
	measure 1 "${@:2}" -i "$dwarf.timed"
	calc "1e6 * ($recording + $cpu_seconds) / $(samples_in "$dwarf.timed")"
}

row "CPU time a sample, to record and report" us \
	"$(cpu_a_sample perf record -- perf report --stdio --no-inline -s dso,sym)" \
	"$(cpu_a_sample kprofx-rec --sampler=perf -- kprofx-report --functions --tree)" 5
