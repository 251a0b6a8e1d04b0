#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Lines and inlined calls are addr2line's, in modules, kernels and programs of four architectures.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/symbols.sh"

FUNCTIONS=15
PLACES=1500

# Once from the lines that the recorder kept, and once from the file alone.
module_agrees() {
	enter
	compile_module my_mod.ko "$@"
	pick_addresses my_mod.ko "$PLACES" >places
	true_lines my_mod.ko places >expected
	record_module my_mod.ko places >kept.data
	mkdir .hidden
	mv my_mod.ko .hidden
	resolved_lines kept.data >actual
	same_lines expected actual 500
	record_module .hidden/my_mod.ko places >bare.data
	resolved_lines bare.data --debug-dir .hidden >actual
	same_lines expected actual 500
}

program_agrees() {
	enter
	compile_program program "$@"
	pick_addresses program "$PLACES" >places
	true_lines program places >expected
	record_program program places >program.data
	resolved_lines program.data >actual
	same_lines expected actual 500
}

kernel_agrees() {
	enter
	echo 'SECTIONS { . = 0xffff800008000000; .head.text : { *(.text.own) }
		.text : { _stext = .; *(.text*) *(.init.text) } .data : { *(.data .bss) } }' >kernel.lds
	compile_program linked -static -T kernel.lds
	pick_addresses linked "$PLACES" | grep '^\.text ' >places
	true_lines linked places >expected
	record_kernel linked places >kernel.data
	resolved_lines kernel.data --debug-dir . >actual
	same_lines expected actual 400
	kprofx-report -i kernel.data --debug-dir . --details --format=json | jq -r .vma | sort >actual
	cut -d' ' -f2 expected | sort | diff - actual
}

# The linker leaves the rows of a discarded function at address 0, on top of real code.
discarded_code_lends_no_lines() {
	enter
	write_source alpha 5 >a.c
	{
		echo 'void discarded(void) {'
		printf 'state += %d;\n' {1..700}
		echo '}'
	} >>a.c
	compile_program program -pie -fPIE -ffunction-sections -Wl,--gc-sections,-u,alpha1,-u,beta1
	fails grep -w discarded <(nm program)
	pick_addresses program 300 >places
	record_program program places >program.data
	resolved_lines program.data >actual
	awk -v first="$(grep -n discarded a.c | cut -d: -f1)" '
		{ split($3, part, ":") }
		part[1] == "a.c" && part[2] >= first { print "a line of discarded():", $0; exit 1 }' actual
	grep -q 'b\.c:[1-9]' actual
}

# addr2line is no judge here: it gives them the last line of the function before.
patchable_entries_get_the_first_line() {
	local name

	enter
	compile_program program -fpatchable-function-entry=2 -falign-functions=4
	nm program | awk '$3 ~ /^alpha/ { print ".text", $1 }' >places
	record_program program places >program.data
	for name in alpha{0..14}; do
		echo "$name $(($(grep -n " $name(" a.c | cut -d: -f1) + 1))"
	done | sort >expected
	kprofx-report -i program.data --lines --format=json | jq -r '"\(.symbol) \(.line)"' |
		sort | diff expected -
}

shared_dwarf_gives_names() {
	enter
	compile_program one
	compile_program two -Wl,-z,now
	dwz -m shared.debug -M shared.debug one two
	pick_addresses one 200 >places
	record_program one places >one.data
	kprofx-report -i one.data --lines --format=json | jq -r .function | sort -u >names
	grep -qx mix names
	fails grep -x null names
}

cxx_names_are_demangled() {
	enter
	cat >a.c <<'END'
volatile int state;
namespace space {
struct box {
	__attribute__((always_inline)) int shake(int n) { state += n * 3; return state; }
};
int run(int n) { return box().shake(n) + box().shake(n + 1); }
}
END
	: >b.c
	compile program -shared -fPIC -x c++
	pick_addresses program 100 >places
	record_program program places >program.data
	kprofx-report -i program.data --lines --format=json |
		jq -se 'any(.function == "space::box::shake" and .line == 4 and
			.inlined_at == [{ function: "space::run", file, line: 6 }])'
}

for CROSS in {x86_64,aarch64,s390x,riscv64}-linux-gnu-; do
	ktap_check "${CROSS%%-*}: a module" module_agrees
	ktap_check "${CROSS%%-*}: a program" program_agrees
	ktap_check "${CROSS%%-*}: a kernel under KASLR" kernel_agrees
done
CROSS=
ktap_check "a module with compressed DWARF 4" module_agrees -gdwarf-4 -gz
ktap_check "a program with compressed DWARF 4, not PIE" program_agrees -gdwarf-4 -gz -no-pie
CROSS=x86_64-linux-gnu- ktap_check "a 32-bit program" program_agrees -m32
CROSS=aarch64-linux-gnu- ktap_check "what ftrace patches has the function's first line" \
	patchable_entries_get_the_first_line
ktap_check "discarded code lends no lines" discarded_code_lends_no_lines
ktap_check "DWARF that dwz moved out gives names" shared_dwarf_gives_names
ktap_check "inlined C++ names are demangled" cxx_names_are_demangled
ktap_done
