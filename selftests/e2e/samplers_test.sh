#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The perf sampler on the module rows, with the module's sampler beside it.
# targets: *-6.1 x86_64-new
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/e2e.sh"

RESIDENT=(in_text in_unlikely in_noinstr in_custom)

# Both timers have one period, so they see a spin about equally often.
samplers_agree() {
	local label by_module

	for label in "${RESIDENT[@]}"; do
		named module "M2/kpx_places:$label"
		by_module=$samples
		named perf "M2/kpx_places:$label"
		((samples * 4 >= by_module * 3 && by_module * 4 >= samples * 3))
	done
}

passing_modules() {
	local key

	for key in 'M2/*exit' 'M3/*' 'M3-failed/*' 'M3-brief/*' 'M4/*' reused-core/M5 \
		reused-core/M5-rebuilt reused-init/M5-init 'M7/*'; do
		never_wrong perf "$key"
	done
}

odd_symbols() {
	each named perf M6/kpx_odd first_byte
	each named perf S4/kpx_odd alias cloned cold part isra constprop llvm
	never_wrong perf 'S[12]/*'
}

# kallsyms alone knows no sizes, and so no gaps between functions.
odd_symbols_without_file() {
	mkdir empty
	(cd empty && kprofx-rec -q -o ../bare.data --sampler=perf -e cpu-clock -- scenario symbols)
	capture_judge bare
	never_wrong bare 'S[12]/*'
	holds bare header '.[0].warnings | any(test("kpx_odd.*--debug-dir"))'
}

witness_start
ktap_plan 9
mkdir debug
cp "$TEST_MODULES"/kpx_{odd,places}.ko debug/
must test_module_load kpx_places
must test_module_load kpx_odd
must kprofx-rec -o perf.data --sampler=perf -e cpu-clock --debug-dir debug -- sh -ec '
	kprofx-rec -o module.data --sampler=module -e cpu-clock -- scenario sections
	scenario symbols exit init brief late reuse rebuild init_reuse shifted'
must capture_judge perf
must capture_judge module

ktap_equal "each capture names its sampler" "perf module" \
	"$(query perf header .sampler) $(query module header .sampler)"
ktap_check "no sample or frame anywhere has a wrong name" eval \
	"never_wrong perf all 1000; never_wrong module all 100"
ktap_check "the core kernel agrees with kallsyms" named perf kallsyms/vmlinux 100
ktap_check "modules that were there first are named" each named perf M2/kpx_places "${RESIDENT[@]}"
ktap_check "odd symbols are right or unknown" odd_symbols
ktap_check "and without the module's file too" odd_symbols_without_file
ktap_check "modules that come and go are right or unknown" passing_modules
ktap_check "the samplers agree" samplers_agree
ktap_check "a timer is never taken for multiplexed" holds perf header \
	'.[0].events[0] | .running_ns >= .enabled_ns'
ktap_done
