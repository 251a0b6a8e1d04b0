#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Disassembles what e2e/annotate_test.sh left in $KPROFX_ARTIFACTS/annotate, and holds it against
# binutils; objdump.awk has the rules. Arguments name further files, such as a vmlinux.
# $FUNCTIONS says how many functions of each file to take.
# targets: x86_64-6.1 arm64-6.12 s390x-6.1 riscv64-6.12
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/ktap.sh"

KEPT=${KPROFX_ARTIFACTS:-}/annotate

# rows CAPTURE OPTION...: annotates the functions on standard input, for objdump.awk.
rows() {
	local names

	mapfile -t names < <(sed 's/^/--annotate=/')
	kprofx-report -i "$1" "${names[@]}" "${@:2}" --format=json |
		jq -r '[.section, .vma, .size, .flow, .target, .data, .text] | join("\t")' >rows
}

# compare FILE KALLSYMS LOADED: sets the counts that objdump.awk prints.
compare() {
	local dump=${1##*/}.dump

	[[ -e $dump ]] || "$ARCH-linux-gnu-objdump" -drwz --no-show-raw-insn "$1" >"$dump"
	awk -v arch="$ARCH" -v loaded="$3" -f "$HERE/objdump.awk" "$2" "$dump" rows | tee verdict
	read -r _ rows _ wrong _ jumps _ named _ patched _ data _ unknown _ theirs < <(tail -n 1 verdict)
}

file_agrees() {
	"$HERE/sample_file" "$1" file.data "${FUNCTIONS:-300}" | rows file.data 2>notes
	"$ARCH-linux-gnu-nm" --defined-only "$1" >symbols 2>/dev/null
	compare "$1" symbols 0
	((wrong == 0 && rows >= 5000 && jumps >= 500 && (data + unknown + theirs) * 200 <= rows))
	[[ $1 != *.ko ]] || ((named >= 300))
}

# Nothing leads the report to the .ko.
capture_agrees() {
	kprofx-report -i "$KEPT/first.data" --object xfs --format=json |
		jq -rs 'group_by(.symbol)[] | select(length == 1)[0] |
			select(.symbol and (.section | test("plt") | not)) | "xfs:\(.symbol)"' |
		rows "$KEPT/first.data" 2>notes
	grep -q 'xfs.*build ID' notes
	compare "$KEPT/xfs.ko" "$KEPT/first.kallsyms" 1
	((wrong == 0 && rows >= 3000 && jumps >= 200 && named >= 200 && patched * 100 <= rows * 15))
}

# The module lay elsewhere the second time, so whatever tells of an address differs. Only the names
# of targets may: one capture knows a function that the other does not.
loads_look_alike() {
	"$HERE/list_kept" "$KEPT/first.data" >first
	"$HERE/list_kept" "$KEPT/second.data" >second
	fails grep -E '0x[0-9a-f]{7}|[0-9]{9}' <(cut -f4 first)
	awk -F'\t' '
		NR == FNR { shape[$1] = $2; target[$1] = $3; text[$1] = $4; next }
		!($1 in shape) { next }
		{ rows++ }
		shape[$1] != $2 || (target[$1] == $3 && text[$1] != $4) { wrong++; print $0, "was", text[$1] }
		END { print rows, "rows"; exit wrong || rows < 2000 }' first second >differences || {
		head -n 20 differences
		return 1
	}
}

stub_is_named() {
	kprofx-report -i "$KEPT/stub.data" --annotate int_sqrt@plt --format=json | tee stub
	jq -es 'length == 3 and .[2].flow == "jump" and (map(.self) | add) > 0' stub
}

[[ -e $KEPT/second.data ]] || ktap_skip_all "no guest has left captures in \$KPROFX_ARTIFACTS"
ARCH=$(<"$KEPT/arch")
for file in "$KEPT/xfs.ko" "$KEPT/libc.so" "$@"; do
	ktap_check "${file##*/} on $ARCH agrees with objdump" file_agrees "$file"
done
ktap_check "the capture alone agrees with objdump on the .ko" capture_agrees
ktap_check "shared text and shapes do not depend on where a module was" loads_look_alike
[[ ! -e $KEPT/stub.data ]] || ktap_check "M8 a stub is disassembled" stub_is_named
ktap_done
