# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The recipes of the cached layers. Each NAME_get sets $NAME to its directory.

host_arch=$(dpkg --print-architecture)

# Compilers that run on the host, from the target's suite.
toolchain_make() {
	local suffix=-${triple//_/-}

	[[ $deb_arch == "$host_arch" ]] && suffix=
	# The C library comes from the guest's root, so leave out the compiler's own.
	debian_resolve "$suite" "$host_arch" "gcc$suffix" "g++$suffix" |
		grep -Ev '^(libc6-dev|linux-libc-dev)' | debian_unpack . "$suite" "$host_arch"
	programs_relocate . "$layer"
	# A native compiler would take these from PATH, which has the host's.
	mkdir -p "usr/$triple/bin"
	ln -sf "../../bin/$triple-as" "usr/$triple/bin/as"
	ln -sf "../../bin/$triple-ld" "usr/$triple/bin/ld"
}

# All other layers depend on this one, so its key covers the helpers they share.
toolchain_get() {
	layer_get toolchain "toolchain-$suite-$deb_arch" toolchain_make \
		"$(declare -f debian_resolve debian_unpack links_make_relative programs_relocate)"
}

# tree/ is the guest's user space, and the sysroot of the compilers in bin/.
root_make() {
	local compiler

	# shellcheck disable=SC2046 # One package a word.
	debian_resolve "$suite" "$deb_arch" $(<"$parts/root.packages") |
		debian_unpack tree "$suite" "$deb_arch"
	ln -s mawk tree/usr/bin/awk
	printf '%s\n' root:x:0:0::/root:/bin/bash nobody:x:65534:65534::/:/bin/false >tree/etc/passwd
	printf '%s\n' root:x:0: nogroup:x:65534: >tree/etc/group
	ln -s ../proc/self/mounts tree/etc/mtab

	mkdir bin
	for compiler in gcc g++; do
		printf '#!/bin/bash\nexec %q --sysroot=%q "$@"\n' \
			"$toolchain/usr/bin/$triple-$compiler" "$layer/tree" >"bin/$compiler"
	done
	printf '#!/bin/bash\nPKG_CONFIG_PATH= PKG_CONFIG_SYSROOT_DIR=%q PKG_CONFIG_LIBDIR=%q exec pkgconf "$@"\n' \
		"$layer/tree" "$layer/tree/usr/lib/$triple/pkgconfig:$layer/tree/usr/share/pkgconfig" >bin/pkg-config
	chmod +x bin/*
}

root_get() {
	toolchain_get
	layer_get root "root-$suite-$deb_arch" root_make "$toolchain" "$(<"$parts/root.packages")"
}

# The image, its modules and its headers come at once, so that they match.
kernel_make() {
	local packages release

	packages=$(debian_resolve "$kernel_suite" "$deb_arch" "linux-image-$flavour" "linux-headers-$flavour")
	grep -E '^linux-(image|binary|modules|base|headers)-[0-9]' <<<"$packages" |
		debian_unpack tree "$kernel_suite" "$deb_arch"
	debian_resolve "$kernel_suite" "$host_arch" "$(grep ^linux-kbuild <<<"$packages")" |
		debian_unpack kbuild "$kernel_suite" "$host_arch"
	programs_relocate kbuild "$layer/kbuild"
	ln -sr kbuild/usr/lib/linux-kbuild-* tree/usr/lib/

	release=$(ls tree/usr/lib/modules)
	echo "$release" >release
	ln -s "tree/usr/src/linux-headers-$release" kdir
	ln -s "$(find tree -path tree/usr/src -prune -o -name 'vmlinu[xz]*' -type f -print -quit)" vmlinuz
	sed -i -E "s|([ =])/usr/src/|\\1$layer/tree/usr/src/|" kdir/Makefile
	printf 'override %s\n' "ARCH = $kernel_arch" "CROSS_COMPILE = $toolchain/usr/bin/$triple-" \
		"PAHOLE = $layer/kbuild/usr/bin/pahole" >>kdir/.kernelvariables
	# BTF would take seconds for each module. Only make reads this file.
	sed -i /^CONFIG_DEBUG_INFO_BTF_MODULES=/d kdir/include/config/auto.conf
}

kernel_get() {
	toolchain_get
	layer_get kernel "kernel-$target" kernel_make "$toolchain" "$kernel_suite" "$flavour"
}

# root.img holds the root and the kernel's modules; initrd can mount it.
disk_make() {
	local release modules module

	release=$(<"$kernel/release")
	modules=tree/usr/lib/modules/$release
	cp -al "$root/tree" tree
	mkdir -p tree/usr/lib/modules
	cp -al "$kernel/$modules" "$modules"
	cp -L "$kernel/kdir/.config" "tree/boot/config-$release"
	find tree/usr/include tree/usr/lib -depth \( -name '*.a' -o -name '*.h' \) -delete

	# Indexing a stand-in now saves each run the time that depmod takes.
	mkdir "$modules/extra"
	"$root/bin/gcc" -c -xc /dev/null -o "$modules/extra/kprofx.ko"
	depmod -b tree "$release"
	rm "$modules/extra/kprofx.ko"

	mkdir -p initramfs/{dev,sys,root,modules}
	cp tree/usr/bin/busybox initramfs/
	install -m 755 "$parts/initramfs-init" initramfs/init
	# Not every kernel has a module of each name.
	modprobe -q -C /dev/null -d tree -S "$release" --show-depends -a \
		"virtio_$bus" virtio_console virtio_blk crc32c_generic ext4 |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' >needed || true
	while read -r module; do
		xz -dcf "$module" >"initramfs/modules/$(basename "$module" .xz)"
		basename "$module" .xz >>initramfs/modules/order
	done <needed
	(cd initramfs && find . | cpio --quiet -o -H newc -R 0:0) >initrd

	fakeroot mke2fs -q -t ext4 -O ^has_journal,^metadata_csum -d tree root.img 8G >/dev/null
	rm -rf tree initramfs needed
}

disk_get() {
	root_get
	kernel_get
	layer_get disk "disk-$target" disk_make "$root" "$kernel" "$(<"$parts/initramfs-init")"
}

# A root with dkms and the kernel's headers, whose packages dpkg knows.
dkms_root_make() {
	local packages

	# shellcheck disable=SC2046 # One package a word.
	packages=$(debian_resolve "$suite" "$deb_arch" $(<"$parts/root.packages") \
		dpkg dkms "linux-headers-$(<"$kernel/release")" | grep -v '^linux-image')
	debian_unpack tree "$suite" "$deb_arch" <<<"$packages"
	debian_register tree "$suite" "$deb_arch" <<<"$packages"
	# disk_make brings the kernel's own, with the same links to the headers.
	rm -r tree/usr/lib/modules
	cp -a "$root"/tree/etc/{passwd,group,mtab} tree/etc/
	cp -a "$root"/tree/usr/bin/awk tree/usr/bin/
	ln -s "$root/bin" bin
}

# Sets $disk, in place of disk_get.
dkms_disk_get() {
	root_get
	kernel_get
	layer_get dkms_root "root-dkms-$target" dkms_root_make "$root" "$kernel" "$(declare -f debian_register)"
	root=$dkms_root
	layer_get disk "disk-dkms-$target" disk_make "$root" "$(<"$parts/initramfs-init")"
}

debug_make() {
	echo "linux-image-$(<"$kernel/release")-dbg" | debian_unpack . "$kernel_suite" "$deb_arch"
}

debug_get() {
	kernel_get
	layer_get debug "debug-$target" debug_make "$kernel"
}

# Debian ships checkpatch only inside the kernel's source.
checkpatch_make() {
	debian_resolve "$kernel_suite" "$host_arch" linux-source | grep '^linux-source-' |
		debian_unpack tree "$kernel_suite" "$host_arch"
	tar -xf tree/usr/src/linux-source-*.tar.xz --strip-components=1 --no-same-owner --wildcards \
		--no-wildcards-match-slash '*/scripts/'{checkpatch.pl,spelling.txt,const_structs.checkpatch}
	rm -r tree
}

checkpatch_get() {
	layer_get checkpatch "checkpatch-$kernel_suite" checkpatch_make
}

formatter_make() {
	debian_resolve "$suite" "$host_arch" clang-format | grep -v python |
		debian_unpack . "$suite" "$host_arch"
	programs_relocate . "$layer"
}

formatter_get() {
	layer_get formatter "formatter-$suite" formatter_make "$(declare -f programs_relocate)"
}
