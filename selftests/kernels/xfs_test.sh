#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The same work on the XFS of two of Debian's kernels, years and compilers apart.
# shellcheck source-path=SCRIPTDIR disable=SC2016,SC2317
. "$(dirname "$0")/../lib/ktap.sh"
. "$SELFTESTS/lib/diff.sh"

declare -A FROM=([base]=${KPROFX_ARTIFACTS_BASE:-}/xfs [new]=${KPROFX_ARTIFACTS:-}/xfs)

# Prints "NAME SAMPLES" for each name in the rows on standard input, clones and namesakes together.
by_name() {
	jq -r --arg key "$1" 'map(select(.object == "xfs" and .symbol and .[$key] > 0)) |
		group_by(.symbol | split(".")[0])[] |
		"\(.[0].symbol | split(".")[0]) \(map(.[$key]) | add)"'
}

samples_keep_their_names() {
	local side

	for side in base new; do
		kprofx-report -i "$side.data" --format=json 2>/dev/null | jq -s . | by_name self >"$side.names"
		diff_rows base.data new.data | by_name "${side}_samples" | diff "$side.names" -
	done
}

shared_names_share_a_row() {
	join <(LC_ALL=C sort base.names) <(LC_ALL=C sort new.names) | cut -d' ' -f1 >shared
	(($(wc -l <shared) >= 10))
	diff_rows base.data new.data --object xfs |
		jq -r '.[] | select(.base > 0 and .new > 0).symbol' | LC_ALL=C sort -u >paired
	equal "" "$(comm -23 shared paired)"
}

# absent_is SIDE STATUS: of what that kernel's xfs does not have.
absent_is() {
	diff_rows base.data new.data --object xfs | jq -e --rawfile known "${FROM[$1]}/symbols" \
		--arg status "$2" '($known | split("\n") | map(split(".")[0])) as $names |
		map(select(.symbol and (.symbol | IN($names[]) | not))) | all(.status == $status)'
}

blocks_are_paired() {
	diff_holds 'map(select(.base > 0 and .new > 0 and .block != null)) |
		length >= 10 and all(.match != "unmatched")' base.data new.data -s block --object xfs
}

export LC_ALL=C
for side in base new; do
	cp "${FROM[$side]}/xfs.data" $side.data 2>/dev/null ||
		ktap_skip_all "needs captures in \$KPROFX_ARTIFACTS_BASE and \$KPROFX_ARTIFACTS"
done
ktap_plan 8
ktap_check "each function keeps its own samples" samples_keep_their_names
ktap_check "functions that both kernels ran share a row" shared_names_share_a_row
ktap_check "what the old kernel lacks is new" absent_is base new
ktap_check "what the new kernel lacks is gone" absent_is new gone
ktap_check "blocks are paired across compilers" blocks_are_paired
for key in object symbol block; do
	ktap_check "by $key: signs flip, samples add up, a capture equals itself" \
		diff_is_sound base.data new.data -s $key
done
ktap_done
