#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Module layouts, lifetimes, symbols and kernel call chains, all from one recording.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/e2e.sh"

# Module files as a user might have them lying around; one has another build under its name.
debug_dir_fill() {
	mkdir debug &&
		gzip -1 <"$TEST_MODULES/kpx_two-shifted.ko" >debug/kpx_two.ko.gz &&
		xz -0 <"$TEST_MODULES/kpx_places.ko" >debug/kpx_places.ko.xz &&
		zstd -q -1 <"$TEST_MODULES/kpx_odd.ko" >debug/kpx_odd.ko.zst &&
		cp "$TEST_MODULES/kpx_many.ko" debug/kpx-many.ko &&
		cp "$TEST_MODULES/kpx_one.ko" debug/renamed.ko &&
		cp "$TEST_MODULES/kpx_witness.ko" debug/kpx_del.ko
}

# text_size FILE
text_size() {
	local size

	size=$(eu-readelf -S "$1" | awk -F']' '{ split($2, f, " ") } f[1] == ".text" { print f[5] }')
	echo $((16#$size))
}

# size_is_exact MODULE...
size_is_exact() {
	local module size

	for module; do
		read -r size < <(query main modules "select(.name == \"$module\" and .text) | .sections[] |
			select(.name == \".text\" and .size_exact) | .size")
		equal "$module $(text_size "$TEST_MODULES/$module.ko")" "$module $((size))"
	done
}

files_leave_names_alone() {
	report main --functions --format=json --debug-dir debug |
		jq -c '[.object, .symbol, .self, .total]' >with-files
	query main functions -c '[.object, .symbol, .self, .total]' | diff - with-files
}

builds_stay_apart() {
	local rebuilt

	rebuilt=$(tr -d ' \n' <kpx_one.build-id)
	holds main functions "map(select(.object == \"kpx_one\")) |
		(map(select(.symbol == \"common_work\") | .build_id) | length == 2 and .[0] != .[1]) and
		(map(select(.symbol == \"two_work\") | .build_id) == [\"$rebuilt\"])"
}

# The section is out of reach: the kernel lists sections only after it has parsed parameters.
refused_load_is_named() {
	never_wrong main 'M3-refused/*'
	((named * 100 >= samples * 99))
}

# chain_is_whole LABEL [or-marked]
chain_is_whole() {
	never_wrong main "chain/$1"
	[[ ${2:-} ]] || placed=0
	(((named + placed) * 100 >= samples * 99))
}

# judge_objects LINES SED_SCRIPT KEY: the judge finds fault with such samples, once doctored.
judge_objects() {
	rm -f doctored.*
	grep -m 100 "$1" main.samples.json | sed "$2" >doctored.samples.json || true
	capture_judge doctored
	tally doctored "$3" >/dev/null
	((wrong > 0))
}

judge_can_fail() {
	judge_objects '"first_byte"' 's/"first_byte"/"last_byte"/' 'M6/*:first_byte'
	judge_objects '"stack":.*"kpx_places"' 's/\("stack":.*\)"kpx_places"/\1"kpx_odd"/' 'frames/*'
}

witness_start
ktap_plan 35
must debug_dir_fill
must test_module_load kpx_places
must test_module_load kpx_odd
must kprofx-rec -o main.data --sampler=module -a -e cpu-clock --debug-dir debug -- \
	scenario sections exit symbols odd_reload init brief late reuse rebuild init_reuse shifted \
	files extremes
must capture_judge main
must report_json main modules --all

ktap_check "no sample or frame anywhere has a wrong name" never_wrong main all 1000
ktap_check "the judge objects to a doctored profile" judge_can_fail
ktap_check "no sample is lost, and the header counts them" holds main header \
	".[0] | .lost == 0 and .samples == $(wc -l <main.samples.json)"
ktap_check "the functions add up to the whole" holds main functions \
	"map(.self) | add == $(wc -l <main.samples.json)"
ktap_check "S5 the core kernel agrees with kallsyms" named main kallsyms/vmlinux 100
ktap_check "callers are named" named main 'frames/*' 1000

ktap_check "M2 .text, .text.unlikely, .noinstr.text and a custom section" \
	each named main M2/kpx_places in_text in_unlikely in_noinstr in_custom
ktap_check "M2 .exit.text" named main M2/kpx_places:places_exit
ktap_check "M3 init" named main M3/kpx_places:places_init
ktap_check "M3 init code that runs after the module is live" named main M3/kpx_places:late_work
ktap_check "M3 an init that fails" named main M3-failed/kpx_places:places_init
ktap_check "M3 a module that is refused for a bad parameter" refused_load_is_named
ktap_check "M3 modules that live for a few milliseconds" named main 'M3-brief/*'
ktap_check "M4 loaded late and unloaded early" each named main M4/kpx_one one_work common_work
ktap_check "M5 another module takes the address" eval \
	"named main reused-core/M5; each named main M5/kpx_two common_work two_work"
ktap_check "M5 another module takes freed init memory" named main reused-init/M5-init
ktap_check "M5 another build takes the address" eval \
	"named main reused-core/M5-rebuilt; each named main M5-rebuilt/kpx_one one_work two_work"
ktap_check "M5 two builds stay apart" builds_stay_apart
ktap_check "M6 the first and last instructions of a region" \
	each named main M6/kpx_odd first_byte last_byte last_init_byte
ktap_check "M7 a .text with an address in the file" each named main M7/kpx_two common_work two_work
if [[ -e no-stub ]]; then
	ktap_skip "M8 a loader-made stub" "the loader made none"
else
	ktap_check "M8 a loader-made stub" named main M8/kpx_odd:stub
fi
ktap_check "M9 the file is gone, or packed under another name" eval \
	"named main 'M9-absent/*'; named main 'M9-packed/*'; files_leave_names_alone"
ktap_check "M9 sizes come from packed, renamed and dashed files" \
	size_is_exact kpx_two kpx_places kpx_odd kpx_many kpx_one
ktap_check "M9 sizes come from no other build" holds main modules \
	"map(select(.name == \"kpx_del\") | .sections[] | select(.name == \".text\")) | length == 1 and
		(.[0] | .size_exact == false or .size == $(text_size "$TEST_MODULES/kpx_one.ko"))"
ktap_check "M10 thirty thousand symbols" each named main M10/kpx_many many_first many_middle many_last
ktap_check "M10 no symbols" each placed main M10/kpx_nil one_work common_work
ktap_check "M10 no text" holds main modules \
	'map(select(.name == "kpx_notext")) | length == 1 and .[0].samples == 0'

ktap_check "S1 labels and absolute symbols name nothing" \
	each named main S1/kpx_odd inside_noise after_noise
ktap_check "S2 padding, and the end of a section" \
	each named main S2/kpx_odd in_gap in_cfi in_pfx padded sizeless next_section
ktap_check "S3 one static name in two files" eval 'each named main S3/kpx_places main_twin other_twin
	holds main functions "map(select(.symbol == \"twin\" and .self >= 20) | [.file, .vma]) |
		unique | length == 2"'
ktap_check "S3 one static name in two modules" holds main functions \
	'map(select(.symbol == "common_work") | .object) | contains(["kpx_one", "kpx_two"])'
ktap_check "S4 aliases have one name, load after load" eval 'named main "S4*:alias" 40
	holds main functions "map(select(.object == \"kpx_odd\") | .symbol // empty |
		select(startswith(\"alias_\"))) | length == 1"'
ktap_check "S4 clones" each named main S4/kpx_odd cloned cold part isra constprop llvm

ktap_check "the chain of a function that has called another is whole" chain_is_whole no_leaf
ktap_check "a leaf's caller is recovered or marked as missing" eval \
	"chain_is_whole bare_leaf or-marked; chain_is_whole framed_leaf or-marked"
grep ^chain/ main.tally | ktap_note

artifacts_keep main
ktap_done
