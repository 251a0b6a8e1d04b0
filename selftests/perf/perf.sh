# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash source-path=SCRIPTDIR
# What this collection's tests share.

. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/kernel.sh
. "$SELFTESTS/lib/kernel.sh"

((EUID == 0)) || ktap_skip_all "needs root"
cp "$HERE/work" .

# Guests are ours to reconfigure.
in_guest() {
	[[ ${KPROFX_TARGET:-host} != host ]]
}

! in_guest || throttling_prevent

# holds FILE VIEW CONDITION: jq's CONDITION is true of the array of the view's rows.
holds() {
	kprofx-report -i "$1" "--$2" --format=json >rows.json 2>notes
	[[ $(jq --slurp "$3" rows.json) == true ]] && return
	echo "not true of --$2: $3"
	head -n 6 rows.json notes
	return 1
}

work_is_named() {
	holds "$1" functions 'map(select(.object == "work" and .self >= 20) | .symbol) |
		contains(["first", "second"])'
}

work_is_unnamed() {
	holds "$1" functions '(map(.self) | add) >= 40 and all(.symbol != "first")'
}

# warns FILE TEXT
warns() {
	holds "$1" header ".[0].warnings | any(contains(\"$2\"))"
}

# has_chains FILE CALLERS: 95% of the samples in first() have these callers next, as a JSON array.
has_chains() {
	holds "$1" samples "map(select(.symbol == \"first\") |
		[.stack[].symbol | values][:($2 | length)] == $2) |
		length >= 20 and (map(select(.)) | length) >= 0.95 * length"
}
