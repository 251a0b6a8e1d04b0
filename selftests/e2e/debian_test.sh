#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The distribution's own modules at their real work, recorded with the default settings.
# targets: *-6.1 arm64-6.12
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/e2e.sh"

# Well below the ticks that the witness waits for in a watched module.
MINIMUM=10

# QEMU's RISC-V PMU overflows far less often than the frequency asks for.
EVENT=()
[[ $HOSTTYPE != riscv64 ]] || EVENT=(-e cpu-clock)

raid6_record() {
	rmmod raid6_pq 2>/dev/null
	witness_watch raid6_pq
	kprofx-rec -o raid6.data "${EVENT[@]}" -- modprobe raid6_pq
}

# named_by_both NAME MODULE: against the .ko's symbols, and against kallsyms.
named_by_both() {
	named "$1" "@(core|init)/$2" "$MINIMUM"
	named "$1" "kallsyms/$2" $((MINIMUM / 3))
}

# Prints "MODULE SECTION ADDRESS" from the kernel; a module's base counts as a section.
kernel_layouts() {
	awk '{ print $1, "base", $6 }' /proc/modules
	grep -r . /sys/module/*/sections | awk -F'[/:]' '{ print $4, $6, $7 }'
}

# The same from the report, with the sizes of what is not freed after init, for the latest load of each module that is still there.
reported_layouts() {
	report work --modules --all --format=json | jq -r --slurp --rawfile loaded /proc/modules '
		.[] | select(.name as $name | $loaded | test("(^|\n)\($name) ")) |
		"\(.name) base \(.base)", "\(.name) .text \(.text // empty)",
		(.name as $name | .sections[] |
			"\($name) \(.name) \(.address) \(if .init then null else .size end)")'
}

layouts_match_kernel() {
	kernel_layouts | sed 's/0x0*/0x/' | sort >kernel.layouts
	reported_layouts >reported.layouts
	awk '$2 !~ /^\[/ { sub(/0x0*/, "0x", $3); print $1, $2, $3 }' reported.layouts | sort -u >claimed
	equal "" "$(comm -13 kernel.layouts claimed)"
	equal "" "$(grep -E ' (base|\.text) ' kernel.layouts | comm -23 - claimed)"
}

sections_never_overlap() {
	local module section address size end=0 last='' seen=0

	while read -r module section address size; do
		[[ $size && $size != null ]] || continue
		if [[ $last ]] && ((address - end < 0)); then
			echo "$module:$section at $address overlaps $last"
			return 1
		fi
		end=$((address + size)) last="$module:$section, $size bytes at $address"
		seen=$((seen + 1))
	done < <(LC_ALL=C sort -k3,3 -k4,4n reported.layouts)
	((seen >= 10))
}

reports_write() {
	local view format

	for view in functions modules header samples; do
		for format in text json csv; do
			report raid6 "--$view" "--format=$format" >"raid6.$view.$format"
			[[ -s raid6.$view.$format ]]
		done
	done
	grep -q raid6_pq raid6.modules.text
	artifacts_keep raid6
}

shopt -s extglob
witness_start
for module in raid6_pq xor tcrypt xfs zram; do
	[[ ! -e /sys/module/$module ]] || ktap_skip_all "$module is in use"
	modprobe -nq $module || ktap_skip_all "$module is not installed"
done
ktap_defer modprobe -ra raid6_pq zram xfs
ktap_defer umount "$SCRATCH/xfs"
ktap_plan 12

must witness_repeat raid6_record
kallsyms_snapshot
must rmmod raid6_pq
must capture_judge raid6
ktap_check "modprobe raid6_pq: no wrong name" never_wrong raid6 all
ktap_check "raid6_pq's benchmark is named after rmmod" named_by_both raid6 raid6_pq
ktap_check "every view prints in every format" reports_write

must kprofx-rec -o work.data "${EVENT[@]}" -- debian-workload
kallsyms_snapshot
ktap_check "M1 bases and sections are where the kernel put them" layouts_match_kernel
ktap_check "M1 no two sections overlap" sections_never_overlap
if [[ $(section_address xfs .text) == $(awk '$1 == "xfs" { print $6 }' /proc/modules) ]]; then
	ktap_skip "M1 xfs's .text is past its base" "nothing precedes it"
else
	ktap_check "M1 xfs's .text is past its base" holds work modules \
		'map(select(.name == "xfs")) | length == 1 and .[0].text > .[0].base'
fi
must capture_judge work
ktap_check "real work: no wrong name" never_wrong work all 200
ktap_check "xfs under file I/O" named_by_both work xfs
ktap_check "zram under dd" named_by_both work zram
# Nearly all its time is spent in what it calls.
ktap_check "tcrypt, whose init fails" eval \
	"named work frames/tcrypt 10; named work '@(core|init)/tcrypt' 0"
if [[ $(uname -m) == s390x ]]; then
	ktap_skip "xor's benchmark" "it runs none here"
else
	ktap_check "xor's benchmark" named work "@(core|init)/xor" "$MINIMUM"
fi
ktap_check "every module's functions are named" named work "@(core|init)/*" 100
ktap_done
