# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# What each target is: a Debian kernel and the machine that QEMU gives it.

# Name, suite of the kernel, kernel flavour.
TARGET_TABLE='x86_64-6.1 bookworm cloud-amd64
arm64-6.1 bookworm cloud-arm64
s390x-6.1 bookworm s390x
riscv64-6.12 trixie riscv64
arm64-6.12 trixie cloud-arm64
x86_64-new trixie-backports cloud-amd64
x86_64-6.12 trixie cloud-amd64
x86_64-rt trixie rt-amd64'

target_list() {
	cut -d' ' -f1 <<<"$TARGET_TABLE"
}

# Describes target $1 in the variables that all other parts read.
target_select() {
	while read -r target kernel_suite flavour; do
		[[ $target == "$1" ]] && break
	done <<<"$TARGET_TABLE"
	[[ $target ]] || die_usage "no target '$1'; choose from $(target_list | xargs)"

	suite=${kernel_suite%-backports}
	out=$top/build/$target
	bus=pci
	case $target in
	x86_64-*)
		deb_arch=amd64 kernel_arch=x86 cpu_arch=x86_64 console=ttyS0
		machine=(-M q35 -cpu Nehalem)
		;;
	arm64-*)
		deb_arch=arm64 kernel_arch=arm64 cpu_arch=aarch64 console=ttyAMA0
		machine=(-M virt -cpu cortex-a72)
		;;
	s390x-*)
		deb_arch=s390x kernel_arch=s390 cpu_arch=s390x console=ttysclp0 bus=ccw
		machine=(-M s390-ccw-virtio -cpu max)
		;;
	riscv64-*)
		deb_arch=riscv64 kernel_arch=riscv cpu_arch=riscv64 console=ttyS0
		machine=(-M virt -cpu 'rv64,sscofpmf=true'
			-bios /usr/lib/riscv64-linux-gnu/opensbi/generic/fw_dynamic.bin)
		;;
	esac
	triple=$cpu_arch-linux-gnu
}
