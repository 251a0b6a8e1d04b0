#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --resolve: frame rules are readelf's, and an address may be pasted in any usual form.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/symbols.sh"

# a.c gets only .eh_frame and b.c only .debug_frame.
compile_mixed() {
	write_source alpha 5 >a.c
	write_source beta 5 >b.c
	# readelf does not say which section of a .ko a rule is for, so there is only one.
	sed -i 's/section("[.a-z]*"), //; s/room\[0\] = count;/& state = (long)__builtin_alloca(count);/' a.c b.c
	"${CROSS}gcc" -O1 -g -fno-omit-frame-pointer -fasynchronous-unwind-tables -c a.c
	"${CROSS}gcc" -O1 -g -fno-omit-frame-pointer -fno-asynchronous-unwind-tables -fno-unwind-tables -c b.c
	"${CROSS}gcc" -nostdlib -Wl,--build-id -o "$@" a.o b.o
}

# true_rules FILE: "START SECTION CFA" for each row that readelf prints.
true_rules() {
	"${CROSS}readelf" --debug-dump=frames-interp "$1" | awk '
		/^Contents of/ { section = $4 }
		$4 == "CIE" || $4 == "FDE" { in_function = $4 == "FDE" }
		in_function && $1 ~ /^0+[0-9a-f]*$/ && $2 ~ /\+/ { print $1, section, $2 }'
}

# rules_agree module|program
rules_agree() {
	local -A options=([module]=-r [program]='-Wl,-e,alpha0')

	enter
	compile_mixed my_mod.ko "${options[$1]}"
	true_rules my_mod.ko | sort >rows
	(($(grep -c eh_frame rows) >= 10 && $(grep -c debug_frame rows) >= 10))
	awk '{ print ".text", $1 }' rows >places
	"record_$1" my_mod.ko places >capture.data
	kprofx-report -i capture.data --format=json --resolve <addresses |
		jq -r '"\(.rule_section) \(.rule | capture("CFA=(?<cfa>[^ ]*)").cfa)"' |
		diff <(cut -d' ' -f2- rows) -
}

resolve() {
	kprofx-report -i "$SCRATCH/forms.data" --format=json --resolve "$@" |
		jq -r '"\(.object) \(.symbol) \(.offset) \(.address)"'
}

form_is_understood() {
	equal "$2" "$(resolve "$1")"
	equal "$2" "$(printf '%s\r\n' "$1" | resolve)"
}

trace_is_understood() {
	resolve >actual <<END
[   12.345678] Call Trace:
[   12.345679]  <TASK>
[   12.345680]  ? alpha0+0x4/0x200 [my_mod]

[   12.345681]  beta1+0x8/0x200 [my_mod]
[   12.345682]  </TASK>
END
	equal "alpha0 0x4 beta1 0x8" "$(cut -d' ' -f2,3 actual | xargs)"
}

stray_line_costs_only_itself() {
	local status=0

	printf 'alpha0\nnonsense\nbeta1\n' | resolve >actual 2>errors || status=$?
	equal "1 alpha0 beta1" "$status $(cut -d' ' -f2 actual | xargs)"
	grep nonsense errors
}

text_has_it_all() {
	kprofx-report -i forms.data --resolve "$ADDRESS" >text
	cat text
	grep -F "my_mod  alpha0+0x4/0x" text
	grep -E 'vma +0x4 in \.text' text
	grep -E "line +$SCRATCH/a\.c:[0-9]+ in alpha0" text
	grep -E 'frame +CFA=.*\(from \.eh_frame\)' text
}

for CROSS in {x86_64,aarch64,s390x,riscv64}-linux-gnu-; do
	ktap_check "U4 ${CROSS%%-*}: frame rules of a program" rules_agree program
	ktap_check "U4 ${CROSS%%-*}: frame rules of a module" rules_agree module
done

CROSS=
compile_module my_mod.ko
echo '.text 4' >places
record_module my_mod.ko places >forms.data
ADDRESS=$(<addresses)
expected="my_mod alpha0 0x4 0x$ADDRESS"
for form in "$ADDRESS" "0x$ADDRESS" "0X${ADDRESS^^}" " 00000$ADDRESS " "[<$ADDRESS>]" "$ADDRESS:" \
	"($ADDRESS)," alpha0+0x4 alpha0+4 'alpha0+0x4/0x200 [my_mod]' 'alpha0+0x4/0x200 [my-mod 1f0c22d4]' \
	my_mod:alpha0+0x4 my_mod:.text+0x4 my_mod.ko:0x4 my_mod+0x4 \
	'RIP: 0010:alpha0+0x4/0x200 [my_mod]' '[  3.14] pc : alpha0+0x4/0x200 [my_mod]' \
	"([<0000ffff>] alpha0+0x4/0x200 [my_mod])" "[    3.140000][  T12] epc [<$ADDRESS>]"; do
	ktap_check "the form '$form'" form_is_understood "$form" "$expected"
done
ktap_equal "the module as a word of its own" "$expected" "$(resolve alpha0+0x4/0x200 '[my_mod]')"
ktap_equal "lines that end in CR alone" "$expected $expected" \
	"$(printf '%s\r' "$ADDRESS" 'alpha0+0x4/0x200 [my_mod]' | resolve | xargs)"
ktap_equal "an address of nothing" "null null null 0x1234" "$(resolve 1234)"
ktap_check "a pasted trace, with a function that was never sampled" trace_is_understood
ktap_check "a stray line costs only itself" stray_line_costs_only_itself
ktap_check "text has it all" text_has_it_all
ktap_check "a near name is suggested" refuses 1 'did you mean alpha0' resolve alpah0+0x4
ktap_check "a near module is suggested" refuses 1 'did you mean my_mod' resolve my_mud:0x4
ktap_check "no address is refused" refuses 1 'no address' resolve ''
ktap_check "one standard input cannot serve twice" refuses 2 'standard input' kprofx-report -i - --resolve
ktap_done
