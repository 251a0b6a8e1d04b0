#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Searches the exports of a real capture, which e2e/annotate_test.sh left with the guest's kallsyms,
# for kernel addresses.
# targets: x86_64-6.1 arm64-6.12 s390x-6.1 riscv64-6.12
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/ktap.sh"

KEPT=${KPROFX_ARTIFACTS:-}/annotate

# addresses_in FILE: its hexadecimal numbers that lie in the same 64 KiB as a kernel symbol.
addresses_in() {
	awk 'function near(hex) { sub(/^(0x)?0*/, "", hex); return substr(hex, 1, length(hex) - 4) }
		NR == FNR { if (length(near($1)) > 2) kernel[near($1)]; next }
		near($0) in kernel' "$KEPT/first.kallsyms" <(grep -Eo '0x[0-9a-f]+|\<[0-9a-f]{16}\>' "$1")
}

the_search_finds_addresses() {
	kprofx-report -i "$KEPT/first.data" --samples --format=json >samples
	[[ $(addresses_in samples) ]]
}

exports_have_none() {
	local file

	kprofx-report -i "$KEPT/first.data" --folded --svg one.svg --html one.html >one.folded
	kprofx-report -i "$KEPT/first.data" --diff "$KEPT/second.data" --folded --svg two.svg \
		--html two.html >two.folded
	for file in one.* two.*; do
		grep -q xfs_ "$file"
		equal '' "$(addresses_in "$file")"
	done
}

# An operand may hold part of an address, or its negative.
kernel_code_has_no_long_numbers() {
	sed -n 's|^<script id="data"[^>]*>\(.*\)</script>$|\1|p' one.html |
		jq -r '.objects as $objects | .functions[] | select($objects[.object].kind != "user") |
			.code.rows[]?[1]' >code
	(($(wc -l <code) >= 1000))
	fails grep -E '0x[0-9a-f]{7}|[0-9]{9}' code
}

[[ -e $KEPT/second.data ]] || ktap_skip_all "no guest has left captures in \$KPROFX_ARTIFACTS"
ktap_plan 3
ktap_check "the search finds the addresses in --samples" the_search_finds_addresses
ktap_check "it finds none in any export" exports_have_none
ktap_check "the page's kernel code has no long numbers" kernel_code_has_no_long_numbers
ktap_done
