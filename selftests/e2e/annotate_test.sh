#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A capture keeps the code of modules that have left, and the names of what that code calls.
# Disassembly takes place on the host: see cross/annotate_test.sh.
# targets: x86_64-6.1 arm64-6.12 s390x-6.1 riscv64-6.12
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/e2e.sh"

KEPT=${KPROFX_ARTIFACTS:-$SCRATCH}/annotate

# record NAME [KALLSYMS_COPY]: XFS at work, from its load to its unload.
record() {
	kprofx-rec -e cpu-clock -F 2000 -o "$1.data" -- annotate-workload "${@:2}" && cp "$1.data" "$KEPT/"
}

# The files that the host compares with binutils.
keep_files() {
	local path

	path=$(modinfo -n xfs) || return
	case $path in
	*.xz) xz -dc "$path" ;;
	*.zst) zstd -dc "$path" ;;
	*) cat "$path" ;;
	esac >"$KEPT/xfs.ko" || return
	cp "$(awk '/\/libc\.so/ { print $6; exit }' /proc/self/maps)" "$KEPT/libc.so"
	uname -m >"$KEPT/arch"
}

witness_start
[[ ! -e /sys/module/xfs && ! -e /sys/module/zram ]] || ktap_skip_all "xfs or zram is in use"
modprobe -nqa xfs zram || ktap_skip_all "xfs or zram is not installed"
require_test_modules kpx_many kpx_odd
mkdir -p "$KEPT"
ktap_defer modprobe -ra xfs zram
ktap_plan 2

must keep_files
must modprobe zram
echo 320M >/sys/block/zram0/disksize
must mkfs.xfs -q -K /dev/zram0
must record first "$KEPT/first.kallsyms"
# A large module takes the place that XFS had.
must test_module_load kpx_many
must test_module_load kpx_odd
must record second
ktap_check "XFS ran, at two addresses" eval "
	holds first modules 'any(.name == \"xfs\" and .samples >= 20)'
	fails equal \$(query first modules 'select(.name == \"xfs\") | .text') \
		\$(query second modules 'select(.name == \"xfs\") | .text')"

if kprofx-rec -q -e cpu-clock -o stub.data -- bash -c \
	'echo 1 >/sys/module/kpx_odd/parameters/stub' 2>/dev/null; then
	cp stub.data "$KEPT/"
	ktap_check "M8 a stub has its target's name" holds stub functions \
		"map(select(.object == \"kpx_odd\" and .self > 0 and (.section | test(\"plt\")))) |
		 all(.symbol) and any(.symbol == \"int_sqrt@plt\" and .self >= $SPIN_MINIMUM)"
else
	ktap_skip "M8 a stub has its target's name" "the loader made none"
fi
ktap_done
