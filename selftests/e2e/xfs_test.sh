#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# targets: x86_64-6.1 x86_64-new
# Records a fixed amount of work on XFS. kernels/xfs_test.sh compares two kernels' captures.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/e2e.sh"

require_kprofx
for module in xfs zram; do
	[[ ! -e /sys/module/$module ]] || ktap_skip_all "$module is in use"
	modprobe -q $module || ktap_skip_all "$module is not installed"
	ktap_defer modprobe -r $module
done
ktap_plan 1
echo 320M >/sys/block/zram0/disksize
mkdir xfs
must mkfs.xfs -q -K /dev/zram0
must mount -t xfs /dev/zram0 xfs
ktap_defer umount "$SCRATCH/xfs"
must kprofx-rec -q -e cpu-clock -F 2999 -o xfs.data -- bash -ec \
	'for _ in {1..4}; do mkdir xfs/d; tee xfs/d/{1..600} <<<data >/dev/null; rm -r xfs/d; done'
ktap_check "many of xfs's functions are sampled" holds xfs functions \
	'map(select(.object == "xfs" and .self > 0)) | length >= 30'
if [[ ${KPROFX_ARTIFACTS:-} ]]; then
	mkdir -p "$KPROFX_ARTIFACTS/xfs"
	cp xfs.data "$KPROFX_ARTIFACTS/xfs/"
	awk '$4 == "[xfs]" { print $3 }' /proc/kallsyms >"$KPROFX_ARTIFACTS/xfs/symbols"
fi
ktap_done
