#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A 32-bit task, with a vDSO of its own kind (U1).
# targets: host x86_64-*
# shellcheck disable=SC2317 source=selftests/user/user.sh
. "$(dirname "$0")/user.sh"

[[ -e $HERE/narrow ]] || ktap_skip_all "needs x86"
"$HERE/narrow" </dev/null || ktap_skip_all "the kernel does not run 32-bit programs"

is_unwound() {
	record_lingering "$HERE/narrow" -g
	has_chain spinning "narrow_inner narrow_main _start"
	at_least 3 ' u\|\[vdso\]\|__kernel_vsyscall\|'
}

check "U1: a 32-bit task is named and unwound" is_unwound
ktap_done
