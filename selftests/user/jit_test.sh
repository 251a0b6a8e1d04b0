#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Generated code is named from the process's own perf map, and from no other (U6).
# targets: host x86_64-6.1
# shellcheck disable=SC2317 source=selftests/user/user.sh
. "$(dirname "$0")/user.sh"

# generated HOW CHAIN
generated() {
	local status=0

	record -g -- "$HERE/generate" "$1" >map || status=$?
	rm -f "$(<map)"
	((status == 0))
	has_chain "$1" "inner $2 generate_and_run $MAIN"
}

address_reused() {
	generated reuse '(JS:first|[?])'
	has_chain reused "inner (JS:second|[?]) generate_and_run $MAIN"
}

# The process is number 1 and has its own /tmp.
contained() {
	cp "$HERE/generate" .
	record_contained "mount -t tmpfs none /tmp && exec ./generate linger" -g
	has_chain linger "inner JS:first generate_and_run $MAIN"
}

check "a perf map names the code" generated own JS:first
on_host || ktap_done

check "overlapping lines give the right name or none" address_reused
check "a symlink is not followed" generated symlink '[?]'
check "a map older than the process is not used" generated stale '[?]'
as_root "another user's map is not used" generated foreign '[?]'
as_root "the map is in the process's own /tmp, under its own PID" contained
ktap_done
