#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One chain from the program's entry, by the C library and the kernel, into two modules.
# targets: *-*
# shellcheck disable=SC2317 source=selftests/user/user.sh
. "$(dirname "$0")/user.sh"

require_test_modules kpx_caller kpx_callee

is_whole() {
	local spin='k\|kpx_callee\|callee_spin\|' any='[^ ]* ' chain

	chain="$spin${any}k\\|kpx_caller\\|caller_set\\|$any"
	chain+="k\\|vmlinux\\|param_attr_store\\|$any(k\\|vmlinux\\|$any)+"
	chain+="k\\|vmlinux\\|vfs_write\\|$any(k\\|vmlinux\\|$any)+"
	chain+="(u\\|libc.so.6\\|$any)+"
	chain+="u\\|lives\\|poke\\|${any}u\\|lives\\|main\\|$any"
	chain+="(u\\|libc.so.6\\|$any)+u\\|lives\\|_start\\|[^ ]*\$"

	record -g -- "$HERE/lives" poke /sys/module/kpx_caller/parameters/call
	at_least 50 "lives $chain"
	at_least $(($(samples_like "lives $spin") * 99 / 100)) "lives $chain"
}

test_module_load kpx_callee || ktap_bail "cannot load kpx_callee"
test_module_load kpx_caller || ktap_bail "cannot load kpx_caller"
check "user, libc, system call, kernel, module, module" is_whole
ktap_done
