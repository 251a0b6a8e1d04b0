# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Builds the project for a target, in build/TARGET.

# Exports what make needs to build for the target.
environment_export() {
	root_get
	kernel_get
	export CC=$root/bin/gcc CXX=$root/bin/g++ PKG_CONFIG=$root/bin/pkg-config
	export KDIR=$kernel/kdir ARCH=$kernel_arch CROSS_COMPILE=$toolchain/usr/bin/$triple-
	export AR=${CROSS_COMPILE}ar
}

# Keeps other builds out of build/TARGET until the calling subshell ends.
out_lock() {
	mkdir -p "$out"
	exec 7>"$out.lock"
	flock 7
}

# A calling make's variables and job server are meant for the host's build.
target_make() {
	env -u MAKEFLAGS -u MAKELEVEL -u SANITIZE make -s -j"$(nproc)" "$@"
}

# kbuild writes beside its sources, so it gets a tree of links to them.
build_module() {
	local dir=$out/module sources source digest

	mapfile -t sources < <(find Kbuild VERSION kmod uapi -type f \
		! -name '.*' ! -name '*.o' ! -name '*.mod*' | sort)
	digest=$(sha256sum "${sources[@]}")
	[[ -f $out/kprofx.ko && -f $dir/digest && $(<"$dir/digest") == "$digest" ]] && return

	mkdir -p "$dir"
	find "$dir" -type l -delete
	for source in "${sources[@]}"; do
		mkdir -p "$(dirname "$dir/$source")"
		ln -s "$top/$source" "$dir/$source"
	done
	target_make -C "$KDIR" M="$dir" CROSS_COMPILE="$CROSS_COMPILE" KCFLAGS=-Werror modules
	cp "$dir/kprofx.ko" "$out/"
	echo "$digest" >"$dir/digest"
}

build_tools() {
	target_make tools O="$out/tools" CC="$CC" AR="$AR" PKG_CONFIG="$PKG_CONFIG" WERROR=1
	cp -u "$out"/tools/bin/kprofx-* "$out/"
}

build_selftests() {
	target_make -C selftests install WHERE=guest O="$out/tools" INSTALL_PATH="$out/selftests" \
		CC="$CC" AR="$AR" PKG_CONFIG="$PKG_CONFIG" WERROR=1 \
		KDIR="$KDIR" ARCH="$ARCH" CROSS_COMPILE="$CROSS_COMPILE"
}

# build_parts PART...
build_parts() (
	local part

	environment_export
	out_lock
	# make cannot tell that objects came from another compiler or kernel.
	if [[ ! -f $out/layers || $(<"$out/layers") != "$root $kernel" ]]; then
		rm -rf "$out"/{module,tools,selftests,kprofx*}
		echo "$root $kernel" >"$out/layers"
	fi
	cd "$top" || exit
	for part; do
		"build_$part" >&2
	done
)
