# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash source-path=SCRIPTDIR
# What the end-to-end tests share: record a scenario, have it judged, ask for the verdicts.

. "$(dirname "$0")/../lib/ktap.sh"
. "$SELFTESTS/lib/kernel.sh"
. "$HERE/witness.sh"

export TEST_MODULES
PATH=$HERE:$PATH

# A spin lasts 40 of the witness's ticks, which come as often as samples do.
SPIN_MINIMUM=20
# A virtual CPU that is not running as its timer is stopped counts on, and nothing says so. This
# many periods of 1 ms allow for that, and are half of what one drain brings.
# shellcheck disable=SC2034
STALL_PERIODS=100

test_modules_unload() {
	local path

	for path in /sys/module/kpx_*; do
		[[ ${path##*/} == kpx_witness ]] || rmmod "${path##*/}"
	done
}

witness_start() {
	require_kprofx
	require_test_modules kpx_witness
	test_module_load kpx_witness || ktap_bail "cannot load kpx_witness.ko"
	ktap_defer test_modules_unload
	throttling_prevent
}

kallsyms_snapshot() {
	witness_command mark
	cat /proc/kallsyms >kallsyms
}

# must COMMAND...: set-up, without which the test cannot go on.
must() {
	"$@" &>must.log && return
	ktap_note <must.log
	ktap_bail "failed: $*"
}

# report NAME OPTION...: reports on the capture NAME.data.
report() {
	kprofx-report -i "$1.data" "${@:2}"
}

# report_json NAME VIEW [OPTION]...: the name of a file with that view, which is made once.
report_json() {
	if [[ ! -e $1.$2.json ]] && ! report "$1" "--$2" --format=json "${@:3}" >"$1.$2.json" 2>notes; then
		cat notes >&2
		return 1
	fi
	echo "$1.$2.json"
}

# query NAME VIEW JQ_ARGUMENT...
query() {
	local file

	file=$(report_json "$1" "$2") && jq -r "${@:3}" "$file"
}

# holds NAME VIEW CONDITION: the jq condition is true of the array of rows.
holds() {
	[[ $(query "$1" "$2" --slurp "$3") == true ]] && return
	echo "not true of --$2: $3"
	head -n 5 "$1.$2.json" | cut -c-1500
	return 1
}

# capture_judge NAME: holds NAME.data against the truth so far; see judge.c.
capture_judge() {
	[[ -e kallsyms ]] || kallsyms_snapshot
	report_json "$1" samples >/dev/null || return
	judge /proc/kpx_witness kallsyms <"$1.samples.json" >"$1.tally" 2>"$1.wrong" && return
	cat "$1.wrong"
	return 1
}

# tally NAME KEY: sums the verdicts whose keys match into $samples, $named, $placed and $wrong.
# shellcheck disable=SC2053 # KEY is a pattern
tally() {
	local key s n p w

	samples=0 named=0 placed=0 wrong=0
	while read -r key s n p w; do
		[[ $key != $2 ]] || ((samples += s, named += n, placed += p, wrong += w, 1))
	done <"$1.tally"
	echo "$2: $samples samples, $named named, $placed placed, $wrong wrong"
	((wrong == 0)) || cut -c-900 "$1.wrong"
}

# never_wrong NAME KEY [MINIMUM]: there are enough such samples, each right or unknown.
never_wrong() {
	tally "$1" "$2"
	((wrong == 0 && samples >= ${3:-$SPIN_MINIMUM}))
}

# named NAME KEY [MINIMUM]: as never_wrong, and 99% have their name, object and section.
named() {
	never_wrong "$@" && ((named * 100 >= samples * 99 && placed * 100 >= samples * 99))
}

# placed NAME KEY: as named, but the function may be unknown.
placed() {
	never_wrong "$@" && ((placed * 100 >= samples * 99))
}

# each CHECK NAME PREFIX LABEL...: CHECK holds for every spin on its own.
each() {
	local label status=0

	for label in "${@:4}"; do
		"$1" "$2" "$3:$label" || status=1
	done
	return $status
}

# artifacts_keep NAME: hands the capture and its reports, NAME.VIEW.FORMAT, to the cross tests.
artifacts_keep() {
	local file

	[[ ${KPROFX_ARTIFACTS:-} ]] || return 0
	mkdir -p "$KPROFX_ARTIFACTS/portable"
	for file in "$1".data "$1".*.{text,json,csv}; do
		[[ ! -e $file ]] || cp "$file" "$KPROFX_ARTIFACTS/portable/"
	done
}
