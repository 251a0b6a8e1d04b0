# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests of kprofx-report share. Sourcing it makes kprofx.data from driver.spec.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

# capture FILE [SED_SCRIPT]: driver.spec, changed by the script.
capture() {
	sed -e "${2-}" "$HERE/driver.spec" | "$HERE/make_capture" >"$1"
}

# query JQ_PROGRAM ARGUMENT...: the program's compact answer over the array of a report's rows.
query() {
	local program=$1

	shift
	kprofx-report --format=json "$@" 2>/dev/null | jq -cs "$program"
}

# kept ARGUMENT...: how many samples pass these filters.
kept() {
	query length --samples "$@"
}

# says PATTERN ARGUMENT...: the text of a report has a line like PATTERN.
says() {
	local pattern=$1 text

	shift
	text=$(kprofx-report "$@")
	grep -Eq -- "$pattern" <<<"$text" && return
	printf 'no line like /%s/ in:\n%s\n' "$pattern" "$text" >&2
	return 1
}

# shellcheck disable=SC2034
VIEWS=(--functions --modules --loads --header --callers=my_write --tree --details --samples)

# Runs each function that the test's own file defines as one test, named after it.
check_all() {
	local names name

	mapfile -t names < <(sed -n 's/^\([a-zA-Z0-9_]*\)() {$/\1/p' "$HERE/${0##*/}")
	ktap_plan "${#names[@]}"
	for name in "${names[@]}"; do
		ktap_check "${name//_/ }" "$name"
	done
	ktap_done
}

# on_terminal COLUMNS COMMAND: runs a shell command with a terminal of that width for its output.
on_terminal() {
	TERM=xterm SHELL=/bin/sh script -qec "stty cols $1 rows 24; $2" /dev/null </dev/null | tr -d '\r'
}

capture kprofx.data || ktap_bail "cannot make a capture"
