# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Debian's packages of any suite and architecture, without root and without
# touching the state of the host's apt.

debian_mirror() {
	# shellcheck disable=SC2016 # apt expands these.
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

# Points $apt_state at fresh package lists for suite $1 and architecture $2,
# and locks them until the calling subshell ends.
apt_open() {
	local suite=$1 arch=$2 mirror source

	apt_state=$cache/apt/$suite-$arch
	mkdir -p "$apt_state"/{lists,debs,no-debs}/partial "$apt_state/empty"
	exec 8>"$apt_state/lock"
	flock 8
	[[ $(find "$apt_state" -maxdepth 1 -name updated -mmin -60) ]] && return

	mirror=$(debian_mirror)
	[[ $mirror ]] || die "apt knows no Debian mirror; add one to its sources and run apt-get update"
	for source in $(printf '%s\n' "${suite%-backports}" "$suite" | uniq); do
		echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $source main"
	done >"$apt_state/sources.list"
	: >"$apt_state/status"
	cat >"$apt_state/apt.conf" <<-EOF
		#clear APT::Architectures;
		#clear APT::Update;
		#clear Acquire::IndexTargets::deb::DEP-11;
		APT::Architecture "$arch";
		APT::Architectures { "$arch"; };
		APT::Default-Release "$suite";
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		APT::Update::Error-Mode "any";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Dir::Cache "$apt_state";
		Dir::Cache::archives "debs";
		Dir::Cache::pkgcache "pkgcache.bin";
		Dir::Etc::preferences "$apt_state/status";
		Dir::Etc::preferencesparts "$apt_state/empty";
		Dir::Etc::sourcelist "$apt_state/sources.list";
		Dir::Etc::sourceparts "$apt_state/empty";
		Dir::State "$apt_state";
		Dir::State::status "$apt_state/status";
	EOF
	apt_get update
	touch "$apt_state/updated"
}

apt_get() {
	apt-get -c "$apt_state/apt.conf" -qq -y "$@"
}

# debian_resolve SUITE ARCH PACKAGE...: prints those and all that they need.
debian_resolve() (
	apt_open "$1" "$2" >&2
	shift 2
	apt_get -o Dir::Cache::archives=no-debs --print-uris install "$@" |
		awk '{ sub(/_.*/, "", $2); print $2 }'
)

# debian_unpack DIR SUITE ARCH: unpacks the packages named on standard input.
# No maintainer script runs.
debian_unpack() (
	local dir=$1 packages name deb

	mapfile -t packages
	((${#packages[@]})) || die "found no packages for $2 on $3"
	apt_open "$2" "$3"
	(cd "$apt_state/debs" && apt_get download "${packages[@]}")

	for name in bin sbin lib lib64; do
		mkdir -p "$dir/usr/$name"
		ln -sfn "usr/$name" "$dir/$name"
	done
	(cd "$apt_state/empty" && apt_get --print-uris download "${packages[@]}") |
		while read -r _ deb _; do
			dpkg-deb --fsys-tarfile "$apt_state/debs/$deb" |
				tar -x -C "$dir" --keep-directory-symlink --no-same-owner \
					--exclude=./usr/share/{doc,info,locale,man}
		done
	links_make_relative "$dir"
)

# debian_register DIR SUITE ARCH: tells DIR's dpkg that the packages named on
# standard input, which debian_unpack has put there, are installed.
debian_register() (
	local database=$1/var/lib/dpkg packages deb

	mapfile -t packages
	apt_open "$2" "$3"
	mkdir -p "$database"/{info,updates}
	echo 1 >"$database/info/format"
	(cd "$apt_state/empty" && apt_get --print-uris download "${packages[@]}") |
		while read -r _ deb _; do
			dpkg-deb --field "$apt_state/debs/$deb"
			printf 'Status: install ok installed\n\n'
		done >"$database/status"
	# shellcheck disable=SC2016 # dpkg-query expands this.
	dpkg-query --admindir="$database" -W -f '${binary:Package}.list\n' |
		env -C "$database/info" xargs touch
)

# An absolute link in tree $1 would lead to the host's file.
links_make_relative() {
	local link destination

	find "$1" -type l -lname '/*' -printf '%p\t%l\n' |
		while IFS=$'\t' read -r link destination; do
			ln -sfn "$(realpath -ms --relative-to="${link%/*}" "$1$destination")" "$link"
		done
}

# programs_relocate DIR HOME: makes the programs in tree DIR use that tree's own
# loader and libraries once it is at HOME. So one suite's compiler runs on
# another suite's host with neither a chroot nor a namespace.
programs_relocate() {
	local loader program

	loader=$2/$(cd "$1" && echo usr/lib/*-linux-*/ld-linux*.so.?)
	find "$1/usr" -type f -executable ! -name '*.so*' | sort | while read -r program; do
		cmp -s -n 4 "$program" <(printf '\177ELF') || continue
		mv "$program" "$program.real"
		cat >"$program" <<-EOF
			#!/bin/sh
			exec "$loader" --library-path "${loader%/*}" --argv0 "\$0" "$2${program#"$1"}.real" "\$@"
		EOF
		chmod +x "$program"
	done
}
