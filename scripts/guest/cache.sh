# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Layers: directories outside the checkout that are made once and never change.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/kprofx

# layer_get VARIABLE NAME RECIPE [INPUT]...
#
# Sets VARIABLE to the layer's directory, which function RECIPE fills if it is
# missing. The directory is named after a hash of RECIPE's code and the INPUTs,
# so checkouts that differ in either can share a cache. RECIPE runs in a scratch
# directory; $layer is where that will be once it is complete.
layer_get() {
	local variable=$1 name=$2 recipe=$3 key layer
	shift 3

	key=$({ declare -f "$recipe"; printf '%s\n' "$cache" "$@"; } | sha256sum)
	layer=$cache/$name-${key:0:12}
	printf -v "$variable" %s "$layer"
	[[ -d $layer ]] && return

	mkdir -p "$cache/locks"
	(
		flock 9
		[[ -d $layer ]] && exit
		say "preparing $name (once, in $cache)"
		umask 022
		scratch=$cache/$name.partial
		rm -rf "$scratch"
		mkdir "$scratch"
		cd "$scratch" || exit
		"$recipe" </dev/null >&2
		mv "$scratch" "$layer"
	) 9>"$cache/locks/$name"
}
