#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# targets: host
# One program at -O1 and at -O2, compared with --diff.
# shellcheck disable=SC2317

# shellcheck source=selftests/user/user.sh
. "$(dirname "$0")/user.sh"
# shellcheck source=selftests/lib/diff.sh
. "$SELFTESTS/lib/diff.sh"

ROUNDS=100000000

holds() {
	diff_holds "$1" O1.data O2.data "${@:2}"
}

shared_loops_are_paired() {
	local name

	for name in divide_chain stir; do
		holds "map(select(.symbol == \"$name\")) | max_by(.base) |
			.object == \"levels-O2\" and .status == \"both\" and (.unsure | not) and $2" -s "$1"
	done
}

for level in O1 O2; do
	"${RECORDER[@]}" -o $level.data -- "$HERE/levels-$level" $ROUNDS || ktap_bail "cannot record"
done
ktap_plan 8
ktap_check "the loop that -O2 removes is faster" holds \
	'map(select(.symbol == "sum_invariant"))[0] | .significant and .new < .base / 10'
ktap_check "functions are paired, through a clone" shared_loops_are_paired symbol '.new > 0'
ktap_check "lines are paired" shared_loops_are_paired line '.line == .base_line and .line > 0'
ktap_check "the loops' blocks are paired" shared_loops_are_paired block '.new > 0 and .block > 0'
for key in object symbol line block; do
	ktap_check "by $key: signs flip, samples add up, a capture equals itself" \
		diff_is_sound O1.data O2.data -s $key
done
ktap_done
