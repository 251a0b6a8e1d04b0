# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Makes ELF files and captures of them, and asks binutils what is true of them.
# $CROSS is the prefix of the compiler and binutils to use.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/ktap.sh"

CROSS=
MODULE_BASE=0x7ffc0000000
PROGRAM_BIAS=0x55500000
KERNEL_SHIFT=0x1a00000
unset DEBUGINFOD_URLS

# write_source PREFIX COUNT: functions in several sections, with calls inlined three deep.
write_source() {
	local prefix=$1 i sections=(.text .text .text.unlikely .init.text .text.own)

	cat >inline.h <<'END'
extern volatile unsigned long state;
static inline __attribute__((always_inline)) unsigned long mix(unsigned long value)
{
	state ^= value * 31;
	return state >> 3;
}
static inline __attribute__((always_inline)) unsigned long stir(unsigned long value)
{
	while (value & 7)
		value += mix(value);
	return mix(value + 1);
}
END
	echo '#include "inline.h"'
	echo 'volatile unsigned long state __attribute__((weak));'
	for ((i = 0; i < $2; i++)); do
		cat <<END
static inline unsigned long ${prefix}_step$i(unsigned long value)
{
	return stir(value + $i) - state;
}
__attribute__((section("${sections[i % 5]}"), noinline)) unsigned long $prefix$i(unsigned long count)
{
	volatile unsigned long room[$((i + 2))];

	room[0] = count; /* $prefix$i begins */
	for (unsigned long i = 0; i < count; i++)
		room[i & 1] += ${prefix}_step$i(i);
	return room[0] + mix(count);
}
END
	done
}

# compile OUTPUT ARGUMENT...: from a.c and b.c, which it writes if need be.
compile() {
	[[ -e a.c ]] || write_source alpha "${FUNCTIONS:-5}" >a.c
	[[ -e b.c ]] || write_source beta "${FUNCTIONS:-5}" >b.c
	"${CC_UNDER_TEST:-${CROSS}gcc}" -O2 -g -nostdlib -Wl,--build-id -o "$@" a.c b.c
}

compile_module() {
	compile "$@" -r
}

compile_program() {
	compile "$@" -Wl,-e,alpha0
}

build_id() {
	readelf -n "$1" 2>/dev/null | awk '/Build ID:/ { print $3; exit }'
}

# code_sections FILE: "NAME ADDRESS SIZE" in hex.
code_sections() {
	readelf -SW "$1" 2>/dev/null | sed -n 's/^ *\[ *[0-9]*\] //p' |
		awk '$7 ~ /X/ && $5 !~ /^0+$/ { print $1, $3, $5 }'
}

# pick_addresses FILE COUNT: "SECTION VMA FUNCTION OFFSET" for seeded places inside functions.
# In a .ko the vma counts from the section.
pick_addresses() {
	local section value size name offset start seed=7

	while read -r section value size name start; do
		seed=$(((seed * 1103515245 + 12345) & 0x7fffffff))
		offset=$(((seed >> 8) % 16#$size & ~1))
		printf '%s %x %s %x\n' "$section" $((16#$value - 16#$start + offset)) "$name" $offset
	done < <(
		readelf -h "$1" | grep -q 'REL (' && relative=1
		nm -f sysv --defined-only "$1" | tr -d ' ' |
			awk -F'|' -v count="$2" -v relative="${relative:-}" '
				NR == FNR { split($0, word, " "); start[word[1]] = word[2]; next }
				$4 == "FUNC" && $5 != "" && $7 in start && $1 !~ /^__(pfx|cfi)_/ {
					all[n++] = $7 " " $2 " " $5 " " $1 " " (relative ? start[$7] : 0)
				}
				END { for (i = 0; i < count; i++) print all[i * 7919 % n] }' \
				<(code_sections "$1") -
	) | sort -u -k1,2
}

# record_module FILE PLACES [OPTION...]: loads the sections in reverse, with gaps, and samples the
# places. Writes the capture to standard output, and the places' addresses to the file "addresses".
record_module() {
	local -A loaded
	local name size vma next=$MODULE_BASE

	{
		while read -r name _ size; do
			loaded[$name]=$next
			printf 'section %x %x %s\n' "$next" $((16#$size + 64)) "$name"
			next=$((next + 16#$size + 4096 & ~15))
		done < <(code_sections "$1" | tac)
		while read -r name vma _; do
			printf 'sample %x\n' $((loaded[$name] + 16#$vma))
		done <"$2"
	} | record_input module "${NAME:-my_mod}" "$(build_id "$1")" "${@:3}"
}

# record_program FILE PLACES [OPTION...]
record_program() {
	local offset address size

	{
		readelf -lW "$1" | awk '$1 == "LOAD" && /E +0x/ { print $2, $3, $5 }' |
			while read -r offset address size; do
				printf 'map %x %x %x\n' $((address + PROGRAM_BIAS)) $((size)) $((offset))
			done
		sample_lines "$2" $PROGRAM_BIAS
	} | record_input program "$(realpath "$1")" "$(build_id "$1")" "${@:3}"
}

# record_kernel FILE PLACES: as if KASLR had moved it.
record_kernel() {
	local start

	start=$(nm "$1" | awk '$3 == "_stext" { print $1 }')
	{
		printf 'section %x %x .text\n' $((16#$start + KERNEL_SHIFT)) $((1 << 27))
		sample_lines "$2" $KERNEL_SHIFT
	} | record_input kernel vmlinux "$(build_id "$1")"
}

sample_lines() {
	local vma

	while read -r _ vma _; do
		printf 'sample %x\n' $((16#$vma + $2))
	done <"$1"
}

record_input() {
	cat >record.input
	awk '$1 == "sample" { print $2 }' record.input >addresses
	"$HERE/record_elf" "$@" <record.input
}

# true_lines FILE PLACES: "SECTION VMA FILE:LINE..." with the inlined calls, by addr2line.
true_lines() {
	local section options

	cut -d' ' -f1 "$2" | uniq | while read -r section; do
		options=()
		readelf -h "$1" | grep -q 'REL (' && options=(-j "$section")
		awk -v section="$section" '$1 == section { print $2 }' "$2" |
			"${ADDR2LINE:-${CROSS}addr2line}" -ais "${options[@]}" -e "$1" |
			awk -v section="$section" '
				/^0x/ { sub(/^0x0*/, ""); printf "%s%s 0x%s", (NR > 1 ? "\n" : ""), section, ($0 == "" ? 0 : $0); next }
				{ sub(/:\?$/, ":0", $1); sub(/^:/, "??:", $1); printf " %s", $1 }
				END { print "" }'
	done
}

# resolved_lines CAPTURE [OPTION...]: the same for the file "addresses", by kprofx.
resolved_lines() {
	kprofx-report -i "$@" --format=json --resolve <addresses |
		jq -r '[.section, .vma] + ([.] + .inlined_at |
			map((.file // "??" | sub(".*/"; "")) + ":\(.line // 0)")) | join(" ")'
}

# same_lines EXPECTED ACTUAL MINIMUM: at least that many, and some of them inlined.
same_lines() {
	diff "$1" "$2" | head -n 20
	(($(grep -vc '??' "$1") >= $3))
	awk 'NF > 4 { found = 1 } END { exit !found }' "$1"
}

# A fresh directory for one case.
enter() {
	cd "$(mktemp -d "$SCRATCH/case.XXXXXX")" || return
}
