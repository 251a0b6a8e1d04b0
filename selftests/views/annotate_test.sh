#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --annotate and --blocks on a program that is built here. Labels in it say where its samples go.
# targets: host
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/report.sh"

SOURCE='volatile unsigned long state;
__attribute__((noinline)) void helper(void) { state++; }
static inline unsigned long twice(unsigned long value)
{
	__asm__ volatile("in_loop: nop" : "+r"(value));
	return value * 2 + state;
}
void work(unsigned long count)
{
	/* ABOVE */
	for (unsigned long i = 0; i < count; i++)
		state = twice(i); /* BODY */
	helper();
	__asm__ volatile("after_call: nop");
}
int main(void) { return 0; } /* ends */'

# build NAME LOOP_SAMPLES [SED_SCRIPT]: makes NAME/prog and NAME.data.
build() (
	mkdir -p "$1" && cd "$1" || exit
	sed -e "${3-}" <<<"$SOURCE" >prog.c
	gcc -O1 -g -Wl,--build-id prog.c -o prog || exit
	address() { nm prog | awk -v name="$1" '$3 == name { print "0x" $1 }'; }
	{
		echo "recording arch=$(uname -m)"
		echo "event name=cpu-clock frequency=1000 time=1"
		echo "thread comm=prog pid=1 process=1"
		echo "object kind=file name=prog id=$(readelf -n prog | awk '/Build ID/ { print $3 }')"
		readelf -SW prog | sed -n 's/.*] \.text *PROGBITS *\([^ ]*\) [^ ]* \([^ ]*\) .*/\1 \2/p' |
			awk '{ print "section name=.text address=0x" $1 " size=0x" $2 }'
		nm -nS prog | awk '$4 ~ /^(work|helper)$/ { print "symbol name=" $4 " address=0x" $1 " size=0x" $2 }'
		echo "samples stack=1:$(address in_loop) n=$2 thread=1 cpu=0"
		echo "samples stack=1:$(address work) n=10 thread=1 cpu=1"
		echo "samples stack=1:$(address helper),1:$(address after_call) n=7 thread=1 cpu=1"
		echo end
	} | "$HERE/make_capture" >"../$1.data"
)

build old 90 || ktap_bail "cannot build a program"
build new 190 's|/\* ABOVE \*/|if (state == 5)\n\t\tstate = count / 3;|
	s|; /\* BODY \*/|, state ^= i, state += 9;|' ||
	ktap_bail "cannot build a program"
OLD=(-i old.data --debug-dir old)
BOTH=(--diff old.data -i new.data --debug-dir old --debug-dir new)

samples_are_at_their_instructions() {
	local vma

	vma=$(nm old/prog | awk '$3 == "in_loop" { sub(/^0*/, "0x", $1); print $1 }')
	equal "[[\"$vma\",90,90,\"twice\",5,12]]" "$(query \
		'map(select(.self > 10) | [.vma, .self, .share + 0, .function, .line, .inlined_at[0].line])' \
		"${OLD[@]}" --annotate work)"
	equal '[[0,7,"call"]]' "$(query 'map(select(.target == "helper") | [.self, .total, .flow])' \
		"${OLD[@]}" --annotate work)"
}

text_has_source_marks_and_targets() {
	says 'prog.c:12  state = twice\(i\);' "${OLD[@]}" --annotate work
	says 'prog.c:6 in twice  return value' "${OLD[@]}" --annotate work
	says '^\* +90 +90.00% ' "${OLD[@]}" --annotate work
	says ' helper +\[7 samples inside\]' "${OLD[@]}" --annotate work
	says '\.\.\. [0-9]+ instructions? with' "${OLD[@]}" --annotate work --percent-limit 50
	equal "" "$(kprofx-report "${OLD[@]}" --annotate work 2>&1 >/dev/null)"
}

blocks_tile_the_function() {
	equal '[100,true,[[90,1,true]]]' "$(query '[(map(.self) | add),
		([.[1:][].vma] == [.[:-1][].end]),
		map(select(.loop_depth > 0) | [.self, .loop_depth, .taken == .block])]' \
		"${OLD[@]}" --blocks work)"
	says '90 +90.00% +1 head .* prog.c:11-12$' "${OLD[@]}" --blocks work
}

filters_pick_samples() {
	equal 10 "$(query 'map(.self) | add' "${OLD[@]}" --annotate work --cpu 1)"
	equal '[90]' "$(query 'map(.self)' "${OLD[@]}" --blocks work --percent-limit 50)"
}

csv_has_the_rows_of_json() {
	local view

	for view in --annotate --blocks; do
		equal "$(query 'length + 1' "${OLD[@]}" "$view" work,helper)" \
			"$(kprofx-report "${OLD[@]}" "$view" work,helper --format=csv | wc -l)"
	done
}

R5_old_samples_are_not_shown_on_new_code() {
	mkdir elsewhere
	cd elsewhere || return
	cp ../new/prog .
	refuses 1 'no file with the code of work has build ID [0-9a-f]+; .*--debug-dir' \
		kprofx-report -i ../old.data --debug-dir . --annotate work
}

R6_an_empty_capture_says_so() {
	capture empty.data '/^samples/d'
	says '[Nn]o samples' -i empty.data --annotate my_write
	says '[Nn]o samples' -i empty.data --blocks my_write
}

bad_names_and_a_missing_library_get_one_line() {
	refuses 1 "helpr.*helper" kprofx-report "${OLD[@]}" --annotate helpr
	refuses 1 'probe@pci.c' kprofx-report --blocks probe
	refuses 1 'cannot load libLLVM-3.so' env KPROFX_LLVM=3 kprofx-report "${OLD[@]}" --annotate work
	KPROFX_LLVM=3 kprofx-report "${OLD[@]}" --functions --details --lines >/dev/null
	fails grep -i llvm <(readelf -d "$(command -v kprofx-report)" "$(command -v kprofx-rec)")
}

source_text_stays_text_and_fits_the_terminal() {
	build odd 90 's|/\* BODY \*/|/* \x1b[2J \xff and a remark that goes on for longer than the line is wide */|'
	says '\\x1b\[2J \\xff' -i odd.data --debug-dir odd --annotate work
	equal "" "$(on_terminal 60 'NO_COLOR=1 LC_ALL=C kprofx-report --no-pager -i odd.data --debug-dir odd --annotate work' |
		grep '.\{61\}')"
}

a_narrow_terminal_keeps_remarks_and_marks_cuts() {
	local report='NO_COLOR=1 LC_ALL=C kprofx-report --no-pager -i odd.data --debug-dir odd --annotate work'

	build odd 90 's|/\* BODY \*/|/* a remark that goes on for longer than the line is wide */|'
	on_terminal 70 "$report" >shown
	grep -E 'helper +\[[0-9]+ samples inside\]' shown
	grep -E 'state = twice.*>$' shown
}

a_changed_loop_is_shown_against_its_base() {
	equal '[[90,190,true]]' "$(query 'map(select(.new_self > 10) |
		[.base_self, .new_self, .match != "same" and .base_vma != .new_vma])' \
		"${BOTH[@]}" --annotate work)"
	says '0.090 s +0.190 s +block [0-9]+ -> [0-9]+: changed.*in a loop +\+0.100 s' \
		"${BOTH[@]}" --annotate work
	says 'of the new build: unmatched' "${BOTH[@]}" --annotate work
}

a_side_with_two_builds_pairs_each_with_itself() {
	local both=(-s block --debug-dir old --debug-dir new --diff old.data new.data)

	equal '[[0,"same"]]' "$(query 'map([.change, .match]) | unique' "${both[@]}" -i old.data new.data)"
	equal '[[0,"same"]]' "$(query 'map([.change, .match]) | unique' "${both[@]}" -i new.data old.data)"
}

each_side_keeps_all_its_instructions() {
	local side

	for side in base:old new:new; do
		equal "$(query 'map(.vma) | sort' -i "${side#*:}.data" --debug-dir . --annotate work)" \
			"$(query "map(.${side%:*}_vma // empty) | sort" "${BOTH[@]}" --annotate work)"
	done
}

a_capture_against_itself_is_the_same() {
	equal '["same"]' "$(query 'map(.match) | unique' --diff old.data "${OLD[@]}" --annotate work)"
}

check_all
