#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# S5: the core kernel's names are right or refused, whatever /proc/kallsyms is like.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/e2e.sh"

# record_with FILE: records FILE.data, with FILE in the place of /proc/kallsyms.
record_with() {
	# shellcheck disable=SC2016
	unshare --mount sh -c 'mount --bind "$0" /proc/kallsyms && exec "$@"' "$1" \
		kprofx-rec -o "$1.data" --sampler=module -e cpu-clock -- scenario late
}

unsorted() {
	tac kallsyms >reversed
	record_with reversed
	capture_judge reversed
	never_wrong reversed all
	named reversed kallsyms/vmlinux
}

# The module can name what kallsyms hides. Otherwise the recorder has to say what is amiss.
all_zero() {
	cut -c17- kallsyms | awk '{ print "0000000000000000" $0 }' >zeroes
	if record_with zeroes 2>zeroes.log; then
		capture_judge zeroes
		never_wrong zeroes all
		each named zeroes M4/kpx_one one_work common_work
		! named zeroes kallsyms/vmlinux || return 0
	fi
	grep -E 'kallsyms|kptr_restrict' zeroes.log
}

witness_start
ktap_plan 3
kallsyms_snapshot
ktap_check "S5 unsorted kallsyms" unsorted
ktap_check "S5 all-zero kallsyms" all_zero
sysctl_set kernel/kptr_restrict 2
ktap_check "S5 kptr_restrict=2 is a stated refusal" \
	refuses 1 kptr_restrict kprofx-rec -o refused.data --sampler=module -- true
ktap_done
