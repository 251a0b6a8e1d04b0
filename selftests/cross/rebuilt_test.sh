#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A module was rebuilt with one loop made slower, and with code inserted above it. The captures
# alone must show which function, line and block that was. Those called "text" kept its source.
# targets: *-6.1 riscv64-6.12
# shellcheck source-path=SCRIPTDIR disable=SC2317
. "$(dirname "$0")/../lib/ktap.sh"
. "$SELFTESTS/lib/diff.sh"

REBUILT=${KPROFX_ARTIFACTS:-}/rebuilt
SLOWER='.object == "kpx_pace" and .symbol == "pace_loops" and .status == "both" and
	.significant and .new > 2 * .base'

# line_of VERSION LOOP: the first of the loop's two lines.
line_of() {
	grep -nm1 "$2 loop" "$1.c" | cut -d: -f1
}

# holds KIND KEY CONDITION
holds() {
	diff_holds "$3" "base-$1.data" "slower-$1.data" -s "$2"
}

everything_moved() {
	local version

	for version in base slower; do
		kprofx-report -i "$version-bare.data" --object kpx_pace --format=json 2>/dev/null |
			jq -r 'select(.symbol | test("^pace_(loops|steady)")) | "\(.symbol) \(.vma)"' |
			sort >"$version.places"
		[[ -s $version.places ]]
	done
	equal "" "$(comm -12 base.places slower.places)"
	((now > was))
}

top_line() {
	holds "$1" line ".[0] | $SLOWER and .file == \"/run/kpx_pace.c\" and .match == \"$2\" and
		.unsure == $3 and .line - $now == .base_line - $was and (.line - $now | . == 0 or . == 1)"
}

top_block() {
	holds "$1" block ".[0] | $SLOWER and .vma != .base_vma and
		.first_line >= $now and .last_line <= $now + 1"
}

first_loop_is_found() {
	local first

	first=$(line_of slower first)
	holds "$1" line "map(select(.symbol == \"pace_loops\" and (.line - $first | . == 0 or . == 1))) |
		length > 0 and all(.line - .base_line == $first - $(line_of base first))"
}

[[ -d $REBUILT ]] || ktap_skip_all "no guest has left captures in \$KPROFX_ARTIFACTS"
cp "$REBUILT"/* .
was=$(line_of base second)
now=$(line_of slower second)
ktap_plan 12
ktap_check "every address and line has moved" everything_moved
ktap_check "the top row is the function" holds bare symbol ".[0] | $SLOWER and .base > 0"
ktap_check "the top row is the line, by its neighbours' text" top_line text edited false
ktap_check "the top row is the line, without any text" top_line bare distance true
for kind in text bare; do
	ktap_check "the top row is the block ($kind)" top_block $kind
	ktap_check "the other loop's lines are paired ($kind)" first_loop_is_found $kind
done
for key in object symbol line block; do
	ktap_check "by $key: signs flip, samples add up, a capture equals itself" \
		diff_is_sound base-text.data slower-text.data -s $key
done
ktap_done
