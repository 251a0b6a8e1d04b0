# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034 # measure() leaves its results for the parts
# Timing commands and printing rows, for the parts of scripts/bench.

die() {
	echo "bench: $*" >&2
	exit 1
}

calc() {
	awk "BEGIN { printf \"%.6g\", $* }"
}

# measure RUNS COMMAND...: sets seconds, cpu_seconds and megabytes to those of the fastest run.
measure() {
	local run start took user system kilobytes

	seconds=1e9
	for ((run = 0; run < $1; run++)); do
		start=$EPOCHREALTIME
		/usr/bin/time -o "$WORK/time" -f '%U %S %M' "${@:2}" >/dev/null 2>"$WORK/errors" ||
			die "'${*:2}' failed: $(tail -n 1 "$WORK/errors")"
		took=$(calc "$EPOCHREALTIME - $start")
		if (($(calc "($took < $seconds)"))); then
			read -r user system kilobytes <"$WORK/time"
			seconds=$took cpu_seconds=$(calc "$user + $system")
			megabytes=$(calc "$kilobytes / 1000")
		fi
	done
}

heading() {
	printf '%-50s %11s %11s %8s %7s\n' "$1" "${2:-perf}" "${3:-kprofx}" ratio goal
}

# row WORK UNIT PERF KPROFX GOAL: the ratio, PERF to KPROFX, should be GOAL at least.
row() {
	awk -v work="$1" -v unit="$2" -v theirs="$3" -v ours="$4" -v goal="$5" '
		function figure(value) {
			return sprintf(value >= 100 ? "%.0f %s" : "%.3g %s", value, unit)
		}
		BEGIN {
			ratio = theirs / ours
			printf "  %-48s %11s %11s %7.2fx %6gx%s\n", work, figure(theirs), figure(ours),
				ratio, goal, (ratio >= goal ? "" : "  missed")
		}'
}

# samples_in FILE: of a capture or a perf.data
samples_in() {
	kprofx-report -i "$1" --header --format=json 2>/dev/null | jq .samples
}

bytes_a_sample() {
	calc "$(stat -c %s "$1") / $(samples_in "$1")"
}

# record_together NAME SECONDS HZ MODE: all three recorders watch one run of the workload.
record_together() {
	local name=$WORK/$1 workload recorders=()
	local rate=(-q -e cpu-clock -F "$3" "--call-graph=$4")

	[[ ! -e $name.kprofx ]] || return 0
	"$SOURCES/workload" "$2" 2 &
	workload=$!
	perf record "${rate[@]}" -o "$name.perf" -p $workload >/dev/null &
	recorders+=($!)
	perf record "${rate[@]}" -z -o "$name.perf-z" -p $workload >/dev/null &
	recorders+=($!)
	kprofx-rec "${rate[@]}" --sampler=perf -o "$name.kprofx" -p $workload
	wait "${recorders[@]}"
	wait $workload || die "the workload failed"
}
