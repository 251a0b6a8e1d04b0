# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Drives kpx_witness and the modules that report to it.

WITNESS=/sys/module/kpx_witness/parameters

# row NAME: the case that the next spins belong to.
row() {
	echo "$1" >$WITNESS/row
}

# trigger MODULE PARAMETER
trigger() {
	echo 1 >"/sys/module/$1/parameters/$2"
}

witness_command() {
	echo "$*" >/proc/kpx_witness
}

# Whether the watched code has been interrupted often enough.
witness_is_content() {
	local remaining

	read -r remaining <$WITNESS/remaining
	((remaining == 0))
}

# witness_watch MODULE [TICKS]: counts ticks in that module, from its next load on.
witness_watch() {
	witness_command watch "$1" "${2:-60}"
}

# witness_repeat COMMAND...: until the witness is content.
witness_repeat() {
	local round

	for ((round = 0; round < 200; round++)); do
		"$@" || return
		! witness_is_content || return 0
	done
	echo "$* hardly ever runs the watched code" >&2
	return 1
}

# section_address MODULE SECTION
section_address() {
	cat "/sys/module/$1/sections/$2"
}

# Freed init memory can be had again after an RCU grace period and a flush of stale mappings.
# Loading and unloading a module brings about both.
init_memory_settle() {
	insmod "$TEST_MODULES/kpx_one.ko"
	rmmod kpx_one
}

# module_copy FILE OLD NEW: makes NEW.ko, a build of the module OLD in FILE with another name, of
# the same length, and another build ID.
module_copy() {
	local note

	LC_ALL=C sed "s/$2/$3/g" "$1" >"$3.ko"
	note=$(LC_ALL=C grep -obUaPm1 '\x14\0\0\0\x03(\0\0\0)?GN\KU' "$3.ko")
	printf '%s' "$3" | dd of="$3.ko" bs=1 seek=$((${note%%:*} + 2)) conv=notrunc status=none
}
