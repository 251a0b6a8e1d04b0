#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The names that the recorder takes from files are nm's, and those of PLT entries are what the
# source calls through them.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/symbols.sh"

# same_names PLACES CAPTURE
same_names() {
	kprofx-report -i "$2" --samples --format=json | jq -r .symbol | diff <(cut -d' ' -f3 "$1") -
}

# module_is_named COMMAND...: after COMMAND has changed the file.
module_is_named() {
	enter
	compile_module original
	pick_addresses original 200 >places
	cp original my_mod.ko
	"$@"
	record_module original places >capture.data
	rm my_mod.ko*
	same_names places capture.data
}

sizes_are_exact() {
	local name size

	enter
	write_source alpha 5 >a.c
	echo '__asm__(".pushsection .plt, \"ax\"; .byte 0; .popsection");' >>a.c
	compile_module my_mod.ko
	pick_addresses my_mod.ko 20 >places
	record_module my_mod.ko places >capture.data
	code_sections my_mod.ko | while read -r name _ size; do
		# The loader resizes this one, and record_module leaves 64 bytes after each.
		[[ $name == .plt ]] && echo "$name 65" || echo "$name $((16#$size))"
	done | sort >expected
	kprofx-report -i capture.data --modules --format=json |
		jq -r 'select(.name == "my_mod").sections[] | "\(.name) \(.size)"' | sort | diff expected -
}

# program_is_named COMMAND...: after COMMAND has stripped it. $DEBUG_DIR is given to the recorder.
program_is_named() {
	enter
	compile_program program
	pick_addresses program 200 >places
	objcopy --only-keep-debug program program.full
	strip program
	"$@"
	rm -f program.full
	record_program program places ${DEBUG_DIR:+--debug-dir "$DEBUG_DIR"} >capture.data
	same_names places capture.data
}

add_debuglink() {
	mkdir .debug
	mv program.full .debug/symbols
	objcopy --add-gnu-debuglink=.debug/symbols program
}

add_debugdata() {
	strip --strip-debug program.full
	xz -c program.full >mini.xz
	objcopy --add-section .gnu_debugdata=mini.xz program
}

move_to_tree() {
	mkdir -p tree/deep/down
	mv program.full tree/deep/down/renamed
}

debuglink_to_another_build_names_nothing() {
	enter
	compile_program other -O1
	compile_program program
	pick_addresses program 50 >places
	objcopy --strip-all --add-gnu-debuglink=other program
	record_program program places >capture.data
	equal null "$(kprofx-report -i capture.data --samples --format=json | jq .symbol | sort -u)"
}

# Each caller_N jumps to callee_N, so its jump's target is that function's entry.
plt_is_named() {
	local i

	enter
	for i in {0..19}; do
		echo "void callee_$i(void); void caller_$i(void) { callee_$i(); __asm__(\"\"); }"
		# Taking the address too moves the entry to .plt.got.
		((i % 4)) || echo "void *address_$i(void) { return callee_$i; }"
	done >a.c
	cat >b.c <<'END'
static void chosen(void) {}
static void *choose(void) { return chosen; }
static void callee_20(void) __attribute__((ifunc("choose")));
void caller_20(void) { callee_20(); __asm__(""); }
END
	# Its relocation would have the resolver's address in the slot, which is not looked at.
	[[ $* != *-m32* ]] || : >b.c
	compile library.so -shared -fPIC "$@"
	"${CROSS}objdump" -d --no-show-raw-insn library.so | awk '
		/^[0-9a-f]+ </ { callee = ($2 ~ /^<caller_/ ? $2 : ""); gsub(/[^0-9]/, "", callee) }
		callee != "" && $2 ~ /^(call|bl|jal|brasl)$/ && !/get_pc_thunk/ {
			sub(/ <.*/, ""); sub(/.*[ \t,]/, ""); print ".plt", $0, "callee_" callee "@plt"
		}' >places
	(($(wc -l <places) >= 20))
	record_program library.so places >capture.data
	same_names places capture.data
}

ktap_check "a module's symbols are where its sections were loaded" module_is_named true
ktap_check "M7 a .text with an address of its own" \
	module_is_named objcopy --change-section-address .text=0x1240 my_mod.ko
for tool in gzip xz 'zstd -q --rm'; do
	# shellcheck disable=SC2086
	ktap_check "M9 a module compressed by ${tool%% *}" module_is_named $tool my_mod.ko
done
CROSS=s390x-linux-gnu- ktap_check "a big-endian module" module_is_named true
CROSS=riscv64-linux-gnu- ktap_check "S1 a module full of local labels" module_is_named true
ktap_check "a .ko makes sizes exact, but for what the loader resizes" sizes_are_exact
ktap_check "U5 symbols through a debuglink" program_is_named add_debuglink
ktap_check "U5 symbols in .gnu_debugdata" program_is_named add_debugdata
DEBUG_DIR=tree ktap_check "U5 symbols in a renamed file under --debug-dir" program_is_named move_to_tree
ktap_check "a debuglink to another build names nothing" debuglink_to_another_build_names_nothing

for linker in bfd lld mold; do
	ktap_check "the PLT of $linker" plt_is_named "-fuse-ld=$linker"
	ktap_check "the PLT of $linker, bound at once" plt_is_named "-fuse-ld=$linker" -Wl,-z,now
done
CROSS=x86_64-linux-gnu-
ktap_check "the PLT of bfd with IBT" plt_is_named -fcf-protection -Wl,-z,ibtplt
ktap_check "the PLT of i386" plt_is_named -m32
CROSS=aarch64-linux-gnu-
ktap_check "the PLT of arm64 with BTI and PAC" plt_is_named -mbranch-protection=standard -Wl,-z,pac-plt
for CROSS in {aarch64,s390x,riscv64}-linux-gnu-; do
	ktap_check "the PLT of ${CROSS%%-*}" plt_is_named
done
ktap_done
