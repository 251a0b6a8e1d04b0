#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Code that the kernel makes and frees while both samplers record.
# targets: x86_64-* arm64-* riscv64-*
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/e2e.sh"

# by_both KEY: generated code has no section, so only names count.
by_both() {
	local capture

	for capture in module perf; do
		never_wrong "$capture" "$1" 10
		((named * 100 >= samples * 99))
	done
}

# on_x86 NAME KEY: elsewhere, such code runs with interrupts off or not at all.
on_x86() {
	if [[ $HOSTTYPE == x86_64 ]]; then
		ktap_check "$1" by_both "$2"
	else
		ktap_skip "$1" "only x86 can be sampled there"
	fi
}

[[ -e /proc/sys/net/core/bpf_jit_enable ]] || ktap_skip_all "needs a BPF JIT"
witness_start
ktap_plan 4
sysctl_set net/core/bpf_jit_enable 1

steps=(bpf)
[[ $HOSTTYPE != x86_64 ]] || steps+=(ftrace kprobe)
must kprofx-rec -o module.data --sampler=module -e cpu-clock -F 499 -- \
	kprofx-rec -o perf.data --sampler=perf -e cpu-clock -F 499 -- generated-workload "${steps[@]}"
must capture_judge module
must capture_judge perf

ktap_check "no sample or frame anywhere has a wrong name" eval \
	"never_wrong module all; never_wrong perf all"
ktap_check "S6 BPF programs that take each other's memory" by_both 'S6*/\[bpf]:*'
on_x86 "S6 an ftrace trampoline" 'S6/*:ftrace'
on_x86 "S6 a kprobe trampoline" 'S6/*:kprobes'
ktap_done
