#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Lines of Debian's own vmlinux and modules are addr2line's. The debug package is too large to
# fetch for every run, so this needs to be asked for:
#
#   KPROFX_DEBUG_TREE=$(scripts/vm debug TARGET) scripts/vm exec TARGET -- .../debian_test.sh
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/symbols.sh"

TREE=${KPROFX_DEBUG_TREE:-}
CROSS=${CROSS_COMPILE:-}
PLACES=4000

# Where a DWARF 5 line program starts without naming a file, that is file 1, often a header. binutils
# 2.40 takes file 0, the unit's own. Rows that differ in that name alone go by elfutils instead.
correct_first_file() {
	local section vma theirs rest ours options

	while read -r section vma theirs rest && read -r _ _ ours _ <&3; do
		if [[ $theirs != "$ours" && $theirs == *.c:"${ours#*:}" ]]; then
			echo "$section $vma" >>disputed
			theirs=@
		fi
		echo "$section $vma $theirs${rest:+ $rest}"
	done <expected 3<actual >marked
	[[ -e disputed ]] || return 0
	cut -d' ' -f1 disputed | uniq | while read -r section; do
		options=()
		[[ $1 == *.ko ]] && options=(-j "$section")
		awk -v section="$section" '$1 == section { print $2 }' disputed |
			eu-addr2line -s "${options[@]}" -e "$1"
	done | cut -d: -f1,2 >second_opinion
	awk '$3 == "@" { getline $3 <"second_opinion" } 1' marked >expected
}

agrees() {
	local kind=$1 file=$2

	enter
	# addr2line gives the instructions that ftrace patches the last line of the function before.
	pick_addresses "$file" "$PLACES" | grep -v ' [0-7]$' >places
	[[ $kind == module ]] || sed -i '/^\.text /!d' places
	true_lines "$file" places >expected
	NAME=$(basename "$file" .ko) "record_$kind" "$file" places >capture.data
	resolved_lines capture.data --debug-dir "$TREE" >actual
	correct_first_file "$file"
	same_lines expected actual 1000
}

[[ $TREE ]] || ktap_skip_all "\$KPROFX_DEBUG_TREE is not set"
ktap_check vmlinux agrees kernel "$(echo "$TREE"/boot/vmlinux-*)"
for name in xfs btrfs; do
	ktap_check "$name" agrees module "$(find "$TREE" -name "$name.ko")"
done
ktap_done
